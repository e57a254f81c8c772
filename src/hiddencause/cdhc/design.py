"""From a table to the regressors that the search works on."""

import logging
from dataclasses import dataclass

import numpy as np

from hiddencause.cdhc.curves import find_curves
from hiddencause.cdhc.outliers import tame_rows
from hiddencause.errors import InputError
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import shared_variance
from hiddencause.tables.column_order import column_order
from hiddencause.tables.copies import original_rows
from hiddencause.tables.scales import columns_to_rank, normal_scores

#: The shape of the columns is judged on this many rows at most. Where they are not linear, the
#: table also counts as no longer: more rows would only magnify what the remedies leave over.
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
    #: The rows of `values` on which to judge their shape.
    sample: np.ndarray
    #: The share of the variables that are ranked or have a curve.
    irregular: float


def prepare(values: np.ndarray, checks: bool) -> Design:
    """Rescale skewed columns and add curves, if `checks`; fill the gaps, which are NaN."""
    (rows, m), curves = values.shape, []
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
            values[:, column] = _ranked_in_units(values[:, column])
    if np.isnan(values).any():
        from hiddencause.tables.gaps import complete

        values, rows = complete(values)
    # Once any row is left out, the moments are those of the sample.
    trimmed = len(originals) < len(values)
    if checks:
        tame = tame_rows(values[sample], leniency=2, most_lost=0.1)
        if not tame.all():
            sample, trimmed = sample[tame], True
            logger.warning(
                "CDHC left out %s of %s rows that lie very far from the rest.",
                len(tame) - len(sample),
                len(tame),
            )
        seen = values[sample]
        curves = find_curves(_standardised(seen, seen))
    if curves:
        scores = (_standardised(values[:, c.column], seen[:, c.column]) for c in curves)
        values = np.column_stack([values, *(c.of(x) for c, x in zip(curves, scores, strict=True))])
    if trimmed:
        rows = rows * len(sample) // len(values)
    irregular = len({*np.flatnonzero(ranked), *(curve.column for curve in curves)}) / m
    if irregular:
        # A Gaussian likelihood overstates what such rows prove, so each counts for down to half.
        rows = int(min(rows, _ENOUGH_ROWS) / (1 + irregular))

    root = Moments.of(values[sample] if trimmed else values).root
    nodes = _canonical_order(values[:, :m], root[:, :m])
    owners = np.argsort(nodes)[[curve.column for curve in curves]]
    columns = np.r_[nodes, m + np.argsort(owners, kind="stable")]
    # The root too is then the same whatever the order of rows and columns.
    moments = Moments(root[:, columns], rows).triangular()
    return Design(values, columns, np.sort(owners), ranked, moments, sample, irregular)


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


def _ranked_in_units(column: np.ndarray) -> np.ndarray:
    """Normal scores times the column's average slope on them, so that weights keep their units."""
    scores = normal_scores(column[:, None])[:, 0]
    return scores * np.nansum(scores * (column - np.nanmean(column))) / np.nansum(scores**2)


def _canonical_order(values: np.ndarray, root: np.ndarray) -> np.ndarray:
    likeness = shared_variance(Moments(root, len(values)))
    if len(np.unique(likeness)) == len(likeness):
        return np.argsort(likeness)
    order = column_order(values)
    return order[np.argsort(likeness[order], kind="stable")]
