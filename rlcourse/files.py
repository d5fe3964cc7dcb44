"""Reading and writing MDPs, and the catalogue."""

import json
from pathlib import Path

import numpy as np

from rlcourse._outcomes import Outcomes
from rlcourse._shipped import DATA
from rlcourse.mdp import MDP


def load(name_or_path: str | Path) -> MDP:
    """An MDP from the catalogue or from a JSON file."""
    path = DATA / f"{name_or_path}.json"
    saved = json.loads((path if path.is_file() else Path(name_or_path)).read_text(encoding="utf-8"))
    states, actions = saved["states"], saved["actions"]
    rows = [
        (states.index(s), actions.index(a), states.index(t), p, r)
        for s, a, t, p, r in saved["outcomes"]
    ]
    s, a, t, p, r = map(np.array, zip(*rows, strict=True))
    table = Outcomes(s, a, t, p.astype(float), r.astype(float))
    return MDP._from_table(
        table,
        states,
        actions,
        saved["start"],
        saved["terminal"],
        saved.get("cells"),
        saved["description"],
    )


def save(mdp: MDP, path: str | Path) -> None:
    """Write an MDP as JSON."""
    table = mdp._table.select(~mdp.terminal[mdp._table.state])
    head = {
        "format": 1,
        "description": mdp.description,
        "states": mdp.states,
        "actions": mdp.actions,
        "start": {mdp.states[s]: mdp.start[s] for s in np.flatnonzero(mdp.start)},
        "terminal": [mdp.states[s] for s in np.flatnonzero(mdp.terminal)],
    } | ({} if mdp.cells is None else {"cells": mdp.cells.tolist()})
    rows = [
        [mdp.states[s], mdp.actions[a], mdp.states[t], p, r]
        for s, a, t, p, r in zip(*table, strict=True)
    ]
    lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)},' for key, value in head.items()]
    body = ",\n".join(f"    {json.dumps(row, ensure_ascii=False)}" for row in rows)
    Path(path).write_text(
        "\n".join(["{", *lines, '  "outcomes": [', body, "  ]", "}\n"]), encoding="utf-8"
    )
