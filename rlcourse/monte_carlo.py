"""Monte Carlo estimators of the value of a policy."""

import numpy as np
from numpy.typing import ArrayLike

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Bools, Floats, Ints, Seed
from rlcourse.chains.induced import Induced
from rlcourse.chains.restarts import Restarting
from rlcourse.mdp import MDP, require_mdp
from rlcourse.mdp.outcomes import Outcomes
from rlcourse.sampling import Trajectories, returns, walk
from rlcourse.sampling.alias import Sampler
from rlcourse.sampling.experiment import Experiment
from rlcourse.sampling.schedule import Runs, Schedule, StepSize

_BLOCK = 1_000_000  # numbers held at once by repeated_estimates
# Costs, in sampled steps: of one binomial draw, and of calling numpy to split one state's counts.
_STEPS_PER_BINOMIAL = 9
_STEPS_PER_SPLIT = 2_000


def truncated_returns(
    mdp: MDP, policy: ArrayLike, gamma: float, *, m: int, horizon: int, rng: Seed
) -> Floats:
    """(m,): Σ_{t<H} γ^t r_t on the trajectories that ``sampling.rollout`` draws from the same seed."""
    gamma, m, H = valid.discount(gamma), valid.count("m", m), valid.horizon(horizon)
    valid.within("m", m)
    return _returns(Sampler(Induced(mdp, policy)), gamma, m, H, valid.generator(rng))


def geometric_returns(mdp: MDP, policy: ArrayLike, gamma: float, *, m: int, rng: Seed) -> Floats:
    """(m,): the undiscounted Σ_{t<H} r_t, each with its own H on {1, 2, …}, where Pr[H > t] = γ^t."""
    gamma, m = valid.discount(gamma, below_one="a geometric horizon"), valid.count("m", m)
    valid.within("m", m)
    valid.within("the mean horizon 1/(1 − gamma)", round(1 / (1 - gamma)), valid.MAX_HORIZON)
    sampler, rng = Sampler(Induced(mdp, policy)), valid.generator(rng)
    horizons = rng.geometric(1 - gamma, m)
    # Longest first, so that the unfinished trajectories are always the first n.
    unfinished = m - np.cumsum(np.bincount(horizons))[:-1]
    states, sums = sampler.start(m, rng), np.zeros(m)
    for n in progress(unfinished, "steps"):
        rows = sampler.draw(states[:n], rng.random(n))
        sums[:n] += sampler.table.reward.take(rows)
        states = sampler.table.next.take(rows)
    return rng.permutation(sums)


def repeated_estimates(
    mdp: MDP, policy: ArrayLike, gamma: float, *, m: int, horizon: int, repeats: int, rng: Seed
) -> Floats:
    """(repeats,): independent copies of v̂, the mean of m truncated returns.

    The mean depends only on how many trajectories take each outcome at each step. For large m these counts
    are drawn directly, which gives v̂ exactly the same distribution at a cost that does not grow with m.
    """
    gamma, m, H = valid.discount(gamma), valid.count("m", m), valid.horizon(horizon)
    repeats, rng = valid.count("repeats", repeats), valid.generator(rng)
    valid.within("repeats", repeats)
    valid.within("m", m, 10**15)
    chain = Induced(mdp, policy)
    table = chain.table._replace(action=np.zeros_like(chain.table.action)).merged()
    binomials, splits = len(table.state) - mdp.n_states + 1, mdp.n_states / repeats
    by_counts = m > _STEPS_PER_BINOMIAL * binomials + _STEPS_PER_SPLIT * splits
    sampler = None if by_counts else Sampler(chain)
    block = max(1, _BLOCK // (mdp.n_states if by_counts else m))
    estimates = np.empty(repeats)
    for first in progress(range(0, repeats, block), "blocks of repeats"):
        n = min(block, repeats - first)
        if sampler is None:
            estimates[first : first + n] = _move_counts(mdp, table, gamma, m, H, n, rng) / m
        else:
            estimates[first : first + n] = (
                _returns(sampler, gamma, n * m, H, rng).reshape(n, m).mean(axis=1)
            )
    return estimates


def visit_returns(
    mdp: MDP, paths: Trajectories, gamma: float, *, first_only: bool
) -> tuple[Floats, Ints]:
    """(totals, visits), each (m, S): for each trajectory and state, the returns after its visits, and how many.

    The return after a visit at time τ is Σ_{τ≤t<H} γ^(t−τ) r_t. ``first_only`` keeps the first visit alone.
    Terminal states count no visits. The estimate of v is ``totals.sum(axis=0) / visits.sum(axis=0)``.
    """
    require_mdp(mdp)
    if not isinstance(paths, Trajectories):
        raise ValueError(f"paths must be the result of sampling.rollout, got {paths!r:.60}")
    gamma, (m, H), S = valid.discount(gamma), paths.rewards.shape, mdp.n_states
    first_only = valid.flag("first_only", first_only)
    valid.within("the size m·S of the result", m * S)
    if paths.states.max() >= S:
        raise ValueError(
            f"paths visit state {paths.states.max()}, but this MDP has only {S} states"
        )
    totals, visits, tail = np.zeros(m * S), np.zeros(m * S, np.intp), np.zeros(m)
    offsets = np.arange(m) * S
    for t in progress(reversed(range(H)), "steps"):
        tail = paths.rewards[:, t] + gamma * tail
        here = offsets + paths.states[:, t]
        if first_only:
            totals[here], visits[here] = tail, 1
        else:
            totals[here] += tail
            visits[here] += 1
    return totals.reshape(m, S), visits.reshape(m, S) * ~mdp.terminal


def constant_alpha(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    *,
    episodes: int,
    step_size: StepSize,
    first_only: bool,
    runs: int = 1,
    theta0: ArrayLike = 0,
    times: ArrayLike | None = None,
    rng: Seed,
) -> Runs:
    """Independent runs of v(s_t) ← v(s_t) + α(G_t − v(s_t)), for t = 0, 1, … once an episode has ended.

    G_t is the return from t on, and ``first_only`` skips all but an episode's first visit to each state. The other
    arguments and the result are those of ``td.tabular`` with ``episodes``; on one seed both see the same episodes.
    """
    gamma, first_only = valid.discount(gamma), valid.flag("first_only", first_only)
    schedule = Schedule(episodes, step_size, times, "episodes")
    experiment = Experiment(Restarting(mdp, policy), schedule, theta0, runs, rng)
    v = experiment.table  # of all runs; s holds one place in it for each run
    with np.errstate(all="ignore"):
        for states, rewards, _, alpha in experiment.episodes():
            counted = _first_visits(states) if first_only else np.ones(states.shape)
            for s, G, counts in zip(states, returns(rewards, gamma), counted, strict=True):
                v[s] += counts * alpha * (G - v[s])
    return experiment.result()


def _first_visits(states: Ints) -> Bools:
    first = np.zeros(states.shape, bool)
    first.flat[np.unique(states, return_index=True)[1]] = True
    return first


def _returns(sampler: Sampler, gamma: float, m: int, H: int, rng: np.random.Generator) -> Floats:
    sums = np.zeros(m)
    for t, batch, rows, _ in walk(sampler, m, H, rng):
        sums[batch] += gamma**t * sampler.table.reward.take(rows, mode="clip")
    return sums


def _move_counts(
    mdp: MDP, table: Outcomes, gamma: float, m: int, H: int, repeats: int, rng: np.random.Generator
) -> Floats:
    """(repeats,): the sum of m returns. Each step splits the count in a state over that state's outcomes."""
    edges = np.searchsorted(table.state, np.arange(mdp.n_states + 1))
    counts = np.zeros((mdp.n_states, repeats), np.int64)
    support = np.flatnonzero(mdp.start)
    counts[support] = rng.multinomial(m, mdp.start[support], size=repeats).T
    sums = np.zeros(repeats)
    for t in progress(range(H), "steps"):
        arrived = np.zeros_like(counts)
        for s in np.flatnonzero(counts.any(axis=1) & ~mdp.terminal):
            own = slice(edges[s], edges[s + 1])
            split = rng.multinomial(
                counts[s], table.probability[own] / table.probability[own].sum()
            )
            sums += split @ (gamma**t * table.reward[own])
            for target, column in zip(table.next[own], split.T, strict=True):
                arrived[target] += column
        counts = arrived
    return sums
