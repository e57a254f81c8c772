"""The E-step for rows that fill little of the table: only the states that occur are visited.

Rows that begin alike share a path down a tree. At each level one disturbance is summed out, so
the table halves and soon fits the processor's cache. A variable that is 0 costs nothing: its
disturbance is off, and that half of the table is there already.
"""

import numpy as np
from numba import uint64

from hiddencause.noisy_or.patterns import Patterns, path_codes
from hiddencause.noisy_or.transforms import reverse_bits
from hiddencause.numerics.compiled import reordered_kernel

#: Visiting a node takes about as long as this many entries of a table do.
_NODE_COST = 20


class RowTree:
    def __init__(self, patterns: list[Patterns]) -> None:
        size = len(patterns[0].randomised)
        bits = 1 << np.arange(size)
        states = np.concatenate([each.states for each in patterns])
        is_set, codes = path_codes(patterns)
        codes, first, self._leaf = np.unique(codes, return_index=True, return_inverse=True)
        shared = size - (np.frexp(codes[1:] ^ codes[:-1])[1] + 1) // 2
        self._leaves = states[first], is_set[first], np.concatenate([[0], shared, [0]])
        sizes = np.concatenate([each.sizes for each in patterns])
        self._row = np.repeat(np.arange(len(sizes)), sizes)
        self._counts = np.concatenate([each.counts for each in patterns])
        self._work = np.empty((3, 2 << size))
        nodes = np.cumsum(np.bincount(self._leaves[2][:-1], minlength=size))
        passes = 1 if len(self._row) == len(sizes) else 2
        #: In entries of a table.
        self.cost = passes * float(nodes @ (_NODE_COST + bits[::-1] / 2))

    def expect(
        self, silence: np.ndarray, disturbances: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """The log-likelihood and its gradient, and H and T laid out like `silence`."""
        tables, gradients, (hits, trials) = (
            self._work[0],
            self._work[1],
            self._work[2].reshape(2, -1),
        )
        reverse_bits(disturbances, tables)

        def walk(counts: np.ndarray) -> np.ndarray:
            self._work[1:] = 0
            by_leaf = np.bincount(self._leaf, counts)
            return _walk(*self._leaves, by_leaf, silence, tables, gradients, hits, trials)

        counts = self._counts[self._row]
        chances = walk(counts)[self._leaf]
        totals = np.bincount(self._row, chances)
        if len(totals) < len(chances):
            # A row with gaps is shared among its completions, now that their chances are known.
            walk(counts * chances / totals[self._row])
        gradient = reverse_bits(gradients[: len(disturbances)], np.empty(len(disturbances)))
        return self._counts @ np.log(totals), gradient, hits, trials


@reordered_kernel
def _walk(
    states: np.ndarray,
    is_set: np.ndarray,
    shared: np.ndarray,
    counts: np.ndarray,
    silence: np.ndarray,
    tables: np.ndarray,
    gradients: np.ndarray,
    hits: np.ndarray,
    trials: np.ndarray,
) -> np.ndarray:
    """Each leaf's chance. `shared[leaf]` is how many levels it has in common with the one before.

    Level t has a place of its own in `tables` and `gradients`; `at[t]` is the place that it uses.
    """
    entries = len(silence)
    size = int(np.log2(entries) + 0.5)
    at, scale, below = np.zeros(size + 1, dtype=np.uint64), np.ones(size + 1), np.zeros(size + 1)
    chances = np.empty(len(states))
    for leaf in range(len(states)):
        state, flags = states[leaf], is_set[leaf]
        for level in range(shared[leaf], size):
            bit, half, low = 1 << level, uint64(entries >> (level + 1)), at[level]
            q, below[level + 1] = silence[bit + (state & (bit - 1))], 0.0
            if not (state | flags) & bit:
                at[level + 1], scale[level + 1] = low, scale[level] * q
                continue
            out, fires = uint64(2 * entries) - half - half, 1.0 if flags & bit else 1 - q
            at[level + 1], scale[level + 1] = out, scale[level] * (0.5 if flags & bit else 1.0)
            for entry in range(half):
                tables[out + entry] = fires * tables[low + entry] + tables[low + half + entry]

        mass = tables[at[size]] + 1e-200
        chances[leaf], below[size] = mass * scale[size] + 1e-200, counts[leaf]
        gradients[at[size]] += counts[leaf] / mass

        for level in range(size - 1, shared[leaf + 1] - 1, -1):
            bit, half, low = 1 << level, uint64(entries >> (level + 1)), at[level]
            place = bit + (state & (bit - 1))
            below[level] += below[level + 1]
            if not (state | flags) & bit:
                trials[place] += below[level + 1]
                continue
            out, fires, if_on = at[level + 1], 1.0 if flags & bit else 1 - silence[place], 0.0
            for entry in range(half):
                slope = gradients[out + entry]
                if_on += tables[low + entry] * slope
                gradients[low + entry] += fires * slope
                gradients[low + half + entry] += slope
                gradients[out + entry] = 0
            if not flags & bit:
                hits[place] += if_on
                trials[place] += fires * if_on
    return chances
