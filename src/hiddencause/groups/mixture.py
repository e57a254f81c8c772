"""A mixture of normal components that shift the means and share one covariance, fitted by EM."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

#: EM stops when a step gains fewer nats than this.
_TOLERANCE = 0.3
#: Keeps the shared covariance invertible if the components leave a direction no noise.
_RIDGE = 1e-6


@dataclass(frozen=True)
class Mixture:
    #: [row, component]: the posterior probabilities.
    memberships: np.ndarray
    #: Their logarithms but for a constant in each row; linear in the row.
    logits: np.ndarray
    #: The rows, without what the covariates do to them within a component.
    points: np.ndarray
    means: np.ndarray
    covariance: np.ndarray
    #: Log likelihood above that of one normal distribution.
    gain: float

    @property
    def size(self) -> int:
        return len(self.means)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.memberships.argmax(axis=1)

    @cached_property
    def whitener(self) -> np.ndarray:
        """To coordinates in which each component is a unit sphere."""
        return np.linalg.inv(np.linalg.cholesky(self.covariance)).T

    @cached_property
    def residuals(self) -> np.ndarray:
        """Each row's place within its component, in those coordinates."""
        return (self.points - self.means[self.labels]) @ self.whitener


def fit_mixture(
    scores: np.ndarray, covariates: np.ndarray, memberships: np.ndarray, steps: int
) -> Mixture:
    """`covariates` are orthonormal and span the constant; `scores` are white and free of them."""
    rows, size = scores.shape
    gain, shares = -np.inf, np.ascontiguousarray(memberships.T, float)
    for _ in range(steps):
        counts = shares.sum(axis=1) + 1e-9
        sums, overlap = shares @ scores, shares @ covariates
        means = np.linalg.solve(np.diag(counts + _RIDGE) - overlap @ overlap.T, sums)
        covariance = (1 + _RIDGE) * np.eye(size) - sums.T @ means / rows
        shifts = overlap.T @ means
        precision = np.linalg.inv(covariance)
        slopes = means @ precision
        logits = slopes @ scores.T + (slopes @ shifts.T) @ covariates.T
        logits += (np.log(counts / rows) - (slopes * means).sum(axis=1) / 2)[:, None]
        peaks = logits.max(axis=0)
        shares = np.exp(np.maximum(logits - peaks, -50))
        totals = shares.sum(axis=0)
        shares /= totals
        spread = rows * (precision.trace() - size) + ((shifts @ precision) * shifts).sum()
        volume = rows * np.linalg.slogdet(covariance)[1]
        earlier, gain = gain, (peaks + np.log(totals)).sum() - (spread + volume) / 2
        if gain - earlier < _TOLERANCE:
            break
    return Mixture(shares.T, logits.T, scores + covariates @ shifts, means, covariance, gain)
