"""Missing values, by Gaussian EM (Dempster, Laird and Rubin 1977).

All of it happens in whitened coordinates, where a row is a vector of independent standard normal
shocks and each gap leaves that vector free along one direction. Conditioning is then a
projection, and stays accurate when the covariance is too near singular to invert.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hiddencause.errors import InputError
from hiddencause.numerics.compiled import reordered_kernel
from hiddencause.tables.column_order import column_order, standard_scores

#: Gaps times columns squared, which is the work of one iteration.
MAX_WORK = 2e11
_BLOCK_NUMBERS = 4_000_000
#: EM stops when a step is this share of the covariance's sampling error.
_TOLERANCE = 0.02
# Priors, as a number of imagined rows with independent columns. The first only prevents overflow.
_NO_PRIOR, _WEAK_PRIOR = 1e-22, 0.5


@dataclass(frozen=True)
class _Gaussian:
    mean: np.ndarray
    #: rootᵀ·root is the covariance.
    root: np.ndarray
    #: The inverse of the root, which turns centred rows into shocks.
    whitener: np.ndarray


@dataclass(frozen=True)
class _Block:
    """Some rows, given their observed cells."""

    rows: slice
    #: The expected shocks of each row.
    shocks: np.ndarray
    #: One for each gap, orthonormal within a row; the shocks are standard normal along them.
    directions: np.ndarray
    #: The row of each direction, ascending.
    owners: np.ndarray

    def expected_scatter(self) -> np.ndarray:
        return self.shocks.T @ self.shocks + self.directions.T @ self.directions


def complete(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Fill the NaN cells, and say how many complete rows the result is worth.

    The filled table keeps the observed cells and has, as nearly as the gaps allow, the mean and
    covariance that EM estimates. It does not depend on order, units or offsets.
    """
    missing = np.isnan(values)
    if not missing.any():
        return values, len(values)
    if int(missing.sum()) * values.shape[1] ** 2 > MAX_WORK:
        raise InputError(
            f"{missing.sum():,} missing values among {values.shape[1]:,} columns are too many to "
            "estimate. Keep fewer columns, starting with the most complete."
        )
    if not (np.nanmax(values, axis=0) > np.nanmin(values, axis=0)).all():
        raise InputError("A column with missing values needs at least two different values.")

    columns = column_order(values)
    scores = standard_scores(values[:, columns])
    # A column's own skewness would not do: that of normal scores is nil, but for rounding.
    sizes = sum(np.nan_to_num(column) ** 2 for column in scores.T)
    signs = np.where([np.nansum(column * sizes) < 0 for column in scores.T], -1, 1)
    scores *= signs
    random = np.random.default_rng(0)
    rows = np.argsort(np.nan_to_num(scores) @ random.standard_normal(len(columns)))
    scores = scores[rows]

    model = _estimate(scores)
    for block in _condition(scores, model):
        if len(block.owners):
            scores[block.rows] = _draw(block, random) @ model.root + model.mean

    filled = values.copy(order="K")
    for at, column in enumerate(columns):
        gaps, observed = missing[rows, column], values[~missing[:, column], column]
        filled[rows[gaps], column] = observed.mean() + observed.std() * signs[at] * scores[gaps, at]
    return filled, _effective_rows(missing)


def shared_rows(missing: np.ndarray) -> np.ndarray:
    """For each pair of columns, the number of rows that have both."""
    blocks = np.array_split(~missing, missing.size // _BLOCK_NUMBERS + 1)
    return np.sum([block.T.astype(float) @ block.astype(float) for block in blocks], axis=0)


def _effective_rows(missing: np.ndarray) -> int:
    """The rows that the gappiest column shares with another, as a harmonic mean."""
    variances = 1 / np.maximum(shared_rows(missing), 1)
    return max(2, int(1 / variances.mean(axis=0).max()))


def _estimate(scores: np.ndarray) -> _Gaussian:
    """Maximum likelihood, unless too few rows let it drift towards a singular covariance."""
    if len(scores) > 2 * scores.shape[1]:
        model, settled = _expectation_maximisation(scores, _NO_PRIOR, iterations=200)
        if settled:
            return model
    return _expectation_maximisation(scores, _WEAK_PRIOR, iterations=30)[0]


def _expectation_maximisation(
    scores: np.ndarray, prior: float, iterations: int
) -> tuple[_Gaussian, bool]:
    rows, size = scores.shape
    model = _Gaussian(np.zeros(size), np.eye(size), np.eye(size))
    for _ in range(iterations):
        shift, scatter = np.zeros(size), prior * model.whitener.T @ model.whitener
        for block in _condition(scores, model):
            shift += block.shocks.sum(axis=0) / rows
            scatter += block.expected_scatter()
        # The new covariance in the old whitened coordinates, so the identity once EM has settled.
        change = (scatter - rows * np.outer(shift, shift)) / (rows + prior)
        root = np.linalg.cholesky(change + 1e-12 * np.eye(size), upper=True) @ model.root
        model = _Gaussian(model.mean + shift @ model.root, root, np.linalg.inv(root))
        if np.linalg.norm(change - np.eye(size)) < _TOLERANCE * size / np.sqrt(rows):
            return model, True
    return model, False


def _condition(scores: np.ndarray, model: _Gaussian) -> Iterator[_Block]:
    """The E step, a block of rows at a time."""
    rows, size = scores.shape
    blocks = (rows + np.isnan(scores).sum()) * size // _BLOCK_NUMBERS + 1
    step = int(np.ceil(rows / blocks))
    for start in range(0, rows, step):
        centred = scores[start : start + step] - model.mean
        owners, columns = np.divmod(np.flatnonzero(np.isnan(centred)), size)
        centred[owners, columns] = 0
        shocks, directions = centred @ model.whitener, model.whitener[columns]
        _project(shocks, directions, owners)
        yield _Block(slice(start, start + step), shocks, directions, owners)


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


def _draw(block: _Block, random: np.random.Generator) -> np.ndarray:
    """Draw the free shocks, then nudge them until the block has its expected moments.

    Expected values alone would make the columns look more tightly related than they are, and
    a plain draw would add noise of its own.
    """
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    rows, gaps = len(block.shocks), len(block.owners)
    scatter, total = block.expected_scatter(), block.shocks.sum(axis=0)

    def moved(amounts: np.ndarray) -> np.ndarray:
        spread = csr_array((amounts, (block.owners, np.arange(gaps))), shape=(rows, gaps))
        return block.shocks + spread @ block.directions

    def mismatch(amounts: np.ndarray) -> tuple[float, np.ndarray]:
        shocks = moved(amounts)
        excess, drift = shocks.T @ shocks - scatter, shocks.sum(axis=0) - total
        slopes = np.einsum("ij,ij->i", (shocks @ excess + drift)[block.owners], block.directions)
        return ((excess**2).sum() / 4 + drift @ drift / 2) / rows, slopes / rows

    start, options = random.standard_normal(gaps), {"maxiter": 25, "ftol": 1e-3}
    return moved(minimize(mismatch, start, jac=True, method="L-BFGS-B", options=options).x)
