"""Round limits, and few and short ticks."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis
from numpy.typing import ArrayLike

from rlcourse.mdp import MDP
from rlcourse.ui import _glyphs, diagram
from rlcourse.ui._text import fmt
from rlcourse.ui.figures._style import DPI, RIGHT

Limits = tuple[float, float]
Ticks = Sequence[float] | Mapping[float, str] | None
Pairs = tuple[tuple[float, str], ...] | None

SMALL = 10  # the least type size of a tick on the x axis, and that of ticks in two rows
_GAP = 0.55  # between two ticks, in type sizes: more than a space
_ROUND = np.array([1, 1.5, 2, 3, 4, 6, 8, 10])
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Scale(NamedTuple):
    """The limits of an axis, and whether it is logarithmic."""

    low: float
    high: float
    log: bool

    def at(self, share: float) -> float:
        """The value that lies this share of the way along the axis."""
        low, high, log = self
        return low * (high / low) ** share if log else low + share * (high - low)


def span(*values: ArrayLike, log: bool = False) -> Limits:
    """Round limits that enclose all finite values, and 0 unless ``log``. They change only in large steps."""
    data = np.concatenate([np.ravel(np.asarray(v, dtype=float)) for v in values])
    data = data[np.isfinite(data) & ((data > 0) | (not log))]
    if log:
        powers = np.log10(data) if data.size else np.zeros(1)
        return 10.0 ** math.floor(powers.min() - 0.05), 10.0 ** math.ceil(powers.max() + 0.05)
    low, high = _round_out(-data.min(initial=0)), _round_out(data.max(initial=0))
    margin = 0.04 * (low + high)
    return (-max(low, margin), max(high, margin)) if margin else (-0.04, 1.0)


def _round_out(size: float) -> float:
    if size < 1e-12:
        return 0.0
    decade = 10.0 ** math.floor(math.log10(1.03 * size))
    return float(
        decade * _ROUND[min(int(np.searchsorted(_ROUND, 1.03 * size / decade)), len(_ROUND) - 1)]
    )


def apart(limits: Limits, log: bool) -> Limits:
    """Limits that coincide, moved apart."""
    low, high = map(float, limits)
    if not math.isclose(low, high, abs_tol=0 if log else 1e-12):
        return low, high
    return (low / 2, high * 2) if log else (low - 0.5, high + 0.5)


def pairs(ticks: Ticks) -> Pairs:
    """Given ticks as (position, text)."""
    if ticks is None:
        return None
    return tuple(ticks.items() if isinstance(ticks, Mapping) else ((t, _plain(t)) for t in ticks))


def set_ticks(axis: Axis, given: Pairs) -> None:
    """The given ticks, or else a few that suit the axis's limits."""
    log = axis.get_scale() == "log"
    low, high = sorted(axis.get_view_interval())
    text = _power if log and (low < 5e-4 or high > 5e4) else _plain
    named = dict(given or ())
    locator: ticker.Locator
    if given is not None:
        locator = ticker.FixedLocator(list(named))
    elif log:
        locator = ticker.LogLocator(subs=(1,) if high / low > 60 else (1, 2, 5), numticks=7)
    else:
        locator = ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=bool(high - low >= 3))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_locator(locator)
    axis.set_major_formatter(lambda at, _: named[at] if at in named else text(at))
    axis.isDefault_majloc = axis.isDefault_majfmt = True  # so categories and dates bring their own


def size_in_row(texts: Sequence[str], pixels: Sequence[float]) -> float:
    """The type size, 14 at most, at which texts that are centred on rising ``pixels`` stay clear of each other."""
    size, last = 14.0, dict[int, tuple[float, float]]()
    for text, x in zip(texts, pixels, strict=True):
        for line, words in enumerate(text.replace(r"\$", "S").split("\n")):
            if words and "$" not in words:
                width = _glyphs.outline(words)[1]
                before, other = last.get(line, (-math.inf, 0))
                size = min(size, (x - before) * 72 / DPI / ((width + other) / 2 + _GAP))
                last[line] = x, width
    return size


def state_ticks(mdp: MDP, width: float) -> list[str]:
    """The states' names along so many pixels: whole, if need be in two rows or small; else cut; else none."""
    pitch = width / mdp.n_states
    if pitch < 25:
        return []
    pixels = [pitch * s for s in range(mdp.n_states)]
    names = diagram.state_names(mdp)
    if names == [str(s) for s in range(mdp.n_states)] and size_in_row(names, pixels) < 14:
        return []
    ems = 72 / DPI / SMALL
    for room in (60, ems * min(2 * pitch, pitch + 2 * RIGHT) - _GAP):
        names = [name.replace("$", r"\$") for name in diagram.state_names(mdp, room)]
        if _glyphs.outline(names[-1])[1] <= ems * (pitch + 2 * RIGHT):
            for texts in (names, ["\n" * (s % 2) + name for s, name in enumerate(names)]):
                if size_in_row(texts, pixels) >= SMALL:
                    return texts
    return []


def tick_size(axis: Axis) -> float:
    """The type size at which the y axis's ticks stay clear of its label."""
    low, high = sorted(axis.get_view_interval())
    shown = [place for place in axis.get_majorticklocs() if low <= place <= high]
    texts = axis.get_major_formatter().format_ticks(shown)
    widest = max((_glyphs.outline(text)[1] for text in texts if "$" not in text), default=0)
    return min(14, 43 / max(widest, 1))


def _plain(value: float) -> str:
    return (
        fmt(value, 2)
        if abs(value) >= 1e9
        else f"{value / 1e6:g}M".replace("-", "−")
        if abs(value) >= 1e6
        else fmt(value, 5)
    )


def _power(value: float) -> str:
    mantissa, exponent = f"{value:.0e}".split("e")
    return (
        ("" if mantissa == "1" else f"{mantissa}·")
        + "10"
        + str(int(exponent)).translate(_SUPERSCRIPT)
    )
