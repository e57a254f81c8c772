"""From a score-based DAG to a PAG: the second half of GFCI (Ogarrio, Spirtes and Ramsey 2016).

The steps are those of Tetrad 7.6.3, whose BOSS-FCI differs only in where the DAG comes from.
"""

from itertools import combinations
from math import comb
from statistics import NormalDist

import numpy as np

from hiddencause.learners.least_squares import (
    gather,
    inner,
    project_out,
    unit_columns,
    variance_given,
)
from hiddencause.learners.moments import Moments
from hiddencause.numerics.compiled import kernel
from hiddencause.rivals.fci_rules import complete
from hiddencause.rivals.marks import CIRCLE, HEAD

#: Sets of one size are skipped if there are more. All are tried up to 19 neighbours.
MAX_SETS = 100_000


def pag_from_dag(moments: Moments, dag: np.ndarray, alpha: float) -> np.ndarray:
    """Remove the edges in triangles that Fisher's z test can explain, then orient; see `marks`."""
    columns, critical = unit_columns(moments), NormalDist().inv_cdf(1 - alpha / 2)
    scored = dag | dag.T
    skeleton = scored.copy()
    found: dict[tuple[int, int], set[int] | None] = {}

    def separator(a: int, b: int) -> set[int] | None:
        pair = (min(a, b), max(a, b))
        if pair not in found:
            found[pair] = _separating_set(columns, moments.rows, critical, skeleton, *pair)
        return found[pair]

    for joined in scored:
        for a, b in combinations(np.flatnonzero(joined).tolist(), 2):
            if skeleton[a, b] and separator(a, b) is not None:
                skeleton[a, b] = skeleton[b, a] = False

    marks = np.where(skeleton, CIRCLE, 0)
    for middle, joined in enumerate(skeleton):
        for a, b in combinations(np.flatnonzero(joined).tolist(), 2):
            if scored[a, b]:
                separating = found[a, b]
                collides = separating is not None and middle not in separating
            else:
                collides = dag[a, middle] and dag[b, middle]
            if collides:
                marks[middle, [a, b]] = HEAD
    return complete(marks, separator)


def _separating_set(
    columns: np.ndarray, rows: int, critical: float, skeleton: np.ndarray, a: int, b: int
) -> set[int] | None:
    """The first smallest set of a's neighbours, or of b's, given which the two test independent."""
    sides = [np.flatnonzero(skeleton[end]) for end in (a, b)]
    sides = [side[(side != a) & (side != b)] for side in sides]
    for size in range(min(max(map(len, sides)), rows - 4) + 1):
        # Independence is accepted if b explains less than this share of a's variance.
        share = np.tanh(critical / np.sqrt(rows - 3 - size)) ** 2
        for side in sides:
            if 0 < comb(len(side), size) <= MAX_SETS:
                chosen = np.arange(size)
                if _find_subset(gather(columns, np.append(side, a), b), chosen, share):
                    return set(side[chosen].tolist())
    return None


@kernel
def _find_subset(vectors: np.ndarray, chosen: np.ndarray, share: float) -> bool:
    """Step `chosen` through the subsets of rows until one separates the last two rows."""
    size, (count, length) = len(chosen), vectors.shape
    # residuals[k] is given chosen[:k], so a new subset redoes only the levels that changed.
    residuals = np.empty((size + 1, count, length))
    changed = 0
    while True:
        for level in range(changed, size):
            source, given = residuals[level] if level else vectors, residuals[level + 1]
            pivot = chosen[level]
            pivot_variance = inner(source, pivot, pivot)
            for row in range(pivot, count):
                if level < size - 1 or row == pivot or row >= count - 2:
                    for axis in range(length):
                        given[row, axis] = source[row, axis]
                    if row > pivot:
                        project_out(given, pivot, row, pivot_variance)
        given = residuals[size] if size else vectors
        left = variance_given(given, count - 2, count - 1)
        if left > (1 - share) * inner(given, count - 2, count - 2):
            return True
        changed = size - 1
        while changed >= 0 and chosen[changed] == count - 2 - size + changed:
            changed -= 1
        if changed < 0:
            return False
        chosen[changed] += 1
        for level in range(changed + 1, size):
            chosen[level] = chosen[level - 1] + 1
