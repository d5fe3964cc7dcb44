"""The exact error of unprojected TD, from a linear recursion for its second moments.

With x = (θ − θ*, 1), a transition acts as x ← (K + αG)x. K is the identity, unless x also carries the running
sum of θ − θ* in front, for averaged iterates. So X = E xxᵀ moves by a polynomial of degree two in α. Along a
trajectory there is one X(s) = E[xxᵀ; s_t = s] for each state. Only the upper triangle of each is kept.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rlcourse import _validate as valid
from rlcourse._validate import Floats, Ints
from rlcourse.mdp import MDP
from rlcourse.sampling.schedule import Schedule, StepSize, divergence_limit
from rlcourse.sampling.streams import first_states
from rlcourse.td._model import Model
from rlcourse.td._paths import iterate

_MAX_MOMENTS = 10_000
_BLOCK = 1_000_000  # numbers held at once while outcomes are added up


@dataclass(frozen=True)
class ExactError:
    """At ``times`` (K,): ``mse`` (K,) is E‖θ_t − θ*‖², ``value_mse`` (K,) is E‖θ_t − θ*‖²_Σ, which equals
    E‖Φθ_t − Φθ*‖²_D, and ``mean`` (K, d) is E θ_t. ``diverged`` says whether the second moments blew up.
    """

    times: Ints
    mse: Floats
    value_mse: Floats
    mean: Floats
    diverged: bool


def exact_error(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    features: ArrayLike,
    *,
    steps: int,
    step_size: StepSize,
    theta0: ArrayLike = 0,
    sampling: str = "markov",
    average: bool = False,
    target: ArrayLike | None = None,
    times: ArrayLike | None = None,
) -> ExactError:
    """The exact mean squared error of unprojected ``linear`` TD; with one-hot features, of ``tabular`` TD.

    A transition maps x = (θ − θ*, 1) to Mx, so X = E xxᵀ obeys X ← E[MXMᵀ], with one X for each current state
    along a trajectory. θ* is ``target``, by default the ``fixed_point``, and ``mse`` is what
    ``((runs.history - θ*) ** 2).sum(axis=2).mean(axis=0)`` estimates. For tabular TD on a chain with transient
    states, pass v^π as the target. ``value_mse`` is NaN if ω is not unique.

    S·(d + 1)² may be at most 10,000, and the recursion may have 50 million coefficients: about d⁴/4 for each
    possible pair (s, s'), or 4d⁴ with ``average``. On a small chain the cost grows like log T for a constant
    step size, and like T for a schedule.
    """
    model = Model(mdp, policy, gamma, features)
    d, average = model.d, valid.flag("average", average)
    valid.within("S·(d + 1)² for the exact error", mdp.n_states * (d + 1) ** 2, _MAX_MOMENTS)
    schedule, theta0 = Schedule(steps, step_size, times), valid.parameters("theta0", theta0, d)
    target = model.fixed_point() if target is None else valid.parameters("target", target, d)
    X = _second_moments(model, schedule, sampling, theta0, target, average)
    limit = divergence_limit(mdp, np.append(theta0, target), model.features)
    lost = schedule.lost(np.abs(X.diagonal(axis1=1, axis2=2)[:, :d]).max(axis=1) <= limit**2)
    X = np.where(lost[:, None, None], np.nan, X)[schedule.kept, :d]
    try:
        sigma = model.covariance
    except ValueError:  # a trajectory and its error exist without a unique ω
        sigma = np.full((d, d), np.nan)
    mse, value_mse = (np.maximum((X[:, :, :d] * W).sum(axis=(1, 2)), 0) for W in (np.eye(d), sigma))
    return ExactError(schedule.times, mse, value_mse, target + X[:, :, d], bool(lost[-1]))


@np.errstate(all="ignore")
def _second_moments(
    model: Model, schedule: Schedule, sampling: str, theta0: Floats, target: Floats, average: bool
) -> Floats:
    """(stops, d + 1, d + 1): E yyᵀ for y = (θ_t − target, 1), or with the average of θ_0 … θ_{t−1} for θ_t."""
    chain, d = model.chain, model.d
    first, size = first_states(chain, sampling), (1 + average) * d + 1
    i, j = np.triu_indices(size)
    error = slice(size - 1 - d, size - 1)

    table, after = chain.moves
    visited = chain.reached if sampling == "markov" else first > 0
    table, after = table.select(visited[table.state]), after[visited[table.state]]
    if sampling == "iid":  # one X serves all states
        probability, first = first[table.state] * table.probability, np.ones(1)
        source = sink = np.zeros_like(after)
    else:
        probability, first, number = table.probability, first[visited], np.cumsum(visited) - 1
        source, sink = number[table.state], number[after]
    entries = max(len(np.unique(sink * len(first) + source)) * len(i) ** 2, len(after) * size**2)
    valid.within(
        "the size of the recursion for the exact error, which fewer features cut,", entries
    )

    phi = model.features[table.state]
    slope = model.gamma * model.features[table.next] - phi
    G = np.zeros((len(after), size, size))
    G[:, error, error] = phi[:, :, None] * slope[:, None, :]
    G[:, error, -1] = phi * (table.reward + slope @ target)[:, None]
    K = np.eye(size)
    K[:d, error] = np.eye(d)

    x = np.zeros(size)
    x[error], x[-1] = theta0 - target, 1
    terms = _polynomial(K, G, probability, source, sink, len(first))
    history = iterate(schedule, terms, np.outer(first, x[i] * x[j]).ravel())
    X = np.empty((len(history), size, size))
    X[:, i, j] = X[:, j, i] = history.reshape(len(history), len(first), -1).sum(axis=1)
    if average:  # drop θ_t, and divide the sum by t
        kept, t = [*range(d), -1], schedule.stops[1:, None, None]
        X = X[:, kept][:, :, kept]
        X[1:, :d] /= t
        X[1:, :, :d] /= t
        X[0] = np.outer(x[d:], x[d:])
    return X


def _polynomial(
    K: Floats, G: Floats, probability: Floats, source: Any, sink: Any, blocks: int
) -> list[Any]:
    """The coefficients of 1, α and α² in X(sink) ← Σ probability·(K + αG) X(source) (K + αG)ᵀ."""
    i, j = np.triu_indices(len(K))
    n, i, j, k, m = len(i), i[:, None], j[:, None], i, j

    def sandwich(A: Floats, B: Floats) -> Floats:
        """The matrix of X → AXBᵀ on upper triangles."""
        return A[..., i, k] * B[..., j, m] + (k != m) * A[..., i, m] * B[..., j, k]

    pairs, pair = np.unique(sink * blocks + source, return_inverse=True)
    mix = sparse.csc_array((probability, (pair, np.arange(len(pair)))))
    mean = (mix @ G.reshape(len(G), -1)).reshape(-1, *K.shape)
    columns, rows = pairs % blocks, np.searchsorted(pairs // blocks, np.arange(blocks + 1))

    at_once = max(len(pairs), _BLOCK // n**2)
    parts = (slice(first, first + at_once) for first in range(0, len(G), at_once))
    square = sum(mix[:, part] @ sandwich(G[part], G[part]).reshape(-1, n * n) for part in parts)

    def assembled(entries: Any) -> Any:
        shape = (blocks * n, blocks * n)
        matrix = sparse.bsr_array((entries.reshape(-1, n, n), columns, rows), shape=shape).tocsr()
        matrix.eliminate_zeros()
        return matrix

    return [
        assembled(np.bincount(pair, probability)[:, None, None] * sandwich(K, K)),
        assembled(sandwich(K, mean) + sandwich(mean, K)),
        assembled(square),
    ]
