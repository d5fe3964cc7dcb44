"""TD(0): sampled runs, the mean path, and the exact mean squared error.

Φ = ``features[s, d]`` has the rows φ(s), D = diag ω, and P and r are the chain and mean reward under the policy.
A terminal state has value 0, whatever its features or its entry of θ say: TD bootstraps with 0 there, and
then restarts. γ = 1 needs a policy that ends. An argument means the same wherever it appears:

steps: the number T of updates, at most 10 million.
episodes: in place of ``steps``, a number T of episodes, which must end. Then t counts episodes everywhere.
step_size: a number α, or a function that gives α_t for t = 0, 1, …, such as ``lambda t: 50 / (100 + t)``.
theta0: θ₀, of shape (d,), or one number for every entry.
times: the rising whole numbers in [0, T] at which to keep θ_t. By default every t up to T = 200, and otherwise
    at most 200 of them, 0 and T included, that look even on both a linear and a logarithmic axis. The default
    depends on T alone, so runs, mean paths and exact errors line up.
sampling: "markov" follows one trajectory from ``mdp.start``, "stationary" one from s₀ ~ ω, and "iid" draws
    every s_t afresh from ω.
average: report θ̄_t = (θ_0 + … + θ_{t−1})/t in place of θ_t, with θ̄_0 = θ_0.
weights: an (S,) distribution to put in D in place of ω.

A path has ``diverged`` if θ_t is 10¹² times the scale of θ₀ and the rewards at one of the default times, whichever
times are kept. From where it passes that size it is NaN, which a plot leaves out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Bools, Floats, Ints, Seed
from rlcourse.mdp import MDP
from rlcourse.sampling import streams
from rlcourse.sampling.experiment import Experiment
from rlcourse.sampling.schedule import Runs, Schedule, StepSize
from rlcourse.td._error import ExactError, exact_error
from rlcourse.td._model import Model, discounted
from rlcourse.td._paths import Path, gradient_descent, mean_path

__all__ = [
    "ExactError", "Path", "Runs", "Transitions", "best_fit", "covariance", "exact_error", "fixed_point",
    "gradient_descent", "linear", "mean_path", "mean_system", "noise_variance", "smallest_eigenvalue",
    "tabular", "transitions",
]  # fmt: skip


def tabular(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    step_size: StepSize,
    runs: int = 1,
    theta0: ArrayLike = 0,
    sampling: str = "markov",
    times: ArrayLike | None = None,
    rng: Seed,
) -> Runs:
    """Independent runs of v(s_t) ← v(s_t) + α_t(r_t + γv(s_{t+1}) − v(s_t)), from v = ``theta0``; d is S.

    A state that is never left, such as a terminal one, keeps its entry of ``theta0``.
    """
    chain, gamma = discounted(mdp, policy, gamma)
    experiment = Experiment(chain, _schedule(steps, episodes, step_size, times), theta0, runs, rng)
    v = experiment.table  # of all runs; s and s_next hold one place in it for each run
    with np.errstate(all="ignore"):
        for s, r, s_next, alpha in experiment.steps(sampling):
            v[s] += alpha * (r + gamma * v[s_next] - v[s])
    return experiment.result()


def linear(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    features: ArrayLike,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    step_size: StepSize,
    runs: int = 1,
    theta0: ArrayLike = 0,
    sampling: str = "markov",
    radius: float | None = None,
    average: bool = False,
    times: ArrayLike | None = None,
    rng: Seed,
) -> Runs:
    """Independent runs of θ ← θ + α_t g_t(θ), where g_t(θ) = (r_t + γθ·φ(s_{t+1}) − θ·φ(s_t)) φ(s_t).

    With a ``radius`` R, each update is followed by projection onto the ball ‖θ‖ ≤ R, which must hold θ₀.
    """
    model = Model(mdp, policy, gamma, features)
    Phi, gamma, schedule = model.features, model.gamma, _schedule(steps, episodes, step_size, times)
    experiment = Experiment(model.chain, schedule, theta0, runs, rng, Phi, average)
    theta = experiment.theta  # one row for each run
    if radius is not None:
        radius, length = valid.positive("radius", radius), np.linalg.norm(theta[0])
        if length > radius * (1 + 1e-12):
            raise ValueError(f"theta0 has norm {length:g}, outside the ball of radius {radius:g}")
    with np.errstate(all="ignore"):
        for s, r, s_next, alpha in experiment.steps(sampling):
            phi, phi_next = Phi.take(s, axis=0), Phi.take(s_next, axis=0)
            delta = r + np.vecdot(theta, gamma * phi_next - phi)
            theta += (alpha * delta)[:, None] * phi
            if radius is not None:
                theta /= np.maximum(1, np.sqrt(np.vecdot(theta, theta)) / radius)[:, None]
    return experiment.result()


@dataclass(frozen=True)
class Transitions:
    """Each (runs, steps). Where ``done``, the next state is terminal and the following step starts anew."""

    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints
    done: Bools


def transitions(
    mdp: MDP, policy: ArrayLike, *, steps: int, runs: int = 1, sampling: str = "markov", rng: Seed
) -> Transitions:
    """The very transitions that ``tabular`` and ``linear`` use, given the same seed, runs and sampling.

    They do not depend on γ, the step size or the features, and fewer steps give a prefix. To replay them,
    bootstrap with ``0 if done else v[next_state]``.
    """
    chain, _ = discounted(mdp, policy, 0)
    steps, runs = valid.count("steps", steps, valid.MAX_STEPS), valid.count("runs", runs)
    valid.within("runs·steps", runs * steps)
    blocks = streams.steps(chain, sampling, steps, runs, valid.generator(rng))
    rows = np.concatenate(list(progress(blocks, "blocks of steps")))
    s, a, s_next, _, r = chain.moves[0].select(rows.T)
    return Transitions(s, a, r, s_next, mdp.terminal[s_next])


def covariance(mdp: MDP, policy: ArrayLike, features: ArrayLike) -> Floats:
    """(d, d): Σ = ΦᵀDΦ = Σ_s ω(s) φ(s)φ(s)ᵀ. The features are not centred."""
    return Model(mdp, policy, 0, features).covariance


def smallest_eigenvalue(mdp: MDP, policy: ArrayLike, features: ArrayLike) -> float:
    """λ = λ_min(Σ), which is 0 if the features are linearly dependent, to within 1e-7 of their size.

    A feature that is 0 wherever ω > 0 is left out, since the mean path never moves its weight.
    """
    return Model(mdp, policy, 0, features).smallest_eigenvalue()


def mean_system(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    features: ArrayLike,
    *,
    weights: ArrayLike | None = None,
) -> tuple[Floats, Floats]:
    """A = ΦᵀD(I − γP)Φ, (d, d), and b = ΦᵀDr, (d,). The mean of g_t(θ) for s_t ~ ω is ḡ(θ) = b − Aθ.

    For many θ at once, in an array (..., d), ḡ is ``b - thetas @ A.T``.
    """
    model = Model(mdp, policy, gamma, features, weights)
    return model.system(model.gamma)


def fixed_point(mdp: MDP, policy: ArrayLike, gamma: float, features: ArrayLike) -> Floats:
    """(d,): θ_TD = A⁻¹b, where ḡ vanishes. It is θ* if v^π = Φθ* is realizable.

    A feature that is 0 wherever ω > 0 gets weight 0, as nothing in the long run speaks about it: so one-hot
    features give v^π where ω > 0, and 0 elsewhere. Any other linear dependence is an error.
    """
    return Model(mdp, policy, gamma, features).fixed_point()


def best_fit(mdp: MDP, policy: ArrayLike, gamma: float, features: ArrayLike) -> Floats:
    """(d,): Σ⁻¹ΦᵀDv^π, the θ that minimises ‖Φθ − v^π‖_D. Features count as in ``fixed_point``."""
    model = Model(mdp, policy, gamma, features)
    return model.fit(model.values())


def noise_variance(mdp: MDP, policy: ArrayLike, gamma: float, features: ArrayLike) -> float:
    """σ² = E‖g_t(θ_TD)‖² for s_t ~ ω: the noise that is left at the fixed point."""
    model = Model(mdp, policy, gamma, features)
    chain, Phi, gamma, theta = model.chain, model.features, model.gamma, model.fixed_point()
    weights = chain.omega * (model.features**2).sum(axis=1)
    noise = weights @ chain.mean(model.errors(Phi @ theta, gamma, chain.table.reward) ** 2)
    rounding = weights @ (1e-16 * np.abs(Phi) @ np.abs(theta)) ** 2
    if rounding > 1e-12 * max(noise, weights @ chain.mean(chain.table.reward**2)):
        raise ValueError(
            f"at gamma = {gamma} the values are so large that their TD errors are lost to rounding; lower gamma"
        )
    return float(noise)


def _schedule(
    steps: object, episodes: object, step_size: StepSize, times: ArrayLike | None
) -> Schedule:
    if (steps is None) == (episodes is None):
        raise ValueError(f"give either steps or episodes, got {steps!r} and {episodes!r}")
    if episodes is None:
        return Schedule(steps, step_size, times)
    return Schedule(episodes, step_size, times, "episodes")
