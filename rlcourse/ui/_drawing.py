"""Pictures of an MDP. All lengths are pixels, and the panel's coordinates are pixels too."""

import math
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection

from rlcourse import _validate as valid
from rlcourse import policies
from rlcourse._outcomes import reachable
from rlcourse._validate import Floats, Ints
from rlcourse.mdp import MDP
from rlcourse.ui import _glyphs, colors
from rlcourse.ui._text import fmt

if TYPE_CHECKING:
    from rlcourse.ui._panel import Panel

_GRAPH_STATES = 10
_PIXELS_PER_POINT = 100 / 72
_KEY = 30  # the height of the line below a drawing that explains it
_DIRECTIONS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_START, _MANY_STARTS = "#56B4E9", 10
_BLANK, _END = (0.94, 0.96, 0.98, 1.0), (0.82, 0.82, 0.82, 1.0)


def state_names(mdp: MDP) -> list[str]:
    return _legible(mdp.states)


def _legible(names: tuple[str, ...]) -> list[str]:
    """The names, with numbers for those that the font cannot draw."""
    return [name if _glyphs.drawable(name) else f"#{i}" for i, name in enumerate(names)]


def draw_mdp(
    panel: "Panel", mdp: MDP, values: Any, policy: Any, vlim: tuple[float, float] | None
) -> None:
    policy = None if policy is None else policies._checked(mdp, policy)
    fill = np.tile(_BLANK, (mdp.n_states, 1))
    is_graph = mdp.cells is None and mdp.n_states <= _GRAPH_STATES
    key = "ringed: start" if np.count_nonzero(mdp.start) <= _MANY_STARTS else "a tile per state"
    key += " · grey: terminal" * bool(mdp.terminal.any())
    if (
        is_graph
        and values is None
        and policy is None
        and _has_words(mdp, panel._room[0])
        and panel._room[0] > 800
    ):
        key = f"arrows: {'action, ' * (mdp.n_actions > 1)}probability, reward r if not 0 · {key}"
    if values is None and mdp.cells is None and not is_graph:
        values, key = np.where(mdp.allowed, mdp.r, -np.inf).max(axis=1), "best reward in each state"
    if values is not None:
        values = valid.finite("values", values, state=mdp.states)
        low, high = vlim or (values.min(), values.max())
        fill = matplotlib.colormaps["cividis"](np.clip((values - low) / ((high - low) or 1), 0, 1))
        _colour_key(panel, low, high, key)
    else:
        panel.labels(panel._room[0] / 2, _KEY / 2, [key], color=colors.GUIDE)
    fill[mdp.terminal] = _END
    (_graph if is_graph else _grid)(panel, mdp, values, policy, fill)


def _colour_key(panel: "Panel", low: float, high: float, key: str) -> None:
    left, right, y = 74, 144, _KEY / 2
    xs = np.linspace(left, right, 16)
    bars = _SQUARE * (xs[1] - xs[0] + 1, 14) + np.column_stack([xs, np.full(16, y)])[:, None]
    _polygons(panel, bars, facecolors=matplotlib.colormaps["cividis"](np.linspace(0, 1, 16)))
    rest = panel._room[0] - right - 76
    key = _glyphs.shortened(key, rest / (13 * _PIXELS_PER_POINT))
    panel.labels(
        [left - 40, right + 40, right + 76 + rest / 2],
        y,
        [fmt(low, 2), fmt(high, 2), key],
        color="#404040",
    )


def _ink(fill: Floats) -> Floats:
    """Black on light colours, white on dark ones."""
    return np.repeat((fill[:, :3] @ (0.3, 0.59, 0.11) < 0.5)[:, None], 3, axis=1).astype(float)


def _write(
    panel: "Panel", at: Floats, texts: list[str], room: float, ink: Floats, largest: float = 14
) -> None:
    """Texts no wider than ``room``: in smaller type if that is enough, otherwise cut."""
    ems = room / _PIXELS_PER_POINT
    texts = [_glyphs.shortened(text, ems / 9) for text in texts]
    sizes = [min(largest, ems / max(_glyphs.outline(text)[1], 0.1)) for text in texts]
    panel.labels(at[:, 0], at[:, 1], texts, size=sizes, color=ink)


def _polygons(panel: "Panel", corners: Any, **style: Any) -> None:
    style.setdefault("linewidths", 0)
    panel.add_collection(PolyCollection(corners, **style), autolim=False)


def _arrows(panel: "Panel", curves: Floats, widths: Floats, color: Any, head: Any) -> None:
    """Polylines (n, points, 2), each ending in an arrowhead of length ``head``."""
    tips, along = curves[:, -1], curves[:, -1] - curves[:, -2]
    along = along / np.linalg.norm(along, axis=1, keepdims=True) * np.reshape(head, (-1, 1))
    across = 0.45 * along[:, ::-1] * (1, -1)
    shafts = curves.copy()
    shafts[:, -1] -= 0.6 * along
    panel.add_collection(
        LineCollection(list(shafts), linewidths=widths, colors=color, zorder=2), autolim=False
    )
    _polygons(
        panel,
        np.stack([tips, tips - along + across, tips - along - across], axis=1),
        facecolors=color,
        zorder=2,
    )


def _short(value: float, room: float) -> str:
    """A value with as many digits as a cell has room for."""
    if 0 < abs(value) < 0.1:
        return fmt(round(value, 3 if room > 56 else 2), 2)
    return fmt(value, 3 if room > 56 else 2)


def _grid(
    panel: "Panel", mdp: MDP, values: Floats | None, policy: Floats | None, fill: Floats
) -> None:
    """A grid world; any other large MDP gets one tile for each state, row by row."""
    width, height = panel._room[0], panel._room[1] - _KEY
    cells = mdp.cells
    if cells is None:
        columns = math.ceil(math.sqrt(mdp.n_states * width / height))
        cells = np.column_stack(np.divmod(np.arange(mdp.n_states), columns))
    shape = (cells.max(axis=0) + 1)[::-1]
    size = min((width - 6) / shape[0], (height - 6) / shape[1], 110)
    middle = np.array([width / 2, _KEY + height / 2])
    at = middle + (cells[:, ::-1] - (shape - 1) / 2) * (size, -size)
    within_reach = reachable(mdp.start > 0, mdp._table.state, mdp._table.next)
    if mdp.cells is not None:  # walls, and cells such as a cliff that nobody ever stands on
        _polygons(
            panel,
            [middle + _SQUARE * shape * size],
            facecolors="white",
            hatch="//",
            edgecolors="#909090",
        )
        shown = within_reach
    else:
        shown = np.ones(mdp.n_states, dtype=bool)
    _polygons(
        panel,
        at[shown, None] + _SQUARE * size,
        facecolors=fill[shown],
        edgecolors="white",
        linewidths=min(1.5, size / 20),
    )
    if np.count_nonzero(mdp.start) <= _MANY_STARTS:
        starts = at[mdp.start > 0, None] + _SQUARE * size * 0.92
        _polygons(panel, starts, facecolors="none", edgecolors=_START, linewidths=min(3, size / 14))

    ink, live = _ink(fill), shown & ~mdp.terminal
    has_arrows = (
        policy is not None
        and mdp.cells is not None
        and set(mdp.actions) <= set(_DIRECTIONS)
        and size >= 14
    )
    has_text = size >= 38
    if has_text:
        names = state_names(mdp)
        for end in np.flatnonzero(mdp.terminal):
            if names[end].isdigit():  # a number would not tell a goal from a hole
                prize = mdp._table.reward[mdp._table.next == end].max()
                names[end] = f"+{fmt(prize, 2)}" if prize > 0 else "end"
        texts = [
            _short(values[s], size) if values is not None and live[s] else names[s]
            for s in np.flatnonzero(shown)
        ]
        has_names = mdp.cells is None and values is not None
        drop = np.outer(live[shown] * (has_arrows or has_names), (0, 0.24 * size))
        _write(panel, at[shown] - drop, texts, size - 6, ink[shown])
        if has_names:
            _write(
                panel,
                at[live] + (0, 0.2 * size),
                [names[s] for s in np.flatnonzero(live)],
                size - 6,
                ink[live],
            )
    if has_arrows and policy is not None:
        s, a = np.nonzero((policy > 0.02) & live[:, None])
        heading = np.array([_DIRECTIONS[action] for action in mdp.actions])[a]
        span = size * (0.4 if has_text else 0.7)
        centre = at[s] + (0, 0.19 * size * has_text)
        sure = (
            policy[s, a, None] > 0.98
        )  # a sure move is one long arrow; otherwise each grows from the centre
        tips = centre + heading * span * np.where(sure, 0.5, 0.3 + 0.4 * policy[s, a, None])
        curves = np.stack([centre - heading * span * 0.5 * sure, tips], axis=1)
        _arrows(
            panel,
            curves,
            np.full(len(s), min(2.5, size / 22)),
            ink[s],
            span * (0.18 + 0.27 * policy[s, a]),
        )


def _row_order(mdp: MDP) -> Ints | None:
    """The states from one end to the other, if each leads only to its neighbours in some row."""
    linked = mdp.P.any(axis=1)
    linked = (linked | linked.T) & ~np.eye(mdp.n_states, dtype=bool)
    order = [int(linked.sum(axis=1).argmin())]
    while ahead := [t for t in np.flatnonzero(linked[order[-1]]) if t not in order]:
        order.append(int(ahead[0]))
    return (
        np.array(order)
        if len(order) == mdp.n_states and linked.sum() == 2 * (len(order) - 1)
        else None
    )


def _has_words(mdp: MDP, width: float) -> bool:
    """Whether there is room to write each arrow's actions, probabilities and rewards."""
    return width / mdp.n_states >= 150 if is_row(mdp) else mdp.n_states <= 4 and width > 800


def _places(mdp: MDP, width: float, height: float, words: bool) -> tuple[Floats, Floats, float]:
    """The centre of each state, the direction in which its loop points, and the radius of a state."""
    S, middle = mdp.n_states, np.array([width / 2, _KEY + height / 2])
    if (order := _row_order(mdp)) is not None:
        rank, radius = np.argsort(order), min(46, 0.8 * width / (S + 1))
        if width / S >= 135:
            xs, y = min(width / S, 300) * (rank - (S - 1) / 2), -(0.17 if words else 0.05) * height
            return (
                middle + np.column_stack([xs, np.full(S, y)]),
                np.tile((0.0, 1.0), (S, 1)),
                radius,
            )
        side = np.where(rank % 2, 1.0, -1.0)  # too narrow for a straight row: zigzag
        xs = (width - 2 * radius - 8) * (rank / max(S - 1, 1) - 0.5)
        at = middle + np.column_stack([xs, side * min(85, height / 2 - 1.9 * radius)])
        return at, np.column_stack([np.zeros(S), side]), radius
    angle = np.pi * (1 + 1 / S) - 2 * np.pi * np.arange(S) / S
    radius, outward = (46 if S <= 5 else 36), np.column_stack([np.cos(angle), np.sin(angle)])
    spread = (outward - outward.min(axis=0)) / np.maximum(np.ptp(outward, axis=0) / 2, 0.1) - 1
    half = min(width / 2 - 2 * radius, 260), height / 2 - (1.2 if words else 1.9) * radius
    if words:  # loops point sideways, where their words have room
        outward = np.column_stack([np.where(spread[:, 0] < -0.1, -1.0, 1.0), np.zeros(S)])
    return middle + spread * half, outward, radius


def _graph(
    panel: "Panel", mdp: MDP, values: Floats | None, policy: Floats | None, fill: Floats
) -> None:
    """States in a row or a circle. Arrows show the policy's chain, or else every action's outcomes."""
    width, height = panel._room[0], panel._room[1] - _KEY
    words = policy is None and _has_words(mdp, width)
    at, outward, radius = _places(mdp, width, height, words)
    weights = mdp.P.max(axis=1) if policy is None else np.einsum("sa,sat->st", policy, mdp.P)
    edges = np.argwhere((weights > 1e-3) & ~mdp.terminal[:, None])
    curves = [
        _loop(at[s], outward[s], radius) if s == t else _arc(at[s], at[t], radius) for s, t in edges
    ]
    if curves:
        _arrows(panel, np.array(curves), 1 + 2.2 * weights[tuple(edges.T)], "#404040", 13)
    for (s, t), curve in zip(edges, curves, strict=True) if words else ():
        side = (
            outward[s]
            if s == t
            else (at[t] - at[s])[::-1] * (-1, 1) / np.linalg.norm(at[t] - at[s])
        )
        clear = (
            16 if s != t and abs(side[0]) < 1e-6 else 8
        )  # words above a row must clear its states
        _caption(panel, curve[len(curve) // 2], side, _outcome_words(mdp, s, t), clear)

    starts = mdp.start > 0
    rims: dict[str, Any] = {
        "edgecolors": [_START if start else "#404040" for start in starts],
        "linewidths": 1.5 + 3 * starts,
    }
    circles = EllipseCollection(
        2 * radius,
        2 * radius,
        0,
        units="dots",
        offsets=at,
        offset_transform=panel.transData,
        facecolors=fill,
        zorder=3,
        **rims,
    )
    panel.add_collection(circles, autolim=False)

    lines = [state_names(mdp)]
    if values is not None:
        lines.append([fmt(v, 3) for v in values])
    if policy is not None and mdp.n_actions > 1:
        decided, actions = (policy.max(axis=1) > 0.6) & ~mdp.terminal, _legible(mdp.actions)
        if decided.any():
            lines.append(
                [
                    actions[a] * bool(sure)
                    for a, sure in zip(policy.argmax(axis=1), decided, strict=True)
                ]
            )
    for i, texts in enumerate(lines):
        lift = 0.46 * radius * ((len(lines) - 1) / 2 - i)
        room = 1.85 * math.sqrt(radius**2 - (abs(lift) + 7) ** 2)
        _write(panel, at + (0, lift), texts, room, _ink(fill), largest=min(14, radius / 3.1))


def _arc(tail: Floats, tip: Floats, radius: float) -> Floats:
    """A curve from rim to rim that bends to its left, so that the way back does not cover it."""
    along = (tip - tail) / np.linalg.norm(tip - tail)
    left = along[::-1] * (-1, 1)
    first, last = (
        tail + radius * (0.96 * along + 0.28 * left),
        tip + (radius + 2) * (0.28 * left - 0.96 * along),
    )
    bend = (first + last) / 2 + 0.16 * np.linalg.norm(last - first) * left
    u = np.append(np.linspace(0, 1 - min(0.4, 12 / np.linalg.norm(last - first)), 14), 1)[:, None]
    return (1 - u) ** 2 * first + 2 * u * (1 - u) * bend + u**2 * last


def _loop(centre: Floats, outward: Floats, radius: float) -> Floats:
    angle = math.atan2(outward[1], outward[0]) + np.append(np.linspace(2.35, -1.6, 14), -2.3)
    return (
        centre
        + 1.32 * radius * outward
        + 0.52 * radius * np.column_stack([np.cos(angle), np.sin(angle)])
    )


def _outcome_words(mdp: MDP, s: int, t: int) -> list[str]:
    """'swim 0.8' for each way from s to t, with its reward if that is not 0."""
    words = []
    for a, action in enumerate(_legible(mdp.actions)):
        name = _glyphs.shortened(action, 5) + " " if mdp.n_actions > 1 else ""
        for p, target, reward in mdp.outcomes(s, a):
            if target == t:
                words.append(f"{name}{fmt(p, 2)}" + (f", r = {fmt(reward, 3)}" if reward else ""))
    return words if len(words) <= 3 else [*words[:2], f"{len(words) - 2} more"]


def _caption(panel: "Panel", point: Floats, side: Floats, lines: list[str], clear: float) -> None:
    """Lines of text beside ``point``, on the given side of it."""
    extent = np.array(
        [13 * _PIXELS_PER_POINT * max(_glyphs.outline(line)[1] for line in lines), 21 * len(lines)]
    )
    x, y = point + side * (np.abs(side) @ extent / 2 + clear)
    panel.labels(x, y - 21 * (np.arange(len(lines)) - (len(lines) - 1) / 2), lines)


def is_row(mdp: MDP) -> bool:
    """Whether the MDP is drawn as one row of states, which needs little height."""
    return mdp.cells is None and mdp.n_states <= _GRAPH_STATES and _row_order(mdp) is not None
