"""Put skewed columns on the scale on which their relations are straightest.

Exponentiating a linear network makes its relations curved and its noise multiplicative, and a
linear score then explains the misfit by a confounder.
"""

import numpy as np
import pandas as pd

#: Jarque-Bera statistic beyond which a column is not taken as normal (chance is below 1e-3).
_NOT_NORMAL = 20.0
#: Nats by which normal scores are favoured for each such column, as they also tame outliers.
_FAVOUR = 2.0


def columns_to_rank(scores: np.ndarray) -> np.ndarray:
    """A mask of the standardised columns to replace by normal scores; NaN is a missing value.

    The choice is the one under which the columns tell most about each other, linearly. A linear
    network with skewed noise is therefore left as it is.
    """
    rows, raw = len(scores), np.nan_to_num(scores)
    squares, present = raw * raw, np.isfinite(scores).sum(axis=0)
    skewness = np.einsum("ij,ij->j", squares, raw) / present
    excess = np.einsum("ij,ij->j", squares, squares) / present - 3
    odd = present * (skewness**2 / 6 + excess**2 / 24) > _NOT_NORMAL
    odd[odd] = [len(pd.unique(column[np.isfinite(column)])) > 2 for column in scores.T[odd]]
    if not odd.any():
        return odd

    m, both = len(odd), np.hstack([raw, raw])
    both[:, m:][:, odd] = np.nan_to_num(normal_scores(scores[:, odd]))
    correlation = np.corrcoef(both, rowvar=False)
    ridge = np.eye(m) * (1e-12 if rows > 2 * m else 0.5)

    def length(ranked: np.ndarray) -> float:
        chosen = np.arange(m) + m * ranked
        _, log_det = np.linalg.slogdet(correlation[np.ix_(chosen, chosen)] + ridge)
        return rows / 2 * log_det - _FAVOUR * ranked.sum()

    def each_given_the_rest(ranked: np.ndarray) -> np.ndarray:
        chosen = np.arange(m) + m * ranked
        precision = np.linalg.inv(correlation[np.ix_(chosen, chosen)] + ridge)
        left = []
        for version in (correlation[chosen, :m], correlation[chosen, m:]):
            weights = precision @ version
            explained = (version * weights).sum(axis=0) - np.diag(weights) ** 2 / np.diag(precision)
            left.append(np.maximum(1 + ridge[0, 0] - explained, ridge[0, 0]))
        return odd & (rows / 2 * np.log(left[1] / left[0]) < _FAVOUR)

    starts = [np.zeros(m, bool), odd]
    return min(starts + [each_given_the_rest(start) for start in starts], key=length)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The mean of a standard normal variable over each value's ranks in its column."""
    from scipy.special import ndtri

    scores = np.full(values.shape, np.nan, order="F")
    for column, scored in zip(values.T, scores.T, strict=True):
        present = ~np.isnan(column)
        _, levels, counts = np.unique(column[present], return_inverse=True, return_counts=True)
        shares = np.r_[0, counts.cumsum()] / counts.sum()
        densities = np.exp(-(ndtri(shares) ** 2) / 2) / np.sqrt(2 * np.pi)
        scored[present] = (-np.diff(densities) / np.diff(shares))[levels]
    return scores


def ranked_in_units(column: np.ndarray) -> np.ndarray:
    """Normal scores times the column's average slope on them, so that weights keep their units."""
    scores = normal_scores(column[:, None])[:, 0]
    return scores * np.nansum(scores * (column - np.nanmean(column))) / np.nansum(scores**2)
