"""Iterations without noise. Each is linear in some x, so a constant step size can go by powers of a matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Floats, Ints
from rlcourse.mdp import MDP
from rlcourse.sampling.schedule import Schedule, StepSize, divergence_limit
from rlcourse.td._model import Model

# Costs, in multiplications of a dense matrix product: of one step in Python, and of one sparse entry.
_CALL, _SPARSE = 50_000, 20


@dataclass(frozen=True)
class Path:
    """One path without noise: ``history`` (K, d) at ``times`` (K,), ``final`` (d,), and ``diverged``."""

    times: Ints
    history: Floats
    final: Floats
    diverged: bool


def mean_path(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    features: ArrayLike,
    *,
    steps: int,
    step_size: StepSize,
    theta0: ArrayLike = 0,
    weights: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> Path:
    """Mean-path TD: θ ← θ + α_t ḡ(θ), with ḡ(θ) = b − Aθ as in ``mean_system``."""
    model = Model(mdp, policy, gamma, features, weights)
    return _path(model, *model.system(model.gamma), Schedule(steps, step_size, times), theta0)


def gradient_descent(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    features: ArrayLike,
    *,
    steps: int,
    step_size: StepSize,
    theta0: ArrayLike = 0,
    times: ArrayLike | None = None,
) -> Path:
    """The warm-up: θ ← θ − α_t∇f(θ) for f(θ) = ½‖Φθ − v^π‖²_D, so ∇f(θ) = Σ(θ − θ*) with θ* the ``best_fit``."""
    model = Model(mdp, policy, gamma, features)
    pull = model.weighted @ model.values()
    return _path(model, model.covariance, pull, Schedule(steps, step_size, times), theta0)


def _path(model: Model, A: Floats, b: Floats, schedule: Schedule, theta0: ArrayLike) -> Path:
    """θ ← θ + α(b − Aθ), which is linear in (θ, 1)."""
    theta0, d = valid.parameters("theta0", theta0, model.d), model.d
    drift = np.vstack([np.column_stack([-A, b]), np.zeros(d + 1)])
    thetas = iterate(schedule, [np.eye(d + 1), drift], np.append(theta0, 1))[:, :d]
    limit = divergence_limit(model.chain.mdp, theta0, model.features)
    lost = schedule.lost(np.abs(thetas).max(axis=1) <= limit)
    thetas[lost] = np.nan
    return Path(schedule.times, thetas[schedule.kept], thetas[-1].copy(), bool(lost[-1]))


@np.errstate(all="ignore")
def iterate(schedule: Schedule, terms: list[Any], x: Floats) -> Floats:
    """(stops, n): x ← (terms[0] + α·terms[1] + α²·terms[2] + …) x, for dense or sparse (n, n) terms."""
    n, K, T = len(x), len(schedule.stops), schedule.T
    valid.within("the size of the result, which fewer times would cut,", len(schedule.times) * n)
    history = np.tile(x, (K, 1))
    if schedule.constant:
        terms = [sum(schedule.alphas[0] ** k * term for k, term in enumerate(terms))]
        if np.array_equal(terms[0] @ x, x):  # at rest, even if the powers overflow
            return history
        if T.bit_length() * n * n * (n + K) < T * (_CALL + _SPARSE * (terms[0] != 0).sum()):
            matrix = _dense(terms[0])  # each squaring serves all the stops that have its bit set
            for bit in progress(range(T.bit_length()), "squarings"):
                matrix = matrix @ matrix if bit else matrix
                rows = np.flatnonzero(schedule.stops >> bit & 1)
                history[rows] = history[rows] @ matrix.T
            return history
    if sum(n * n - 5 * (term != 0).sum() for term in terms) > 25_000:
        apply = sparse.vstack([sparse.csr_array(term) for term in terms], format="csr").__matmul__
    else:
        apply = np.vstack([_dense(term) for term in terms]).dot
    place = {t: k for k, t in enumerate(schedule.stops.tolist())}
    powers = np.vander(schedule.alphas, len(terms), increasing=True)  # 1, α_t, α_t², …
    for t, power in enumerate(progress(powers, "steps"), start=1):
        x = power.dot(apply(x).reshape(-1, n))
        if t in place:
            history[place[t]] = x
    return history


def _dense(matrix: Any) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
