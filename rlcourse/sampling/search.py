"""Drawing by binary search in a cumulative law. Unlike alias tables it needs next to no preparation, and a step
takes three calls, which suits a few long runs (TD) and policies that keep changing (ascent).

Uniform numbers are rounded to whole numbers below 2^36, so that the draws are the same on every processor.
"""

import numpy as np

from rlcourse._validate import Bools, Floats, Ints

_UNIT = np.int64(2**36)


class Walker:
    """Follows rows (state, probability, the state after), which are sorted by state and leave none out.

    State s owns the keys from s·2^36 up to (s + 1)·2^36, and each of its rows a stretch of them.
    """

    def __init__(self, state: Ints, probability: Floats, after: Ints) -> None:
        total = np.cumsum(probability)
        ends = total[np.cumsum(np.bincount(state)) - 1]
        begins = np.append(0, ends[:-1])
        share = (total - begins[state]) / (ends - begins)[state]
        self.edges = state * _UNIT + np.rint(share * _UNIT).astype(np.int64)
        self.keys_after = after * _UNIT

    def walk(self, states: Ints, uniform: Floats, ending: Bools | None = None) -> Ints:
        """(steps, n): the rows taken from n ``states``. It may stop early once all take an ``ending`` row."""
        rows, keys = np.empty(uniform.shape, np.intp), states * _UNIT
        for t, offsets in enumerate((uniform * _UNIT).astype(np.int64)):
            rows[t] = taken = self.edges.searchsorted(keys + offsets, "right")
            keys = self.keys_after[taken]
            if ending is not None and t % 8 == 7 and ending[taken].all():
                return rows[: t + 1]
        return rows
