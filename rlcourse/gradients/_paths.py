"""Trajectories for REINFORCE, and sums of their scores. Drawing stops once all of them have ended.

``pairs``, ``rewards`` and ``weights`` are (steps, trajectories). The pair (s, a) is the number s·A + a.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from rlcourse import _validate as valid
from rlcourse._validate import Floats, Ints
from rlcourse.chains.induced import Induced
from rlcourse.mdp import MDP
from rlcourse.policies.softmax import Softmax
from rlcourse.sampling import walk
from rlcourse.sampling.alias import Sampler
from rlcourse.sampling.search import Walker


def rollouts(
    mdp: MDP, policy: Floats, m: int, H: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Floats]]:
    """The pairs and rewards of ``sampling.rollout``, a batch at a time."""
    sampler, taken = Sampler(Induced(mdp, policy)), []
    pair, reward = sampler.table.state * mdp.n_actions + sampler.table.action, sampler.table.reward
    for t, batch, rows, states in walk(sampler, m, H, rng):
        taken.append(rows)
        over = batch.stop == m and mdp.terminal[states].all()  # earlier batches draw all H steps
        if over or t == H - 1:
            yield pair.take(taken), reward.take(taken)
            taken = []
        if over:
            return


def sum_scores(family: Softmax, policy: Floats, pairs: Ints, weights: Floats) -> Floats:
    """(trajectories, d): Σ_t weights[t]·∇log π(A_t|S_t), with no table (S, A, d) of all scores."""
    scores = family.block_scores(policy).reshape(policy.size, -1)
    n, blocks = pairs.shape[1], family.n_parameters // scores.shape[1]
    places = family.block.repeat(policy.shape[1])[pairs] + blocks * np.arange(n)
    terms = (weights.ravel(), (places.ravel(), pairs.ravel()))
    return (sparse.coo_array(terms, (n * blocks, policy.size)) @ scores).reshape(n, -1)


def for_runs(
    mdp: MDP, runs: int, m: int, H: int, rng: np.random.Generator
) -> Callable[[Floats], tuple[Ints, Floats]]:
    """The map from policies (runs, S, A) to m new trajectories of each. Pairs are numbered on from run to run."""
    table, first = mdp.table, np.arange(runs)[:, None] * mdp.n_states
    valid.within("runs·m·horizon", runs * m * H)
    valid.within("runs times the number of outcomes", runs * len(table.state))
    # Each run has its own copy of the MDP.
    state, after = (first + table.state).ravel(), (first + table.next).ravel()
    p, reward = np.tile(table.probability, runs), np.tile(table.reward, runs)
    pair = state * mdp.n_actions + np.tile(table.action, runs)
    ending = np.tile(mdp.terminal[table.next], runs) if mdp.terminal.any() else None

    def draw(policies: Floats) -> tuple[Ints, Floats]:
        states = (first + rng.choice(mdp.n_states, (runs, m), p=mdp.start)).ravel()
        walker = Walker(state, policies.take(pair) * p, after)
        rows = walker.walk(states, rng.random((H, runs * m)), ending)
        return pair[rows], reward[rows]

    return draw
