"""The quick way to paint a figure.

Ticks, labels and legends cost Matplotlib far more than curves do. Each panel's frame and legend are therefore
kept as pixels, keyed by everything that they show, and a move draws only the data on top of them.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox

from rlcourse.ui.figures import _whole
from rlcourse.ui.figures._legend import Entries
from rlcourse.ui.figures._panel import Panel

_KEPT = 40  # frames and legends of all figures together, at most 2 MB each
_RISE = 2  # pixels by which a tall formula may rise above its legend
_WHITE = 0xFFFFFFFF

tiles: OrderedDict[Hashable, Any] = OrderedDict()


def paint(agg: FigureCanvasAgg, panels: Sequence[Panel]) -> bool:
    """Paint from the kept pixels. False if they cannot give the right picture, since some text leaves its tile."""
    legends = [Entries([panel], panel._column.width) for panel in panels]
    floor, found = _whole.floor(legends), []
    for panel, entries in zip(panels, legends, strict=True):
        panel.set_position(panel._place(floor, axes=panel.axison))
        panel.apply_aspect()
        if panel.axison:
            strip = _whole.strip(panel, floor)
            area = _whole.strip(panel, floor + _RISE)
            found.append(_tile(agg, area, entries.key(), partial(_legend, panel, entries, strip)))
        left, _, right, top = panel._column.extents
        area = Bbox.from_extents(left, (floor + _RISE) * panel.axison, right, top)
        found.append(_tile(agg, area, panel._key(), partial(_frame, panel)))
    if any(tile is None for tile in found):
        return False
    renderer = agg.get_renderer()
    for tile in found:
        renderer.restore_region(tile)
    for panel in panels:
        for artist in sorted(panel._data(), key=Artist.get_zorder):
            artist.draw(renderer)
    return True


def _tile(agg: FigureCanvasAgg, area: Bbox, key: Hashable, draw: Callable[[], None]) -> Any:
    """The pixels that ``draw`` leaves in ``area``, or None if it also leaves some outside."""
    key = (agg.get_width_height(), area.bounds, key)
    if key not in tiles:
        agg.figure.draw_artist(agg.figure.patch)
        draw()
        ink = np.asarray(agg.buffer_rgba()).view(np.uint32)[::-1] != _WHITE
        left, bottom, right, top = map(int, area.extents)
        inside = np.count_nonzero(ink[bottom:top, left:right]) == np.count_nonzero(ink)
        tiles[key] = agg.copy_from_bbox(area) if inside else None
        if len(tiles) > _KEPT:
            tiles.popitem(last=False)
    tiles.move_to_end(key)
    return tiles[key]


def _frame(panel: Panel) -> None:
    if panel.axison:
        panel._set_ticks()
    for part in panel._parts() if panel.axison else [panel.title]:
        panel.draw_artist(part)


def _legend(panel: Panel, entries: Entries, strip: Bbox) -> None:
    if entries.labels:
        panel.draw_artist(entries.legend(panel, strip))
