"""The sufficient statistics of a table under a linear Gaussian model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Moments:
    """A square root of the covariance, and the number of rows behind it.

    Residual deviations of 1e-8 survive in the root; the covariance rounds them away.
    """

    #: Shape (at most m, m), with rootᵀ·root = XᵀX/n for the centred table X.
    root: np.ndarray
    rows: int

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """Factor the centred table by QR, a block at a time so that it is never copied whole."""
        means = values.mean(axis=0)
        root = np.empty((0, values.shape[1]))
        for start in range(0, len(values), _BLOCK_ROWS):
            block = values[start : start + _BLOCK_ROWS] - means
            root = np.asarray(np.linalg.qr(np.vstack([root, block]), mode="r"))
        return cls(root / np.sqrt(len(values)), len(values))

    @property
    def size(self) -> int:
        return self.root.shape[1]

    @cached_property
    def covariance(self) -> np.ndarray:
        return self.root.T @ self.root

    @cached_property
    def deviations(self) -> np.ndarray:
        return np.linalg.norm(self.root, axis=0)

    def triangular(self) -> Self:
        """With the one root that is upper triangular and has no negative diagonal entry."""
        root = np.asarray(np.linalg.qr(self.root, mode="r"))
        return type(self)(root * np.where(np.diag(root) < 0, -1, 1)[:, None], self.rows)

    def standardised(self) -> Self:
        return type(self)(self.root / self.deviations, self.rows)


#: A base learner: from moments to a boolean DAG matrix indexed [cause, effect].
Learner = Callable[[Moments], np.ndarray]
