"""Columns that are copies, multiples or sums of others.

No threshold on the correlation separates a rounded total from real, nearly collinear data. So a
relation counts when its residual is no more than rounding explains.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from hiddencause.tables.column_order import standard_scores
from hiddencause.tables.precision import ARITHMETIC_ERROR, rounding_error

_MOST_REPORTED = 6
_SEARCH_ROWS = 3000
#: Rows beyond the number of columns, so that a close fit cannot be luck.
_SPARE_ROWS = 10
#: Where the columns cannot be examined all at once, relations of up to this many are sought.
_GROUP_SIZE = 10
#: Rounding explains at most this share of a deviation: scores and counts are coarse, not rounded.
_COARSEST = 0.02


@dataclass(frozen=True)
class Relation:
    """The `columns`, times their `coefficients`, add up to a constant."""

    columns: np.ndarray
    coefficients: np.ndarray
    #: The residual's deviation, as a share of the largest term's.
    residual: float

    @property
    def is_derived(self) -> bool:
        """Whether a formula made one column. Rounding can also hide the noise of a real effect.

        Copies, multiples, totals, differences and means have at most one coefficient that differs.
        """
        sizes = np.abs(self.coefficients)
        alike = np.isclose(sizes, np.sort(sizes)[len(sizes) // 2], rtol=0.02, atol=0)
        return bool(self.residual < 1e-9 or alike.sum() >= len(sizes) - 1)


def find_relations(values: np.ndarray) -> list[Relation]:
    """The first few relations among columns that may have gaps; exact ones take precedence."""
    sample = values[:: max(1, len(values) // _SEARCH_ROWS)]
    varying = np.flatnonzero(_varies(sample))
    sample = sample[:, varying]
    groups = [varying[group] for group in _groups(sample)]
    exact, rounded = np.ones((2, values.shape[1]))
    exact[varying] = ARITHMETIC_ERROR * np.sqrt(np.nanmean(sample**2, axis=0))
    rounded[varying] = np.minimum(
        [rounding_error(column) for column in sample.T], _COARSEST * np.nanstd(sample, axis=0)
    )
    for errors in (exact, np.maximum(exact, rounded)):
        relations = list(islice(_relations(values, groups, errors), _MOST_REPORTED))
        if relations:
            break
    return relations


def _relations(
    values: np.ndarray, groups: list[np.ndarray], errors: np.ndarray
) -> Iterator[Relation]:
    sample = values[:: max(1, len(values) // _SEARCH_ROWS)]
    explained: list[int] = []
    for group in groups:
        while fit := _first_fit(sample, np.setdiff1d(group, explained), errors):
            columns = _fewest_columns(sample, fit, errors)
            explained.append(columns[-1])
            # Rows outside the sample, or with a gap elsewhere in the group, may break it.
            if confirmed := _first_fit(values, columns, errors):
                yield confirmed.relation


@dataclass(frozen=True)
class _Fit:
    relation: Relation
    #: How much of the last column each of the others alone explains.
    importance: np.ndarray


def _first_fit(values: np.ndarray, columns: np.ndarray, errors: np.ndarray) -> _Fit | None:
    """The first of `columns` that the earlier ones determine, on the rows that have them all."""
    cells = values[:, columns]
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(cells) < 3:
        return None
    varying = _varies(cells)
    columns, cells = columns[varying], cells[:, varying]
    rows, size = cells.shape
    if size < 2 or size > _most_columns(rows):
        return None
    # In these units rounding adds variance 1 to each column. The ridge keeps the root invertible.
    scaled = (cells - cells.mean(axis=0)) / errors[columns]
    inverse = np.linalg.inv(np.linalg.qr(np.vstack([scaled, 0.1 * np.eye(size)]), mode="r"))
    # Column j of the inverse holds j's regression on the earlier columns, over its residual.
    freedom = rows - 1 - np.arange(size)
    residual_over_rounding = 1 / (np.linalg.norm(inverse, axis=0) * np.sqrt(freedom))
    within = residual_over_rounding < 1.1 + 2 / np.sqrt(freedom)
    within[0] = False
    if not within.any():
        return None
    last = int(within.argmax())
    weights = inverse[: last + 1, last]
    residual = 1 / np.max(np.abs(weights) * np.linalg.norm(scaled[:, : last + 1], axis=0))
    relation = Relation(columns[: last + 1], weights / errors[columns[: last + 1]], residual)
    return _Fit(relation, np.abs(weights[:-1]) / np.linalg.norm(inverse[:last, :last], axis=1))


def _fewest_columns(values: np.ndarray, fit: _Fit, errors: np.ndarray) -> np.ndarray:
    """Keep the most important columns, as few as still determine the last."""
    *others, last = fit.relation.columns
    ranked = np.array(others)[np.argsort(-fit.importance)]

    def keeping(count: int) -> np.ndarray:
        return np.append(np.sort(ranked[:count]), last)

    def suffices(count: int) -> bool:
        return _first_fit(values, keeping(count), errors) is not None

    return keeping(bisect_left(range(len(ranked)), True, lo=1, key=suffices))


def _groups(values: np.ndarray) -> list[np.ndarray]:
    """All columns at once if enough rows are complete, else each with its best predictors."""
    seen = ~np.isnan(values)
    if values.shape[1] <= _most_columns(seen.all(axis=1).sum()):
        return [np.arange(values.shape[1])]
    scores = np.nan_to_num(standard_scores(values))
    gram = scores.T @ scores
    return [_best_predictors(gram, seen, column) for column in range(len(gram))]


def _best_predictors(gram: np.ndarray, seen: np.ndarray, column: int) -> np.ndarray:
    """Forward selection, for as long as enough rows have every chosen column."""
    chosen, complete = [column], seen[:, column]
    covariances, variances = gram[column].copy(), gram.diagonal().copy()
    cholesky = np.empty((0, len(gram)))
    while len(chosen) < min(_GROUP_SIZE, len(gram)):
        gains = covariances**2 / np.maximum(variances, 1e-9)
        gains[chosen] = -1
        best = int(gains.argmax())
        complete = complete & seen[:, best]
        if variances[best] < 1e-9 or len(chosen) >= _most_columns(complete.sum()):
            break
        row = (gram[best] - cholesky[:, best] @ cholesky) / np.sqrt(variances[best])
        covariances -= row[column] * row
        variances -= row**2
        cholesky = np.vstack([cholesky, row])
        chosen.append(best)
    return np.array(chosen)


def _most_columns(rows: int) -> int:
    return max(rows - _SPARE_ROWS, rows // 4)


def _varies(values: np.ndarray) -> np.ndarray:
    return np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
