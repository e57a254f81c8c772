"""The gaps of each row, given its observed cells, under a Gaussian model.

In whitened coordinates a row is a vector of independent standard normal shocks, and each gap leaves
that vector free along one direction. Conditioning is then a projection. It is done through the
precision matrix, which is quick, unless the covariance is too near singular for that.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from hiddencause.numerics.compiled import reordered_kernel

BLOCK_NUMBERS = 4_000_000
#: Beyond this precision of a standardised column, products with the precision matrix lose digits.
_SHARPEST = 1e7


@dataclass(frozen=True)
class Gaussian:
    mean: np.ndarray
    #: Upper triangular, and rootᵀ·root is the covariance.
    root: np.ndarray

    @cached_property
    def whitener(self) -> np.ndarray:
        """The inverse of the root, which turns centred rows into shocks."""
        return lapack.dtrtri(self.root.T, lower=True)[0].T

    @cached_property
    def precision(self) -> np.ndarray:
        return self.whitener @ self.whitener.T

    @property
    def is_nearly_singular(self) -> bool:
        return bool(self.precision.diagonal().max() > _SHARPEST)


class Block(Protocol):
    """Some rows, given their observed cells. Each gap has a direction, orthonormal in its row."""

    rows: slice
    gaps: int

    @property
    def shocks(self) -> np.ndarray:
        """The expected shocks of each row."""

    def expected_scatter(self) -> np.ndarray: ...

    def moved(self, amounts: np.ndarray) -> np.ndarray:
        """The shocks after a step along each direction."""

    def along_directions(self, vectors: np.ndarray) -> np.ndarray:
        """From a vector for each row, its component along each direction of that row."""


def condition(scores: np.ndarray, model: Gaussian) -> Iterator[Block]:
    return _projected(scores, model) if model.is_nearly_singular else regressed(scores, model)


def _slices(rows: int, numbers: float) -> list[slice]:
    step = int(np.ceil(rows / (numbers // BLOCK_NUMBERS + 1)))
    return [slice(start, start + step) for start in range(0, rows, step)]


def regressed(scores: np.ndarray, model: Gaussian) -> Iterator["Regressed"]:
    pairs = (np.isnan(scores).sum(axis=1) ** 2).sum()
    for rows in _slices(len(scores), (scores.size + pairs) / 4):
        yield Regressed(rows, scores[rows] - model.mean, model)


class Regressed:
    """A row's directions are rows of the whitener, mixed by a small triangular matrix."""

    def __init__(self, rows: slice, centred: np.ndarray, model: Gaussian) -> None:
        size = centred.shape[1]
        self.rows, self._model = rows, model
        self._cells = owners, columns = np.divmod(np.flatnonzero(np.isnan(centred)), size)
        self.gaps = len(owners)
        starts = np.searchsorted(owners, np.arange(len(centred) + 1))
        ends = np.concatenate([[0], np.cumsum(np.arange(self.gaps) - starts[owners] + 1)])
        entries, partners = np.empty(ends[-1]), np.empty(ends[-1], np.int64)
        #: The covariances of the gaps, summed over the rows.
        self.doubt = np.zeros((size, size))
        work = np.empty((2, *[np.diff(starts).max()] * 2))
        _invert_roots(model.precision, columns, starts, work, entries, partners, self.doubt)
        self.doubt += np.tril(self.doubt, -1).T
        self._mixing = csr_array((entries, partners, ends), shape=(self.gaps, self.gaps))
        centred[self._cells] = 0
        pulls = (centred @ model.precision)[self._cells]
        centred[self._cells] = -(self._mixing.T @ (self._mixing @ pulls))
        #: The centred rows, with the expected value in each gap.
        self.expected = centred

    @cached_property
    def shocks(self) -> np.ndarray:
        return self.expected @ self._model.whitener

    def expected_scatter(self) -> np.ndarray:
        whitener = self._model.whitener
        return self.shocks.T @ self.shocks + whitener.T @ self.doubt @ whitener

    def moved(self, amounts: np.ndarray) -> np.ndarray:
        steps = csr_array((self._mixing.T @ amounts, self._cells), shape=self.expected.shape)
        return self.shocks + steps @ self._model.whitener

    def along_directions(self, vectors: np.ndarray) -> np.ndarray:
        return self._mixing @ (vectors @ self._model.whitener.T)[self._cells]


@reordered_kernel
def _invert_roots(
    precision: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    work: np.ndarray,
    entries: np.ndarray,
    partners: np.ndarray,
    doubt: np.ndarray,
) -> None:
    """For each row, invert the Cholesky factor of its gaps' precision; sum their covariance."""
    root, transposed = work[0], work[1]
    written = 0
    for row in range(len(starts) - 1):
        first, count = starts[row], starts[row + 1] - starts[row]
        for i in range(count):
            for j in range(i + 1):
                rest = precision[columns[first + i], columns[first + j]]
                for k in range(j):
                    rest -= root[i, k] * root[j, k]
                root[i, j] = np.sqrt(rest) if i == j else rest / root[j, j]
            for j in range(i + 1):
                rest = 1.0 if i == j else 0.0
                for k in range(j, i):
                    rest -= root[i, k] * transposed[j, k]
                transposed[j, i] = entries[written] = rest / root[i, i]
                partners[written] = first + j
                written += 1
        for i in range(count):
            for j in range(i + 1):
                total = 0.0
                for k in range(i, count):
                    total += transposed[i, k] * transposed[j, k]
                doubt[columns[first + i], columns[first + j]] += total


def _projected(scores: np.ndarray, model: Gaussian) -> Iterator[Block]:
    for rows in _slices(len(scores), scores.size + np.isnan(scores).sum() * scores.shape[1]):
        yield _Projected(rows, scores[rows] - model.mean, model)


class _Projected:
    """The directions are written out, which keeps their digits and costs a row for each gap."""

    def __init__(self, rows: slice, centred: np.ndarray, model: Gaussian) -> None:
        self._owners, columns = np.divmod(np.flatnonzero(np.isnan(centred)), centred.shape[1])
        centred[self._owners, columns] = 0
        self.rows, self.gaps = rows, len(columns)
        self.shocks, self._directions = centred @ model.whitener, model.whitener[columns]
        _project(self.shocks, self._directions, self._owners)

    def expected_scatter(self) -> np.ndarray:
        return self.shocks.T @ self.shocks + self._directions.T @ self._directions

    def moved(self, amounts: np.ndarray) -> np.ndarray:
        places, shape = (self._owners, np.arange(self.gaps)), (len(self.shocks), self.gaps)
        return self.shocks + csr_array((amounts, places), shape=shape) @ self._directions

    def along_directions(self, vectors: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", vectors[self._owners], self._directions)


@reordered_kernel
def _project(shocks: np.ndarray, directions: np.ndarray, owners: np.ndarray) -> None:
    """Make each row's directions orthonormal, and take them out of its shocks."""
    first = 0
    for gap in range(len(owners)):
        if owners[gap] != owners[first]:
            first = gap
        # Nearly parallel directions need a second pass of Gram-Schmidt.
        for _ in range(2):
            for earlier in range(first, gap):
                _remove(directions, gap, directions, earlier)
        length = np.sqrt(_dot(directions, gap, directions, gap))
        for at in range(directions.shape[1]):
            directions[gap, at] /= length
        _remove(shocks, owners[gap], directions, gap)


@reordered_kernel
def _remove(vectors: np.ndarray, row: int, directions: np.ndarray, gap: int) -> None:
    overlap = _dot(vectors, row, directions, gap)
    for at in range(vectors.shape[1]):
        vectors[row, at] -= overlap * directions[gap, at]


@reordered_kernel
def _dot(vectors: np.ndarray, row: int, directions: np.ndarray, gap: int) -> float:
    total = 0.0
    for at in range(vectors.shape[1]):
        total += vectors[row, at] * directions[gap, at]
    return total
