"""The bookkeeping around a learner's update: it deals out experience and step sizes, and records θ_t."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rlcourse import _validate as valid
from rlcourse._progress import progress
from rlcourse._validate import Bools, Floats, Ints, Seed
from rlcourse.chains.restarts import Restarting
from rlcourse.mdp.outcomes import Outcomes
from rlcourse.sampling import streams
from rlcourse.sampling.schedule import Runs, Schedule, divergence_limit


class Experiment:
    """Independent runs. The learner changes ``theta``, (runs, d), in place, and then asks for the ``result``.

    Without features d is S, and states are dealt as places in ``table``. That is ``theta`` laid flat, with one
    more entry, which is 0 and stands for every terminal state.
    """

    def __init__(
        self,
        chain: Restarting,
        schedule: Schedule,
        theta0: ArrayLike,
        runs: int,
        rng: Seed,
        features: Floats | None = None,
        average: bool = False,
    ) -> None:
        self.chain, self.schedule, self.tabular = chain, schedule, features is None
        d = chain.mdp.n_states if features is None else features.shape[1]
        theta0, self.runs = valid.parameters("theta0", theta0, d), valid.count("runs", runs)
        self.rng, self.average = valid.generator(rng), valid.flag("average", average)
        size = self.runs * len(np.union1d(schedule.times, schedule.T)) * d
        valid.within("the size runs·len(times)·d of the history", size)
        self.history = np.empty((len(schedule.times) + 1, self.runs, d))
        self.limit = divergence_limit(chain.mdp, theta0, features)
        self.bounded: list[Bools] = []  # at each stop, the runs that are within the limit
        self.table = np.append(np.tile(theta0, self.runs), 0)
        self.theta = self.table[:-1].reshape(self.runs, d)

    def steps(self, sampling: str) -> Iterator[tuple[Ints, Floats, Ints, float]]:
        """Each step of all runs: s_t, r_t and s_{t+1}, each (runs,), and α."""
        if self.schedule.unit == "episodes":
            if sampling != "markov":
                raise ValueError(f"with episodes, sampling must be 'markov', got {sampling!r:.60}")
            for *episode, alpha in self.episodes():
                for s, r, s_next in zip(*episode, strict=True):
                    yield s, r, s_next, alpha
            return
        blocks = streams.steps(self.chain, sampling, self.schedule.T, self.runs, self.rng)
        alphas = self._clock()
        for rows in blocks:
            yield from zip(*self._read(self.chain.moves[0], rows), alphas, strict=False)
        next(alphas, None)  # records θ_T

    def episodes(self) -> Iterator[tuple[Ints, Floats, Ints, float]]:
        """Each episode of all runs: s_t, r_t and s_{t+1}, each (steps, runs), and α."""
        episodes = streams.episodes(self.chain, self.runs, self.rng)
        for alpha in self._clock():
            yield *self._read(self.chain.table, next(episodes)), alpha

    def result(self) -> Runs:
        schedule, lost = self.schedule, self.schedule.lost(np.array(self.bounded))
        final = self.history[schedule.times.searchsorted(schedule.T)].copy()
        self.history[:-1][lost[schedule.kept]] = final[lost[-1]] = np.nan
        return Runs(schedule.times, self.history[:-1].transpose(1, 0, 2), final, lost[-1])

    def _record(self, t: int, theta: Floats) -> None:
        self.history[self.schedule.times.searchsorted(t)] = theta  # until that row's own time comes
        self.bounded.append(np.abs(theta).max(axis=1) <= self.limit)

    def _read(self, table: Outcomes, rows: Ints) -> tuple[Ints, Floats, Ints]:
        s, s_next, terminal = table.state[rows], table.next[rows], self.chain.mdp.terminal
        if self.tabular:
            first = np.arange(self.runs) * len(terminal)
            s, s_next = (np.where(terminal[x], -1, first + x) for x in (s, s_next))
        return s, table.reward[rows], s_next

    def _clock(self) -> Iterator[float]:
        """α_0, α_1, …, with θ_t or the average before it recorded in between."""
        schedule, total = self.schedule, np.zeros(self.theta.shape)
        stops = set(schedule.stops.tolist())
        self._record(0, self.theta)
        for t, alpha in enumerate(progress(schedule.alphas, schedule.unit), start=1):
            if self.average:
                total += self.theta
            yield alpha
            if t in stops:
                self._record(t, total / t if self.average else self.theta)
