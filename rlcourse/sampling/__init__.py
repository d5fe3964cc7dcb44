"""Trajectories of an MDP under a policy."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Floats, Ints, Seed
from rlcourse.chains.induced import Induced
from rlcourse.mdp import MDP, require_mdp
from rlcourse.sampling.alias import Sampler

__all__ = ["Trajectories", "rollout", "step"]

_BATCH = 16_384  # trajectories stepped together; more would fall out of the processor's cache


@dataclass(frozen=True, eq=False)
class Trajectories:
    """``states`` (m, H + 1), ``actions`` (m, H) and ``rewards`` (m, H); ``rewards[:, t]`` pays for step t."""

    states: Ints
    actions: Ints
    rewards: Floats


def step(mdp: MDP, state: int | str, action: int | str, rng: Seed) -> tuple[int, float]:
    """One (next state, reward) from p(·|s, a), for loops written by hand.

    In a loop pass a Generator: a seed gives the same draw at every call.
    """
    require_mdp(mdp)
    outcomes = mdp.outcomes(state, action)
    if not outcomes:
        raise ValueError(f"action {action!r} is not allowed in state {state!r}")
    edges = list(accumulate(probability for probability, _, _ in outcomes[:-1]))
    return outcomes[bisect(edges, valid.generator(rng).random())][1:]


def rollout(mdp: MDP, policy: ArrayLike, *, m: int, horizon: int, rng: Seed) -> Trajectories:
    """m independent trajectories of H steps: s₀ ~ start, a_t ~ π(·|s_t), (s_{t+1}, r_t) ~ p(·|s_t, a_t).

    A trajectory that reaches a terminal state stays there, with reward 0.
    """
    m, H = valid.count("m", m), valid.horizon(horizon)
    valid.within("m·horizon", m * H)
    sampler, rng = Sampler(Induced(mdp, policy)), valid.generator(rng)
    table = sampler.table
    # Touching fresh memory can cost as much as the sampling. One large block is far cheaper than three.
    block = np.empty((3 * H + 1, m), np.int64)
    states, actions, rewards = block[: H + 1], block[H + 1 : -H], block[-H:].view(float)
    for t, batch, rows, after in walk(sampler, m, H, rng):
        if t == 0:
            states[0, batch] = table.state[rows]
        states[t + 1, batch] = after
        table.action.take(rows, out=actions[t, batch], mode="clip")
        table.reward.take(rows, out=rewards[t, batch], mode="clip")
    return Trajectories(states.T, actions.T, rewards.T)


def returns(rewards: Floats, gamma: float) -> Floats:
    """G_t = r_t + γG_{t+1} along the first axis, with G = 0 after the last step."""
    G = rewards.copy()
    for t in reversed(range(len(G) - 1)):
        G[t] += gamma * G[t + 1]
    return G


def walk(
    sampler: Sampler, m: int, H: int, rng: np.random.Generator
) -> Iterator[tuple[int, slice, Ints, Ints]]:
    """Yield (t, which trajectories, the rows of ``sampler.table`` they take, the states they reach).

    Every estimator with a fixed horizon walks this way, so one seed gives them all the same trajectories.
    """
    for first in progress(range(0, m, _BATCH), "batches of trajectories"):
        n = min(_BATCH, m - first)
        batch, states = slice(first, first + n), sampler.start(n, rng)
        for t in progress(range(H), "steps"):
            rows = sampler.draw(states, rng.random(n))
            states = sampler.table.next.take(rows, mode="clip")
            yield t, batch, rows, states
