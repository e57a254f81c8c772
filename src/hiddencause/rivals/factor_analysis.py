"""Exploratory factor analysis: how many factors, their loadings, and their values in each row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.stats import wishart
from sklearn.decomposition import FactorAnalysis

from hiddencause.learners.moments import Moments
from hiddencause.network import Confounder

_NOISE_TABLES = 40
#: A factor with fewer salient loadings is not identified, and is by custom not kept.
_FEWEST_CHILDREN = 3
#: Hendrickson and White's (1964) choice, and the default in R and SPSS.
_PROMAX_POWER = 4
_MAX_ROTATIONS = 100


@dataclass(frozen=True)
class Factors:
    """A model of standardised columns, in which each factor has variance 1."""

    #: Indexed [factor, column].
    loadings: np.ndarray
    noise: np.ndarray
    correlations: np.ndarray

    @property
    def posterior_covariance(self) -> np.ndarray:
        """Of the factors, given a row."""
        information = (self.loadings / self.noise) @ self.loadings.T
        return np.linalg.inv(np.linalg.inv(self.correlations) + information)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Thurstone's regression scores, which are the factors' posterior means."""
        return rows @ (self.loadings / self.noise).T @ self.posterior_covariance

    def salient(self, least: float) -> np.ndarray:
        """Which columns are each factor's children."""
        children = np.abs(self.loadings) >= least
        children[children.sum(axis=1) < _FEWEST_CHILDREN] = False
        return children

    def confounders(
        self, children: np.ndarray, names: list[str], deviations: np.ndarray
    ) -> tuple[Confounder, ...]:
        """The factors that have children, with loadings in the table's units."""
        in_units = (self.loadings * children * deviations)[children.any(axis=1)]
        by_child = [{names[at]: float(row[at]) for at in np.flatnonzero(row)} for row in in_units]
        return tuple(Confounder(tuple(loadings), loadings) for loadings in by_child)

    def varimax(self) -> Self:
        """The orthogonal rotation that spreads each factor's squared loadings most."""
        rotation, spread = np.eye(len(self.loadings)), 0.0
        for _ in range(_MAX_ROTATIONS):
            rotated = rotation @ self.loadings
            slopes = rotated * (rotated**2 - (rotated**2).mean(axis=1, keepdims=True))
            left, sizes, right = np.linalg.svd(slopes @ self.loadings.T)
            rotation = left @ right
            if sizes.sum() <= spread * (1 + 1e-6):
                break
            spread = sizes.sum()
        return self.rotated(rotation)

    def promax(self) -> Self:
        """From varimax factors, the oblique ones whose loadings are nearest a power of theirs."""
        if len(self.loadings) < 2:
            return self
        target = np.sign(self.loadings) * np.abs(self.loadings) ** _PROMAX_POWER
        rotation = np.linalg.lstsq(self.loadings.T, target.T)[0].T
        rotation *= np.linalg.norm(np.linalg.inv(rotation), axis=0)[:, None]
        return self.rotated(rotation)

    def rotated(self, rotation: np.ndarray) -> Self:
        """The same model in other factors, signed so that their largest loadings are positive."""
        loadings = rotation @ self.loadings
        signs = np.sign(np.take_along_axis(loadings, np.abs(loadings).argmax(axis=1)[:, None], 1))
        inverse = np.linalg.inv(signs * rotation)
        correlations = inverse.T @ self.correlations @ inverse
        return replace(self, loadings=signs * loadings, correlations=correlations)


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
    if moments.size < _FEWEST_CHILDREN:
        return 0
    scatters, by_chance = wishart(moments.rows - 1, np.eye(moments.size), seed=seed), []
    for _ in range(_NOISE_TABLES):
        scatter = scatters.rvs()
        deviations = np.sqrt(scatter.diagonal())
        by_chance.append(np.linalg.eigvalsh(scatter / deviations / deviations[:, None]))
    above = np.linalg.eigvalsh(moments.covariance) > np.quantile(by_chance, 0.95, axis=0)
    return int(np.cumprod(above[::-1]).sum())
