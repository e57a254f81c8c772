"""Exploratory factor analysis: how many factors there are, and their loadings."""

import numpy as np
from scipy.stats import wishart
from sklearn.decomposition import FactorAnalysis

from hiddencause.learners.factors import FEWEST_CHILDREN, Factors
from hiddencause.learners.moments import Moments

_NOISE_TABLES = 40


def varimax_factors(moments: Moments, seed: int) -> Factors:
    """Maximum likelihood on standardised moments, with as many factors as stand out from noise."""
    count = _parallel_analysis(moments, seed)
    if not count:
        return Factors(np.empty((0, moments.size)), np.ones(moments.size), np.eye(0))
    # These 2m rows have the table's mean and covariance, which is all that the fit reads.
    compact = np.vstack([moments.root, -moments.root]) * np.sqrt(len(moments.root))
    model = FactorAnalysis(count, svd_method="lapack").fit(compact)
    # The fit may leave a factor without any loading, which no rotation can use.
    loadings = model.components_[np.abs(model.components_).max(axis=1) > 1e-8]
    return Factors(loadings, model.noise_variance_, np.eye(len(loadings))).varimax()


def _parallel_analysis(moments: Moments, seed: int) -> int:
    """Horn's count: the leading eigenvalues above the 95th percentile of those of noise."""
    if moments.size < FEWEST_CHILDREN:
        return 0
    scatters, by_chance = wishart(moments.rows - 1, np.eye(moments.size), seed=seed), []
    for _ in range(_NOISE_TABLES):
        scatter = scatters.rvs()
        deviations = np.sqrt(scatter.diagonal())
        by_chance.append(np.linalg.eigvalsh(scatter / deviations / deviations[:, None]))
    above = np.linalg.eigvalsh(moments.covariance) > np.quantile(by_chance, 0.95, axis=0)
    return int(np.cumprod(above[::-1]).sum())
