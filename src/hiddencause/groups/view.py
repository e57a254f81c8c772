"""The part of a table in which groups are sought, in coordinates without order or units."""

from dataclasses import dataclass

import numpy as np

from hiddencause.tables.regressors import indicators, orthonormal, standardised

#: A column is coarse if two rows agree in it more often than this. Its gaps prove nothing.
_COARSE = 0.1
#: A value of a coarse column that so many rows share may have an effect of its own.
_COMMON = 0.04
_ROWS_PER_DIMENSION, _MOST_DIMENSIONS = 6, 64
#: Beyond so many deviations a value is pulled in, so that a slip of the pen sways nothing.
_FARTHEST = 6.0
_SKEWED = 1.0


@dataclass(frozen=True)
class View:
    #: The standardised columns that are not coarse.
    columns: np.ndarray
    #: Orthonormal: the constant, and what else was recorded of each row.
    covariates: np.ndarray
    #: What those leave of the columns, or of their leading principal components; white.
    scores: np.ndarray
    #: [column, dimension]: the direction of each column among the scores.
    axes: np.ndarray


def are_fine(values: np.ndarray) -> np.ndarray:
    """A mask of the columns with few ties."""
    ordered = np.sort(values.T)
    ties = ordered[:, 1:] == ordered[:, :-1]
    fine = np.ones(len(ordered), bool)
    for column in np.flatnonzero(ties.any(axis=1)):
        seen = ordered[column][~np.isnan(ordered[column])]
        counts = np.diff(np.flatnonzero(np.r_[True, seen[1:] != seen[:-1], True]))
        fine[column] = counts @ (counts - 1) < _COARSE * len(seen) * (len(seen) - 1)
    return fine


def recorded_effects(coarse: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """Regressors for the coarse columns and the categories' codes, as far as the rows allow."""
    rows = len(coarse)
    effects = [np.ones(rows), *indicators(categories).T]
    levels = []
    for column in coarse.T:
        values, counts = np.unique(column, return_counts=True)
        if len(values) > 2:
            levels += [column == value for value in values[counts >= _COMMON * rows]]
    for more in (list(standardised(coarse).T), levels):
        if len(effects) + len(more) > rows / _ROWS_PER_DIMENSION:
            break
        effects += more
    return orthonormal(np.column_stack(effects))


def tamed(values: np.ndarray) -> np.ndarray:
    columns = standardised(values)
    if np.abs(columns).max() > _FARTHEST:
        return standardised(np.clip(columns, -_FARTHEST, _FARTHEST))
    return columns


def skews(values: np.ndarray) -> np.ndarray:
    """For each column, 1 or -1 for a long tail on that side, or else 0."""
    scores = standardised(values)
    skewness = np.einsum("ij,ij->j", scores * scores, scores) / len(scores)
    return np.sign(skewness) * (np.abs(skewness) > _SKEWED)


def unskewed(values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """With logarithms of the columns that have a long tail on one of these `sides`.

    Unlike normal scores, a logarithm keeps a column's valleys. It is measured from the origin that
    makes the outer quantiles symmetric, so it ignores units and offsets.
    """
    if not sides.any():
        return values
    scores, skewed = standardised(values), sides != 0
    tails = scores[:, skewed] * sides[skewed]
    least, low, middle, high = np.quantile(tails, [0, 0.05, 0.5, 0.95], axis=0)
    origin = middle - (middle - low) * (high - middle) / np.maximum(low + high - 2 * middle, 1e-3)
    # Near its origin, a logarithm would open gaps between counts such as 0 and 1.
    step = np.where(tails > least, tails, np.inf).min(axis=0) - least
    scores[:, skewed] = np.log(tails - np.minimum(origin, least - 3 * step))
    return scores


def view_of(values: np.ndarray, covariates: np.ndarray) -> View:
    rows, columns = len(values), tamed(values)
    left = columns - covariates @ (covariates.T @ columns)
    variances, directions = np.linalg.eigh(left.T @ left / rows)
    most = min(_MOST_DIMENSIONS, max(2, rows // _ROWS_PER_DIMENSION), (variances > 1e-9).sum())
    deviations, directions = np.sqrt(variances[::-1][:most]), directions[:, ::-1][:, :most]
    return View(columns, covariates, left @ (directions / deviations), directions * deviations)
