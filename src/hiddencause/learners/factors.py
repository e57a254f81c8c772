"""Common factors, their rotations, and their values in each row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hiddencause.network import Confounder

#: The least standardised loading that is by custom worth listing.
SALIENT = 0.3
#: A factor with fewer salient loadings is not identified, and is by custom not kept.
FEWEST_CHILDREN = 3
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
        children[children.sum(axis=1) < FEWEST_CHILDREN] = False
        return children

    def confounders(
        self, children: np.ndarray, names: list[str], deviations: np.ndarray
    ) -> tuple[Confounder, ...]:
        """The factors that have children, with loadings in the table's units."""
        in_units = (self.loadings * children * deviations)[children.any(axis=1)]
        by_child = [{names[at]: float(row[at]) for at in np.flatnonzero(row)} for row in in_units]
        return tuple(Confounder(tuple(loadings), loadings) for loadings in by_child)

    def varimax(self, tolerance: float = 1e-6) -> Self:
        """The orthogonal rotation that spreads each factor's squared loadings most."""
        rotation, spread = np.eye(len(self.loadings)), 0.0
        for _ in range(_MAX_ROTATIONS):
            rotated = rotation @ self.loadings
            slopes = rotated * (rotated**2 - (rotated**2).mean(axis=1, keepdims=True))
            left, sizes, right = np.linalg.svd(slopes @ self.loadings.T)
            rotation = left @ right
            if sizes.sum() <= spread * (1 + tolerance):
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
