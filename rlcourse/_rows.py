"""From named rows (state, action, next state, probability, reward, done) to the parts of an MDP."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from rlcourse import _validate as valid
from rlcourse._outcomes import MAX_REWARD, Outcomes, end_episodes

COLUMNS = ("state", "action", "next_state", "probability", "reward", "done")


def _is_blank(name: Any) -> bool:
    return name is None or name == ""


def _fields(row: Any) -> tuple[str, str, str | None, float, float, bool]:
    if isinstance(row, Mapping):
        if missing := [column for column in COLUMNS[:5] if column not in row]:
            raise ValueError(f"{missing[0]!r} is missing")
        row = [row.get(column) for column in COLUMNS]
    if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (5, 6):
        raise ValueError(f"expected ({', '.join(COLUMNS[:5])}) and perhaps done, got {row!r:.80}")
    state, action, target, probability, reward, done = (*row, False)[:6]
    if _is_blank(state) or _is_blank(action):
        raise ValueError(f"the {'state' if _is_blank(state) else 'action'} is empty")
    if not (valid.is_number(probability) and 0 <= probability <= 1 + valid.ROUNDING):
        raise ValueError(
            f"the probability for state {state!r}, action {action!r} must be a number in [0, 1], "
            f"got {probability!r}"
        )
    if not (valid.is_number(reward) and abs(reward) <= MAX_REWARD):
        raise ValueError(
            f"the reward for state {state!r}, action {action!r} must be a number no larger than "
            f"{MAX_REWARD:g} in size, got {reward!r}"
        )
    if not _is_blank(done) and done not in (True, False):
        raise ValueError(f"done must be True or False, got {done!r}")
    if _is_blank(target) and not done:
        raise ValueError("the next state is empty; name one, or mark the row done")
    target = None if _is_blank(target) else str(target)
    return str(state), str(action), target, float(probability), float(reward), bool(done)


def tabulate(
    rows: Iterable[Any], start: Any, terminal: Any, place: Callable[[int], str]
) -> dict[str, Any]:
    """The arguments of ``MDP._from_table``. ``place(i)`` says where the row at index i came from."""
    table = []
    pairs: dict[tuple[str, str], list[int]] = {}
    for i, row in enumerate(rows):
        valid.within("the number of outcomes", i + 1, valid.MAX_OUTCOMES)
        try:
            table.append(_fields(row))
        except ValueError as error:
            raise ValueError(f"{place(i)}: {error}") from None
        pairs.setdefault(table[-1][:2], []).append(i)
    if not table:
        raise ValueError("there are no rows; an MDP needs at least one outcome")
    state, action, target, probability, reward, done = zip(*table, strict=True)

    ends = [str(name) for name in valid.several(terminal)]
    states = list(dict.fromkeys([*state, *(name for name in target if name is not None)]))
    actions = list(dict.fromkeys(action))
    valid.within("the number of states", len(states), valid.MAX_STATES)
    known = {*state, *ends}
    for i, name in enumerate(target):
        if name not in known and not done[i]:
            raise ValueError(
                f"{place(i)}: the next state {name!r} has no rows of its own."
                f"{valid.suggestion(name, sorted(known))} If the episode ends there, mark the row done."
            )
    stops = np.zeros(len(states), dtype=bool)
    stops[[valid.position("terminal", "state", name, states) for name in ends]] = True
    live_pairs = [(pair, found) for pair, found in pairs.items() if pair[0] not in ends]
    valid.rescaling(
        np.array([math.fsum(probability[i] for i in found) for _, found in live_pairs]),
        lambda k: "{}: the probabilities for state {!r}, action {!r}".format(
            place(live_pairs[k][1][0]), *live_pairs[k][0]
        ),
    )

    number = {name: s for s, name in enumerate(states)}
    action_number = {name: a for a, name in enumerate(actions)}
    outcomes = Outcomes(
        np.array([number[name] for name in state]),
        np.array([action_number[name] for name in action]),
        np.array([number.get(name, -1) for name in target]),
        np.array(probability),
        np.array(reward),
    )
    if start is None:
        start = states[0]
    elif np.isscalar(start):
        start = str(start)
    elif isinstance(start, Mapping):
        start = {str(name): p for name, p in start.items()}
    weights = valid.start_distribution(start, states)
    if stranded := [states[s] for s in np.flatnonzero(weights) if states[s] not in known]:
        raise ValueError(
            f"start: state {stranded[0]!r} has no rows of its own, so no episode can begin there"
        )
    stops |= np.array([name not in known for name in states])
    outcomes, stops = end_episodes(outcomes, np.array(done), weights > 0, stops)
    if len(stops) > len(states):
        name = "end"
        while name in number:
            name += "′"
        states, weights = [*states, name], np.append(weights, 0)
    return {
        "outcomes": outcomes,
        "states": states,
        "actions": actions,
        "start": weights,
        "terminal": np.flatnonzero(stops),
    }
