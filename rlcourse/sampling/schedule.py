"""What all iterations with a step size share: α_t, the times at which θ_t is kept, and divergence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Bools, Floats, Ints
from rlcourse.mdp import MDP

StepSize = float | Callable[[int], float]

_TIMES = 100  # default times on each of the linear and the logarithmic scale
_DIVERGED = 1e12  # times the scale of the problem


@dataclass(frozen=True)
class Runs:
    """``history`` (runs, K, d) at ``times`` (K,), ``final`` (runs, d) at the end, ``diverged`` (runs,)."""

    times: Ints
    history: Floats
    final: Floats
    diverged: Bools


class Schedule:
    """T steps or episodes, as ``unit`` says, with ``alphas`` (T,).

    θ_t is kept at ``times``, and divergence is always ``judged`` at the default times. ``stops`` has both,
    and ``kept`` says where the ``times`` lie among them.
    """

    def __init__(
        self, T: object, step_size: StepSize, times: ArrayLike | None, unit: str = "steps"
    ) -> None:
        self.T, self.unit = valid.count(unit, T, valid.MAX_STEPS), unit
        self.judged = np.arange(min(self.T, 2 * _TIMES) + 1)
        if self.T > 2 * _TIMES:
            even = np.arange(_TIMES + 1) * self.T // _TIMES
            self.judged = np.union1d(even, np.geomspace(1, self.T, _TIMES).round().astype(np.intp))
        self.times = self.judged if times is None else self._checked(times)
        self.stops = np.union1d(self.times, self.judged)
        self.kept = self.stops.searchsorted(self.times)
        self.constant, self.alphas = not callable(step_size), _alphas(self.T, step_size)

    def lost(self, bounded: Bools) -> Bools:
        """For each stop (the first axis): the path diverges, and has passed its limit by then."""
        diverged = ~bounded[self.stops.searchsorted(self.judged)].all(axis=0)
        return diverged & np.logical_or.accumulate(~bounded)

    def _checked(self, times: ArrayLike) -> Ints:
        array = valid.finite("times", times, time=None)
        bad = (array % 1 != 0) | (array > self.T) | (np.diff(array, prepend=-1) <= 0)
        if bad.any():
            raise ValueError(
                f"times must be rising whole numbers from 0 to {self.unit} = {self.T}, "
                f"got {array[bad.argmax()]:g} at position {bad.argmax()}"
            )
        return array.astype(np.intp)


def divergence_limit(mdp: MDP, theta0: Floats, features: Floats | None = None) -> float:
    """A size of θ that no convergent run comes near, in whatever units rewards and features are given."""
    sizes = np.ones(1) if features is None else np.abs(features).max(axis=0)
    weight = max(map(abs, mdp.reward_range)) / float(sizes[sizes > 0].min(initial=np.inf))
    return min(_DIVERGED * max(weight, float(np.abs(theta0).max())), 1e150)


def _alphas(T: int, step_size: StepSize) -> Floats:
    if valid.is_number(step_size):
        return np.broadcast_to(valid.positive("step_size", step_size), T)
    if not callable(step_size):
        raise ValueError(f"step_size must be a number or a function of t, got {step_size!r:.60}")
    t, values = 0, []
    try:
        for t in progress(range(T), "step sizes"):
            values.append(step_size(t))
    except ArithmeticError as error:
        raise ValueError(f"step_size fails at t = {t} (t counts from 0): {error}") from error
    alphas = valid.finite("step_size(t)", values, t=T)
    if alphas.min() < 0:
        t = int((alphas < 0).argmax())
        raise ValueError(f"step_size(t) is {alphas[t]:g} at t {t}; it must not be negative")
    return alphas
