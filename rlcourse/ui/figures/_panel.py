"""One panel of a figure: Matplotlib axes that know the course's line styles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from rlcourse.mdp import MDP
from rlcourse.ui import colors, diagram
from rlcourse.ui.figures import _scales
from rlcourse.ui.figures._frame import Frame
from rlcourse.ui.figures._labels import Labels
from rlcourse.ui.figures._scales import Limits, Ticks
from rlcourse.ui.figures._style import LEFT, RIGHT

_KINDS: dict[str, dict[str, Any]] = {
    "exact": {"color": colors.EXACT, "zorder": 3},
    "bound": {"color": colors.BOUND, "linestyle": "--", "zorder": 4},
    "simulated": {"color": colors.SIMULATED, "marker": "o", "linewidth": 2, "zorder": 2.6},
    "second": {"color": colors.SECOND, "marker": "s", "linewidth": 2, "zorder": 2.5},
    "guide": {"color": colors.GUIDE, "linestyle": ":", "linewidth": 2, "zorder": 2},
}


class Panel(Frame):
    """Call ``frame`` or ``draw_mdp`` first, then draw. Matplotlib's own methods work too.

    ``exact``, ``bound``, ``simulated``, ``second`` and ``guide`` take ``(x, y, label)`` and any ``Line2D``
    style. With ``y`` alone they draw a level and with ``x`` alone a vertical line. ``spread`` adds a band,
    as a half-width or a (low, high) pair. A triangle at the edge marks what lies outside the frame.
    Labels go into a legend below the panel; keep changing numbers out of them, and in the caption.
    """

    span = staticmethod(_scales.span)
    drawn_states = staticmethod(diagram.drawn_states)

    def exact(self, x: Any = None, y: Any = None, label: str = "", **style: Any) -> None:
        """An exact quantity: solid black."""
        self._line("exact", x, y, label, **style)

    def bound(self, x: Any = None, y: Any = None, label: str = "", **style: Any) -> None:
        """A proved bound: dashed vermilion."""
        self._line("bound", x, y, label, **style)

    def simulated(self, x: Any = None, y: Any = None, label: str = "", **style: Any) -> None:
        """A simulation: blue with round markers."""
        self._line("simulated", x, y, label, **style)

    def second(self, x: Any = None, y: Any = None, label: str = "", **style: Any) -> None:
        """A second estimator: green with square markers."""
        self._line("second", x, y, label, **style)

    def guide(self, x: Any = None, y: Any = None, label: str = "", **style: Any) -> None:
        """A reference line: dotted grey."""
        self._line("guide", x, y, label, **style)

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        label: str = "",
        *,
        color: str = colors.SIMULATED,
    ) -> None:
        """A pale band between two curves."""
        xs, low, high = np.broadcast_arrays(x, low, high)
        known = ~(np.isnan(low) | np.isnan(high))
        ys = self._tamed(np.concatenate([low[known], high[known][::-1]]), 1)
        outline = np.column_stack([np.concatenate([xs[known], xs[known][::-1]]), ys])
        self.add_collection(
            PolyCollection([outline], facecolors=color, alpha=0.2, linewidths=0, label=label),
            autolim=False,
        )

    def histogram(
        self,
        samples: ArrayLike,
        label: str = "",
        *,
        bins: Any = 60,
        second: bool = False,
        scale: float | None = None,
    ) -> float:
        """Bars over the frame's x range, or over given bin edges; a ``second`` estimator is drawn in outline.

        A bar's height is its share of the samples times ``scale``. By default the tallest bar nearly fills the
        frame, so give the frame ``yticks=()``. Returns the scale, for drawing more on the same one.
        """
        data = np.ravel(np.asarray(samples, dtype=float))
        edges = np.linspace(*self.get_xlim(), bins + 1) if np.ndim(bins) == 0 else np.asarray(bins)
        shares = np.histogram(data[np.isfinite(data)], edges)[0] / data.size
        if scale is None:
            scale = 0.85 * self.get_ylim()[1] / (shares.max() or 1)
        color = colors.SECOND if second else colors.SIMULATED
        style = {
            "facecolors": color + ("30" if second else "B0"),
            "edgecolors": color,
            "linewidths": 2 * second,
        }
        outline = np.column_stack([np.repeat(edges, 2), [0, *np.repeat(scale * shares, 2), 0]])
        self.add_collection(PolyCollection([outline], label=label, **style), autolim=False)  # type: ignore[arg-type]
        self._mark_outside(data, np.full(data.size, 0.1 * self.get_ylim()[1]), 0, color)
        return scale

    def note(self, text: str, *, at: tuple[float, float] = (0.5, 0.5)) -> None:
        """A boxed remark, such as "diverged". ``at`` runs from (0, 0), bottom left, to (1, 1), top right."""
        box = {"facecolor": "white", "edgecolor": colors.GUIDE, "alpha": 0.9, "boxstyle": "round"}
        self.text(
            *at,
            text,
            transform=self.transAxes,
            ha="center",
            va="center",
            bbox=box,
            parse_math=False,
            zorder=9,
        )

    def labels(
        self,
        x: ArrayLike,
        y: ArrayLike,
        texts: Sequence[str],
        *,
        size: Any = 13,
        color: Any = "black",
    ) -> None:
        """Short texts centred on the given points: far quicker than ``text``, and never read as mathematics."""
        if len(texts):
            points = np.column_stack(np.broadcast_arrays(np.atleast_1d(x), y))
            self.add_collection(Labels(points, self.transData, texts, size, color), autolim=False)

    def draw_mdp(
        self,
        mdp: MDP,
        title: str = "",
        *,
        values: Any = None,
        policy: Any = None,
        vlim: Limits | None = None,
    ) -> None:
        """The MDP as a graph, a grid or, if it is large, one tile for each state. ``vlim`` fixes the colours."""
        width, height = self.room
        self.frame(title, x="", y="", xlim=(0, width), ylim=(0, height))
        self.set_axis_off()
        diagram.draw_mdp(self, mdp, values, policy, vlim)

    def state_ticks(self, mdp: MDP) -> Ticks:
        """``xticks`` that name the states at 0, 1, …, or None (numbers) where the names would not fit."""
        return dict(enumerate(_scales.state_ticks(mdp, self._column.width - LEFT - RIGHT))) or None

    def _line(
        self, kind: str, x: Any, y: Any, label: str, spread: Any = None, **style: Any
    ) -> None:
        style = _KINDS[kind] | style
        if x is None or y is None:
            self._straight(int(x is None), y if x is None else x, label, style | {"marker": ""})
            return
        xs, ys = np.broadcast_arrays(
            np.atleast_1d(np.asarray(x, dtype=float)), np.asarray(y, dtype=float)
        )
        if spread is not None:
            low, high = spread if isinstance(spread, tuple) else (ys - spread, ys + spread)
            self.band(xs, low, high, color=style["color"])
        if len(xs) > 25 and style.get("linestyle") not in ("", "none"):
            style.setdefault("markevery", 0.08)
        if len(xs) == 1 and not style.get("marker"):
            style["marker"] = (
                "_" if kind == "bound" else "D"
            )  # a line of one point would be invisible
        self.add_artist(Line2D(self._tamed(xs, 0), self._tamed(ys, 1), label=label, **style))
        self._mark_outside(xs, ys, 1, style["color"])
        if len(xs) == 1:
            self._mark_outside(xs, ys, 0, style["color"])

    def _straight(self, axis: int, at: ArrayLike, label: str, style: dict[str, Any]) -> None:
        """Lines right across the frame, at the given places along an axis (0 for x, 1 for y)."""
        places = np.atleast_1d(np.asarray(at, dtype=float))
        ends = self.get_xlim() if axis else self.get_ylim()
        fixed, across = (
            np.repeat(self._tamed(places, axis), 3),
            np.tile([*ends, np.nan], len(places)),
        )
        self.add_artist(
            Line2D(*((across, fixed) if axis else (fixed, across)), label=label, **style)
        )
        middle = np.full(len(places), self._axis(1 - axis).at(0.5))
        xs, ys = (middle, places) if axis else (places, middle)
        self._mark_outside(xs, ys, axis, style["color"])
