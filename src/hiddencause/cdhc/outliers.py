"""Moments without the few wild rows that can pass for a common cause."""

import numpy as np

from hiddencause.cdhc.design import Design
from hiddencause.learners.moments import Moments

#: Standard deviations beyond which a row is wild; normal rows go there once in 300,000.
_WILD = 4.5
#: Wild rows mask each other, so they are found in a few passes.
_PASSES = 4


def without_wild_rows(design: Design, regressors: np.ndarray, nodes: int) -> tuple[Moments, bool]:
    """Moments of `regressors` without the rows in which the first `nodes` of them lie far out.

    Also whether there were such rows.
    """
    moments = everyone = Moments(design.moments.root[:, regressors], design.moments.rows)
    values = design.values[design.sample][:, design.columns[regressors]]
    rows, tame = len(values), values
    # The chi-squared quantile of the Mahalanobis distance, after Wilson and Hilferty.
    spread = 2 / (9 * nodes)
    limit = nodes * (1 - spread + _WILD * np.sqrt(spread)) ** 3
    for _ in range(_PASSES if rows >= 5 * nodes else 0):
        whitener = np.linalg.inv(np.linalg.qr(moments.root[:, :nodes], mode="r"))
        shocks = (tame[:, :nodes] - tame[:, :nodes].mean(axis=0)) @ whitener
        kept = tame[np.einsum("ij,ij->i", shocks, shocks) < limit]
        if not rows // 2 < len(kept) < len(tame) - rows // 10_000:
            break
        trimmed = Moments(Moments.of(kept).root, min(everyone.rows, rows) * len(kept) // rows)
        # The rare value of a yes-or-no column is no outlier.
        if (trimmed.deviations < 0.01 * everyone.deviations).any():
            break
        tame, moments = kept, trimmed
    return moments, len(tame) < rows
