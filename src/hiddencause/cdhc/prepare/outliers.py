"""The few wild rows and cells that can pass for edges, curves or a common cause."""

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


def tamed_cells(values: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, int]:
    """`values` with each wild cell set to what the rest of its row predicts, and their number.

    A slip in one cell reaches none of the column's effects, so the column's true value would pass
    for a hidden cause. The rows of `sample` say what is usual.
    """
    seen, count = values[sample], 0
    if len(seen) < 5 * seen.shape[1] or not np.ptp(seen, axis=0).all():
        return values, count
    for _ in range(_PASSES):
        moments = Moments.of(values[sample])
        whitener = np.linalg.inv(moments.root + 1e-12 * np.diag(moments.deviations))
        precision = whitener @ whitener.T
        pulls = (values - values[sample].mean(axis=0)) @ precision
        surprises = np.abs(pulls) / np.sqrt(precision.diagonal())
        rows = np.flatnonzero(surprises.max(axis=1) > _WILD_CELL)
        if not len(rows):
            break
        columns, values = surprises[rows].argmax(axis=1), values if count else values.copy()
        values[rows, columns] -= pulls[rows, columns] / precision[columns, columns]
        count += len(rows)
    return values, count
