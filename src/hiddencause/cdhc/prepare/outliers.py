"""The few wild rows and cells that can pass for edges, curves or a common cause."""

from collections import defaultdict

import numpy as np

from hiddencause.learners.moments import Moments

#: Standard deviations beyond which a row is wild; normal rows go there once in 300,000.
_WILD = 4.5
#: The same for a cell, given its row; there are many more cells than rows.
_WILD_CELL = 5.5
#: A row's squared distance may be this many times that limit, and at most this share is wild.
_LENIENCY, _MOST_LOST = 2, 0.1
#: Wild rows mask each other, so they are found in a few passes.
_PASSES = 4
_BLOCK_ROWS = 4096


def tame_rows(values: np.ndarray) -> np.ndarray:
    """A mask of the rows whose squared Mahalanobis distance is not far beyond chance.

    A handful of wild rows in 20,000 do not count.
    """
    rows, m = values.shape
    # The chi-squared quantile, after Wilson and Hilferty.
    spread = 2 / (9 * m)
    limit = _LENIENCY * m * (1 - spread + _WILD * np.sqrt(spread)) ** 3
    tame, kept = np.ones(rows, bool), values
    for _ in range(_PASSES if rows >= 5 * m and np.ptp(values, axis=0).all() else 0):
        moments = Moments.of(kept)
        # The ridge lets through columns that are exactly related in the rows kept so far.
        root = moments.root + 1e-12 * np.diag(moments.deviations)
        shocks = (values - kept.mean(axis=0)) @ np.linalg.inv(root)
        within = tame & (np.einsum("ij,ij->i", shocks, shocks) < limit)
        if not (1 - _MOST_LOST) * rows <= within.sum() < tame.sum() - rows // 10_000:
            break
        kept = values[within]
        # The rare value of a yes-or-no column is no outlier.
        if not np.ptp(kept, axis=0).all():
            break
        tame = within
    return tame


def cell_corrections(values: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with a wild cell, and what to add to each so that it holds what the rest predicts.

    A slip in one cell reaches none of the column's effects, so the column's true value would pass
    for a hidden cause. The rows of `sample`, which ascend, say what is usual.
    """
    seen, m = values[sample], values.shape[1]
    corrections: defaultdict[int, np.ndarray] = defaultdict(lambda: np.zeros(m))
    suspects = np.arange(len(values))
    for _ in range(_PASSES if len(seen) >= 5 * m and np.ptp(seen, axis=0).all() else 0):
        moments, means, wild = Moments.of(seen), seen.mean(axis=0), []
        whitener = np.linalg.inv(moments.root + 1e-12 * np.diag(moments.deviations))
        precision = whitener @ whitener.T
        scales = np.sqrt(precision.diagonal())
        for rows in np.array_split(suspects, 1 + len(suspects) // _BLOCK_ROWS):
            block = values[rows] - means
            for at in np.flatnonzero(np.isin(rows, list(corrections))):
                block[at] += corrections[rows[at]]
            surprises = block @ (precision / scales)
            for at in np.flatnonzero(np.abs(surprises).max(axis=1) > _WILD_CELL):
                column = np.abs(surprises[at]).argmax()
                corrections[rows[at]][column] -= surprises[at, column] / scales[column]
                wild.append(rows[at])
        if not wild:
            break
        inside = np.intersect1d(wild, sample)
        for row in inside:
            seen[sample.searchsorted(row)] = values[row] + corrections[row]
        # While the sample stays as it is, so does the verdict on every other row.
        suspects = np.arange(len(values)) if len(inside) else np.array(wild)
    return np.array(list(corrections), int), np.reshape(list(corrections.values()), (-1, m))
