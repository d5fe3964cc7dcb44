"""What learners see: one step after another with restarts, or whole episodes, for many runs at once."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Floats, Ints
from rlcourse.chains.restarts import Restarting
from rlcourse.mdp.outcomes import reachable
from rlcourse.sampling.search import Walker

_BLOCK = 8_192  # transitions drawn at once; more would fall out of the processor's cache
_STRETCH = 16  # steps of an episode drawn at once


def first_states(chain: Restarting, sampling: str) -> Floats:
    """(S,): the distribution of s₀."""
    if not isinstance(sampling, str) or sampling not in ("markov", "stationary", "iid"):
        raise ValueError(f"sampling must be 'markov', 'stationary' or 'iid', got {sampling!r:.60}")
    return chain.start if sampling == "markov" else chain.omega


def steps(
    chain: Restarting, sampling: str, T: int, runs: int, rng: np.random.Generator
) -> Iterator[Ints]:
    """Blocks (n, runs) of rows of ``chain.moves``, T steps in all."""
    first, (table, after) = first_states(chain, sampling), chain.moves
    n = max(1, _BLOCK // runs)
    uniforms = (rng.random((min(n, T - t), runs)) for t in range(0, T, n))
    if sampling == "iid":  # rng.choice would add up the whole law again for each block
        total = np.cumsum(first[table.state] * table.probability)
        edges = total / total[-1]
        yield from (edges.searchsorted(uniform, "right") for uniform in uniforms)
        return
    walker = Walker(table.state, table.probability, after)
    states = rng.choice(len(first), runs, p=first)
    for uniform in uniforms:
        rows = walker.walk(states, uniform)
        states = after[rows[-1]]
        yield rows


def episodes(chain: Restarting, runs: int, rng: np.random.Generator) -> Iterator[Ints]:
    """For ever, one episode of each run: (n, runs) rows of ``chain.table``. Who is done waits at the end."""
    mdp, table = chain.mdp, chain.table
    endless = chain.reached & ~reachable(mdp.terminal, table.next, table.state)
    if endless.any():
        s = np.argmax(endless * (1 + (chain.P.diagonal() == 1)))  # one that only loops, if any does
        raise ValueError(
            f"episodes must end, but from state {mdp.states[s]!r} this policy never reaches a "
            "terminal state; mark the end as terminal, or count steps with TD"
        )
    walker = Walker(table.state, table.probability, table.next)
    longest = min(valid.MAX_HORIZON, valid.MAX_RESULT // runs)
    while True:
        states, parts = rng.choice(mdp.n_states, runs, p=chain.start), []
        for t in progress(count(0, _STRETCH), "one episode"):
            if mdp.terminal[states].all():
                break
            if t >= longest:
                raise ValueError(
                    f"an episode has not ended after {t:,} steps, the limit for runs = {runs:,}; "
                    "count steps with TD, or give Monte Carlo a horizon"
                )
            parts.append(walker.walk(states, rng.random((_STRETCH, runs))))
            states = table.next[parts[-1][-1]]
        rows = np.concatenate(parts)
        yield rows[~mdp.terminal[table.state[rows]].all(axis=1)]
