"""What a practitioner would try first: factor analysis, then GES on what the factors leave."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import wishart
from sklearn.decomposition import FactorAnalysis

from hiddencause.learners.equivalence import cpdag
from hiddencause.learners.ges import ges
from hiddencause.learners.moments import Moments
from hiddencause.network import Confounder, Network
from hiddencause.rivals.inputs import check_between, checked_moments

_NOISE_TABLES = 40
#: A factor with fewer salient loadings is not identified, and is by custom not kept.
_FEWEST_CHILDREN = 3


def discover(table: pd.DataFrame, seed: int, salient: float = 0.4) -> Network:
    """`salient` is the least standardised loading that makes a column a factor's child."""
    check_between("salient", salient, 0, 1)
    original, names = checked_moments(table), list(table)
    moments, confounders = original.standardised(), []
    if count := _count_factors(moments, seed):
        loadings, noise = _fit_factors(moments, count)
        children = np.abs(loadings) >= salient
        children[children.sum(axis=1) < _FEWEST_CHILDREN] = False
        moments = _residual_moments(moments, loadings, noise, children)
        for row in (loadings * children)[children.any(axis=1)]:
            in_units = row * np.sign(row[np.abs(row).argmax()]) * original.deviations
            by_child = {names[child]: float(in_units[child]) for child in np.flatnonzero(row)}
            confounders.append(Confounder(tuple(by_child), by_child))
    network = Network.from_matrix(names, cpdag(ges(moments)))
    return replace(network, confounders=tuple(confounders))


def _count_factors(moments: Moments, seed: int) -> int:
    """Horn's parallel analysis: the leading eigenvalues above the 95th percentile of noise."""
    if moments.size < _FEWEST_CHILDREN:
        return 0
    scatters, by_chance = wishart(moments.rows - 1, np.eye(moments.size), seed=seed), []
    for _ in range(_NOISE_TABLES):
        scatter = scatters.rvs()
        deviations = np.sqrt(scatter.diagonal())
        by_chance.append(np.linalg.eigvalsh(scatter / deviations / deviations[:, None]))
    above = np.linalg.eigvalsh(moments.covariance) > np.quantile(by_chance, 0.95, axis=0)
    return int(np.cumprod(above[::-1]).sum())


def _fit_factors(moments: Moments, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Varimax loadings, a row for each factor, and the noise variances."""
    # These 2m rows have the table's mean and covariance, which is all that the fit reads.
    compact = np.vstack([moments.root, -moments.root]) * np.sqrt(len(moments.root))
    model = FactorAnalysis(count, rotation="varimax", svd_method="lapack").fit(compact)
    return model.components_, model.noise_variance_


def _residual_moments(
    moments: Moments, loadings: np.ndarray, noise: np.ndarray, children: np.ndarray
) -> Moments:
    """The expected moments of the columns less the factors' effects on their children.

    Subtracting estimated factor scores alone would correlate the children negatively, and GES
    would join them all; the scores' posterior variance makes up for that.
    """
    effects = loadings * children
    posterior = np.linalg.inv(np.eye(len(loadings)) + (loadings / noise) @ loadings.T)
    scores = moments.root @ (loadings / noise).T @ posterior
    stacked = np.vstack(
        [moments.root - scores @ effects, np.linalg.cholesky(posterior).T @ effects]
    )
    return Moments(np.asarray(np.linalg.qr(stacked, mode="r")), moments.rows)
