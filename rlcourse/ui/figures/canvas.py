"""A kept figure that redraws quickly, and writes what it shows as a file."""

import io
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from rlcourse.ui.figures import _tiled, _whole, _words
from rlcourse.ui.figures._panel import Panel
from rlcourse.ui.figures._style import DPI, FILE_STYLE, HEIGHT, STYLE, WIDTH, styled
from rlcourse.ui.figures._watch import watched

__all__ = ["HEIGHT", "WIDTH", "Canvas"]

drawing = threading.RLock()  # the kernel may handle a slider while it runs a cell


class Canvas:
    """Panels side by side. ``panels`` is their number, or their relative widths.

    ``columns`` has the (left, right) pixels of each, with its labels and legend. Any ``width`` has the same type.
    Unless ``cached``, Matplotlib draws every picture in full on a new figure. The pixels are the same.
    """

    def __init__(
        self,
        panels: int | Sequence[float],
        height: int = HEIGHT,
        width: int = WIDTH,
        *,
        cached: bool = True,
    ) -> None:
        self.shares = shares = [1.0] * panels if isinstance(panels, int) else list(panels)
        if not shares or min(shares) <= 0:
            raise ValueError(
                f"panels must be a positive number of panels or their widths, got {panels!r}"
            )
        edges = [round(width * sum(shares[:i]) / sum(shares)) for i in range(len(shares) + 1)]
        self.columns = list(zip(edges, edges[1:], strict=False))
        self.width, self.height = width, height
        self.moves, self._cached = 0, cached
        with drawing, styled(STYLE):
            self._build()

    def _build(self) -> None:
        inches = self.width / DPI + 1e-9, self.height / DPI + 1e-9  # lest a pixel be rounded away
        self.figure = Figure(figsize=inches, dpi=DPI, layout=None)
        self.agg = FigureCanvasAgg(self.figure)
        self.panels = tuple(
            Panel(self.figure, Bbox.from_extents(left, 0, right, self.height))
            for left, right in self.columns
        )
        self.composed = False  # whether the figure has been made ready to be drawn in full

    def render(
        self, function: Callable[..., Any], arguments: dict[str, Any]
    ) -> tuple[Image.Image, Any]:
        """Let ``function(panels, **arguments)`` draw afresh. Returns the picture and what it returned."""
        with drawing, styled(STYLE):
            self.moves += 1
            if self.composed or self._is_custom():
                self._build()
            for panel in self.panels:
                panel._begin()
            with watched(self.panels):
                result = function(self.panels, **arguments)
            self._names = _words.Names(arguments.values())
            for panel in self.panels:
                if not (panel._framed or panel._custom):
                    panel.frame("", x="", y="", xlim=(0, 1), ylim=(0, 1))
                self._names.keep_in_legend(panel)
            if not self._paint_quickly():
                self._compose()
                self.agg.draw()
            pixels = self.agg.buffer_rgba()
            size = pixels.shape[1], pixels.shape[0]
            return Image.frombytes("RGB", size, pixels.cast("B"), "raw", "RGBX"), result

    def export(self, kind: str, metadata: dict[str, Any]) -> bytes:
        """The last picture as an SVG, PDF or PNG file. What is pixels gets twice the screen's resolution."""
        file = io.BytesIO()
        with drawing, styled(FILE_STYLE):
            self._compose()
            self.figure.savefig(file, format=kind, dpi=2 * DPI, metadata=metadata)
        return file.getvalue()

    def _is_custom(self) -> bool:
        added = len(self.figure.get_children()) > 1 + len(self.panels)
        return added or any(panel._custom for panel in self.panels)

    def _paint_quickly(self) -> bool:
        if self._cached and not self._is_custom() and not any(map(self._names.occur, self.panels)):
            with suppress(ValueError):  # a bad formula; any other cause is met again, and raised
                return _tiled.paint(self.agg, self.panels)
        return False

    def _compose(self) -> None:
        if not self.composed:
            self.composed = True
            _whole.compose(self.figure, self.panels, self._names)
