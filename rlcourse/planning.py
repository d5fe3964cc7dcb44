"""Optimal values and policies from the model, for γ < 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rlcourse import _induced, exact
from rlcourse import _validate as valid
from rlcourse._validate import Floats, Ints
from rlcourse.mdp import MDP

_TIE = 1e-9
_MAX_SWEEPS = 200_000


@dataclass(frozen=True)
class Plan:
    """``values`` (S,) is v*, and ``policy`` (S, A) is deterministic and greedy for it."""

    values: Floats
    policy: Floats


def lookahead(mdp: MDP, values: ArrayLike, gamma: float) -> Floats:
    """(S, A): r(s, a) + γ E values[s'], and −∞ where the action is not allowed.

    Its maximum over the actions is one sweep of value iteration.
    """
    return _lookahead(mdp, valid.finite("values", values, state=mdp.states), valid.discount(gamma))


def greedy(mdp: MDP, values: ArrayLike, gamma: float) -> Floats:
    """(S, A): the policy that maximises ``lookahead``. Actions within 1e-9 tie, and the first one wins."""
    q = lookahead(mdp, values, gamma)
    return _deterministic(mdp, (q >= q.max(axis=1, keepdims=True) - _TIE).argmax(axis=1))


def value_iteration(mdp: MDP, gamma: float) -> Plan:
    """Repeat v ← max_a [r + γ E v(s')] from v = 0, until v is within 1e-11 of v* or only rounding moves it."""
    gamma = valid.discount(gamma, below_one="value iteration")
    values = np.zeros(mdp.n_states)
    for _ in range(_MAX_SWEEPS):
        previous, values = values, _lookahead(mdp, values, gamma).max(axis=1)
        change = np.abs(values - previous).max()
        if gamma * change <= 1e-11 * (1 - gamma) or change <= 4e-16 * np.abs(values).max():
            return Plan(values, greedy(mdp, values, gamma))
    raise ValueError(
        f"gamma = {gamma} is too close to 1: value iteration has not settled after {_MAX_SWEEPS:,} sweeps; "
        "use policy_iteration"
    )


def policy_iteration(mdp: MDP, gamma: float) -> Plan:
    """Evaluate the policy exactly and make it greedy for its values, until no action is better."""
    gamma = valid.discount(gamma, below_one="policy iteration")
    choice, seen = mdp.allowed.argmax(axis=1), set()
    while (
        choice.tobytes() not in seen
    ):  # rounding could otherwise swap equally good policies for ever
        seen.add(choice.tobytes())
        values = exact.state_values(mdp, _deterministic(mdp, choice), gamma)
        q = _lookahead(mdp, values, gamma)
        gain = q.max(axis=1) - q[np.arange(mdp.n_states), choice]
        choice = np.where(gain > 1e-13 * np.abs(values).max(), q.argmax(axis=1), choice)
    return Plan(values, greedy(mdp, values, gamma))


def linear_program(mdp: MDP, gamma: float) -> Plan:
    """Minimise Σ_s v(s) subject to v(s) ≥ r(s, a) + γ E v(s') for every allowed pair."""
    from scipy.optimize import linprog  # slow to import, and needed only here

    gamma = valid.discount(gamma, below_one="the linear program")
    S, A, table = mdp.n_states, mdp.n_actions, mdp._table
    ahead = sparse.csr_array(
        (table.probability, (table.state * A + table.action, table.next)), shape=(S * A, S)
    )
    pairs = np.flatnonzero(mdp.allowed)
    scale = np.abs(mdp.r).max() or 1.0  # the solver's tolerances are absolute
    result = linprog(
        np.ones(S),
        A_ub=gamma * ahead[pairs] - sparse.eye_array(S, format="csr")[pairs // A],
        b_ub=-mdp.r.ravel()[pairs] / scale,
        bounds=(None, None),
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if not result.success:
        raise ValueError(
            f"the linear program failed at gamma = {gamma} ({result.message}); use policy_iteration"
        )
    values = result.x * scale + 0.0
    return Plan(values, greedy(mdp, values, gamma))


def _lookahead(mdp: MDP, values: Floats, gamma: float) -> Floats:
    return np.where(mdp.allowed, _induced.lookahead(mdp, values, gamma), -np.inf)


def _deterministic(mdp: MDP, choice: Ints) -> Floats:
    return (choice[:, None] == np.arange(mdp.n_actions)).astype(float)
