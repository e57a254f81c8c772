"""The few wild rows that can pass for edges, curves or a common cause."""

import numpy as np

from hiddencause.learners.moments import Moments

#: Standard deviations beyond which a row is wild; normal rows go there once in 300,000.
_WILD = 4.5
#: Wild rows mask each other, so they are found in a few passes.
_PASSES = 4


def tame_rows(values: np.ndarray, leniency: float, most_lost: float) -> np.ndarray:
    """A mask of the rows whose squared Mahalanobis distance is below `leniency` times the limit.

    At most the share `most_lost` of the rows is wild, and a handful in 20,000 do not count.
    """
    rows, m = values.shape
    # The chi-squared quantile, after Wilson and Hilferty.
    spread = 2 / (9 * m)
    limit = leniency * m * (1 - spread + _WILD * np.sqrt(spread)) ** 3
    tame, kept = np.ones(rows, bool), values
    for _ in range(_PASSES if rows >= 5 * m and np.ptp(values, axis=0).all() else 0):
        moments = Moments.of(kept)
        # The ridge lets through columns that are exactly related in the rows kept so far.
        root = moments.root + 1e-12 * np.diag(moments.deviations)
        shocks = (values - kept.mean(axis=0)) @ np.linalg.inv(root)
        within = tame & (np.einsum("ij,ij->i", shocks, shocks) < limit)
        if not (1 - most_lost) * rows <= within.sum() < tame.sum() - rows // 10_000:
            break
        kept = values[within]
        # The rare value of a yes-or-no column is no outlier.
        if not np.ptp(kept, axis=0).all():
            break
        tame = within
    return tame
