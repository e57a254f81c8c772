"""From a table to the regressors that the search works on."""

import logging
from dataclasses import dataclass

import numpy as np

from hiddencause.cdhc.prepare.coarse import hermite_coefficients, without_higher_terms
from hiddencause.cdhc.prepare.curves import find_curves
from hiddencause.cdhc.prepare.noise import possible_errors
from hiddencause.cdhc.prepare.outliers import tame_rows, tamed_cells
from hiddencause.errors import InputError
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import shared_variance
from hiddencause.tables.column_order import column_order
from hiddencause.tables.copies import original_rows
from hiddencause.tables.phrases import counted
from hiddencause.tables.scales import columns_to_rank, ranked_in_units

#: The shape of the columns is judged on this many rows at most.
_ENOUGH_ROWS = 20_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Design:
    """Regressors are numbered as in `Regressors`: the nodes, then the curves."""

    #: The complete table, followed by the curves.
    values: np.ndarray
    #: The column of `values` for each regressor. The nodes' order depends on the data alone.
    columns: np.ndarray
    #: The node of each curve.
    curve_owners: np.ndarray
    #: A mask of the table's columns that hold normal scores, rescaled to the column's units.
    ranked: np.ndarray
    moments: Moments
    #: The share of each node's variance that comes from cutting it into levels.
    rounding_error: np.ndarray
    #: Errors of measurement to try, as `possible_errors` gives them.
    possible_errors: list[list[np.ndarray]]


def prepare(values: np.ndarray, checks: bool, errors: bool) -> Design:
    """Rescale skewed columns and add curves if `checks`; look behind coarse ones if `errors`.

    Gaps, which are NaN, are filled.
    """
    (rows, m), curves, as_given = values.shape, [], values
    if np.isinf(values).any() or not (np.fmax.reduce(values) > np.fmin.reduce(values)).all():
        raise InputError("CDHC needs finite columns that each have at least two different values.")
    originals = original_rows(values) if checks else np.arange(rows)
    ranked, sample = np.zeros(m, bool), _sample_rows(values, originals)
    if checks:
        seen = values[sample]
        ranked = columns_to_rank(_standardised(seen, seen))
    if ranked.any():
        values = np.array(values, order="F")
        for column in np.flatnonzero(ranked):
            values[:, column] = ranked_in_units(values[:, column])
    hermite = hermite_coefficients(values[sample]) if errors else np.ones((m, 1))
    fine = hermite[:, 0] == 1
    if np.isnan(values).any():
        from hiddencause.tables.gaps import complete

        values, rows = complete(values)
    # Once any row is left out, the moments are those of the sample.
    trimmed = len(originals) < len(values)
    # A rare answer in a coarse column does not make its row wild.
    if checks and fine.any():
        tame = tame_rows(values[sample][:, fine], leniency=2, most_lost=0.1)
        if not tame.all():
            sample, trimmed = sample[tame], True
            logger.warning(
                "CDHC left out %s of %s rows that lie very far from the rest.",
                len(tame) - len(sample),
                len(tame),
            )
        cells, count = tamed_cells(values[:, fine], sample)
        if count:
            values = values.copy()
            values[:, fine] = cells
            logger.warning(
                "CDHC replaced %s that lay very far from what the rest of the row predicts.",
                counted(count, "cell"),
            )
    if checks:
        seen = values[sample]
        curves = find_curves(_standardised(seen, seen), fine)
    if curves:
        scores = (_standardised(values[:, c.column], seen[:, c.column]) for c in curves)
        values = np.column_stack([values, *(c.of(x) for c, x in zip(curves, scores, strict=True))])
    if trimmed:
        rows = rows * len(sample) // len(values)
    root = Moments.of(values[sample] if trimmed else values).root
    nodes = _canonical_order(values[:, :m], root[:, :m])
    owners = np.argsort(nodes)[[curve.column for curve in curves]]
    columns = np.r_[nodes, m + np.argsort(owners, kind="stable")]
    # The root too is then the same whatever the order of rows and columns.
    moments = without_higher_terms(Moments(root[:, columns], rows), hermite[nodes]).triangular()
    rounding = 1 - hermite[nodes, 0] ** 2
    correlations = moments.standardised().covariance[:m, :m]
    levels = (
        possible_errors(as_given[np.ix_(sample, nodes)], correlations, rows, rounding)
        if errors
        else []
    )
    return Design(values, columns, np.sort(owners), ranked, moments, rounding, levels)


def _standardised(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    gaps = np.isnan(reference).any()
    mean, deviation = (np.nanmean, np.nanstd) if gaps else (np.mean, np.std)
    scale = deviation(reference, axis=0)
    return (values - mean(reference, axis=0)) / np.where(scale > 0, scale, 1)


def _sample_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of `rows`, some spread evenly from the most typical to the most extreme, in any order."""
    if len(rows) <= _ENOUGH_ROWS:
        return rows
    distances = np.zeros(len(values))
    for column in values.T:
        scores = _standardised(column, column)
        distances += np.fmax(np.square(scores, out=scores), 0, out=scores)
    places = (np.arange(_ENOUGH_ROWS) + 0.5) * len(rows) / _ENOUGH_ROWS
    return np.sort(rows[np.argsort(distances[rows])[places.astype(int)]])


def _canonical_order(values: np.ndarray, root: np.ndarray) -> np.ndarray:
    likeness = shared_variance(Moments(root, len(values)))
    if len(np.unique(likeness)) == len(likeness):
        return np.argsort(likeness)
    order = column_order(values)
    return order[np.argsort(likeness[order], kind="stable")]
