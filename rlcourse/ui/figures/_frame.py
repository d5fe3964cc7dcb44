"""A panel's frame: its title, axes and limits, and what happens at its edge."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from rlcourse._validate import Floats
from rlcourse.ui.figures import _scales
from rlcourse.ui.figures._scales import Limits, Scale, Ticks
from rlcourse.ui.figures._style import DPI, LEFT, RIGHT, TICKS, TITLE

_BEHIND = -1e6  # the frame lies behind all data, as its kept pixels do


class _Area(Rectangle):
    """The unit square that clips the data. A ``Rectangle`` would build a new transform for each artist."""

    def get_transform(self) -> Transform:
        return self.get_data_transform()


class Frame(Axes):
    """Axes that fill a column of the figure, and are used again on each move."""

    _framed = False  # this move has called ``frame``
    _custom = False  # this move has used Matplotlib in a way that ``_key`` does not describe
    _ticks: tuple[_scales.Pairs, _scales.Pairs] = (None, None)

    def __init__(self, figure: Figure, column: Bbox) -> None:
        super().__init__(figure, (0, 0, 1, 1))
        figure.add_axes(self)
        self.stale_callback = None
        self._column = column
        self.room = (
            column.width - 16,
            column.height - TITLE - 4,
        )  # the pixels that a drawing may fill

    def set(self, **properties: Any) -> Any:
        """Matplotlib's ``set``. Left out, it would be generated for each subclass, which slows the import."""
        return super().set(**properties)

    def _gen_axes_patch(self) -> Rectangle:
        return _Area((0, 0), 1, 1)

    def clear(self) -> None:
        super().clear()
        self._ticks = (None, None)
        self.spines[:].set_alpha(None)
        self.grid(True)
        self.set_aspect("auto")
        self.yaxis.set_tick_params(labelsize=14)
        beside = ScaledTranslation((26 - LEFT) / DPI, 0, self.figure.dpi_scale_trans)
        self.yaxis.set_label_coords(0, 0.5, self.transAxes + beside)
        self._fit_x_ticks(())
        for place, part in enumerate(self._parts()):
            part.set_zorder(_BEHIND + place)

    def frame(
        self,
        title: str,
        *,
        x: str,
        y: str,
        xlim: Limits,
        ylim: Limits,
        xlog: bool = False,
        ylog: bool = False,
        xticks: Ticks = None,
        yticks: Ticks = None,
        equal: bool = False,
    ) -> None:
        """Set the title, the axis labels and the limits. Ticks are positions, or a dict of positions to text."""
        self.set_axis_on()
        self.title.set_text(title)
        self.set_aspect("equal" if equal else "auto")
        self._ticks = (_scales.pairs(xticks), _scales.pairs(yticks))
        self.xaxis.label.set_text(x)
        self.yaxis.label.set_text(y)
        if xlog != (self.get_xscale() == "log"):
            self.set_xlim(1, 10)
            self.set_xscale("log" if xlog else "linear")
        if ylog != (self.get_yscale() == "log"):
            self.set_ylim(1, 10)
            self.set_yscale("log" if ylog else "linear")
        xlim, ylim = _scales.apart(xlim, xlog), _scales.apart(ylim, ylog)
        # Setting a limit, even the same again, makes Matplotlib work out its transforms anew.
        if xlim != self.get_xlim() or self.get_autoscalex_on():
            self.set_xlim(xlim)
        if ylim != self.get_ylim() or self.get_autoscaley_on():
            self.set_ylim(ylim)
        self._framed = True
        if self._custom:
            self._set_ticks()

    def _parts(self) -> list[Artist]:
        return [self.title, self.xaxis, self.yaxis, self.spines["left"], self.spines["bottom"]]

    def _data(self) -> list[Artist]:
        """What has been drawn in the frame, in that order."""
        return list(vars(self)["_children"])

    def _key(self) -> Hashable:
        """All that the frame shows, unless it is custom."""
        words = (self.get_title(), self.get_xlabel(), self.get_ylabel())
        return words, self._axis(0), self._axis(1), self._ticks, self.axison, self.get_aspect()

    def _begin(self) -> None:
        """Forget the last move's data. Its frame stays until it is replaced, which is quicker than ``clear``."""
        for artist in self._data():
            artist.remove()
        self.containers.clear()
        self.dataLim, self.ignore_existing_data_limits = Bbox.null(), True
        self._framed = False
        self.set_position(self._place(0, axes=True))

    def _customise(self) -> None:
        """Become ordinary axes, in which all that this move has set is in force, and nothing older."""
        self._custom = True
        if self._framed:
            self._set_ticks()
        else:
            self.clear()

    def _place(self, floor: float, *, axes: bool) -> Bbox:
        """Where the panel belongs, in shares of the figure, if ``floor`` pixels are left for the legends."""
        left, _, right, top = self._column.extents
        corners = (left + LEFT, floor + TICKS, right - RIGHT) if axes else (left + 8, 4, right - 8)
        return Bbox.from_extents(*corners, top - TITLE).transformed(
            self.figure.transFigure.inverted()
        )

    def _set_ticks(self) -> None:
        """Left until a frame is really drawn, as most moves reuse one."""
        for axis, given in zip((self.xaxis, self.yaxis), self._ticks, strict=True):
            if given is not None or not axis.have_units():
                _scales.set_ticks(axis, given)
        self.yaxis.set_tick_params(labelsize=_scales.tick_size(self.yaxis))
        self._fit_x_ticks(sorted(self._ticks[0] or ()))
        # A drawing with no ticks at all is no graph, and needs no axis lines.
        self.spines[:].set_alpha(0 if self._ticks == ((), ()) else None)

    def _fit_x_ticks(self, ticks: Sequence[tuple[float, str]]) -> None:
        """Crowded ticks get smaller type. A second row of them pushes the label down."""
        size, pad, drop = 14.0, 3.5, 33
        if any(str(text).startswith("\n") for _, text in ticks):
            size, pad, drop = _scales.SMALL, 0.5, 38
        elif ticks:
            shares = (self.transScale + self.transLimits).transform([(x, 1) for x, _ in ticks])[
                :, 0
            ]
            pixels = abs(shares - shares[0]) * (self._column.width - LEFT - RIGHT)
            size = max(_scales.size_in_row([str(text) for _, text in ticks], pixels), _scales.SMALL)
        self.xaxis.set_tick_params(labelsize=size, pad=pad)
        below = ScaledTranslation(0, -drop / DPI, self.figure.dpi_scale_trans)
        self.xaxis.set_label_coords(0.5, 0, self.transAxes + below)

    def _axis(self, axis: int) -> Scale:
        low, high = self.get_ylim() if axis else self.get_xlim()
        return Scale(low, high, (self.get_yscale() if axis else self.get_xscale()) == "log")

    def _tamed(self, values: Floats, axis: int) -> Floats:
        """Values far outside the frame, and zeros on a log axis, brought to where they can be drawn."""
        scale = self._axis(axis)
        reach = 2 if scale.log else 1e3
        low, high = sorted((scale.at(-reach), scale.at(1 + reach)))
        return np.minimum(np.maximum(values, low), high)

    def _mark_outside(self, xs: Floats, ys: Floats, axis: int, color: Any) -> None:
        values, others = (ys, xs) if axis else (xs, ys)
        scale = self._axis(axis)
        below, above = values < scale.at(-1e-3), values > scale.at(1.001)
        if not (below | above).any():
            return
        across = self._axis(1 - axis)
        in_view = (others >= across.low) & (others <= across.high)
        for outside, share, marker in (
            (below & in_view, 0.018, "<v"[axis]),
            (above & in_view, 0.982, ">^"[axis]),
        ):
            if outside.any():
                # A curve is marked where it crosses the edge; what never comes in, at its middle.
                crossing = np.flatnonzero(outside & ~(np.roll(outside, 1) & np.roll(outside, -1)))
                crossing = crossing[(crossing > 0) & (crossing < len(outside) - 1)]
                at = crossing[0] if crossing.size else np.flatnonzero(outside)[outside.sum() // 2]
                point = [others[at]], [scale.at(share)]
                point = point if axis else point[::-1]
                self.add_artist(
                    Line2D(
                        *point, marker=marker, markersize=10, color=color, zorder=5, clip_on=False
                    )
                )
