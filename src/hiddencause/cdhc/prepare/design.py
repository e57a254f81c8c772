"""From a table to the regressors that the search works on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hiddencause.cdhc.prepare.categories import contrasts_of, within_categories
from hiddencause.cdhc.prepare.coarse import hermite_coefficients, without_higher_terms
from hiddencause.cdhc.prepare.curves import find_curves
from hiddencause.cdhc.prepare.noise import possible_errors
from hiddencause.cdhc.prepare.outliers import cell_corrections, tame_rows
from hiddencause.errors import InputError
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import shared_variance
from hiddencause.tables.column_order import column_order
from hiddencause.tables.copies import original_rows
from hiddencause.tables.phrases import counted
from hiddencause.tables.sampling import evenly_sampled
from hiddencause.tables.scales import columns_to_rank, ranked_in_units

#: The shape of the columns is judged on this many rows at most.
ENOUGH_ROWS = 20_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Design:
    """Regressors are numbered as in `Regressors`: the nodes, then further ones that they own.

    Those are a column's curves, or all but the first contrast of a categorical column.
    """

    #: The complete table, followed by the further regressors.
    values: np.ndarray
    #: The column of `values` for each regressor. The nodes' order depends on the data alone.
    columns: np.ndarray
    #: The node of each further regressor, and the numbers of those regressors that are curves.
    curve_owners: np.ndarray
    curves: np.ndarray
    #: Nats that each regressor costs as a parent, because it was itself fitted to its children.
    surcharges: np.ndarray
    #: A mask of the table's columns that hold normal scores, rescaled to the column's units.
    ranked: np.ndarray
    moments: Moments
    #: The share of each node's variance that comes from cutting it into levels.
    rounding_error: np.ndarray
    #: Errors of measurement to try, as `possible_errors` gives them.
    possible_errors: list[list[np.ndarray]]


def prepare(
    values: np.ndarray,
    checks: bool = True,
    errors: bool = True,
    categorical: Sequence[int] = (),
    exogenous: Sequence[int] = (),
) -> Design:
    """Rescale skewed columns and add curves if `checks`; look behind coarse ones if `errors`.

    Gaps, which are NaN, are filled. The `categorical` columns hold codes. These and the `exogenous`
    ones act as they stand, with no variable behind them.
    """
    (rows, m), as_given = values.shape, values
    if np.isinf(values).any() or not (np.fmax.reduce(values) > np.fmin.reduce(values)).all():
        raise InputError("CDHC needs finite columns that each have at least two different values.")
    originals = original_rows(values) if checks else np.arange(rows)
    sample = evenly_sampled(values, originals, ENOUGH_ROWS)
    values, owners = _with_contrasts(values, categorical)
    contrasts, ranked = np.isin(owners, categorical), np.zeros(len(owners), bool)
    if checks and not contrasts.all():
        seen = within_categories(values[sample][:, ~contrasts], values[sample][:, contrasts])
        ranked[~contrasts] = columns_to_rank(_standardised(seen, seen))
    if ranked.any():
        values = np.array(values, order="F")
        for column in np.flatnonzero(ranked):
            values[:, column] = ranked_in_units(values[:, column])
    hermite = hermite_coefficients(values[sample])
    fine, exact = (hermite[:, 0] == 1) & ~contrasts, contrasts | np.isin(owners, exogenous)
    hermite[exact | (not errors)] = np.eye(hermite.shape[1])[0]
    if np.isnan(values).any():
        from hiddencause.tables.gaps import complete

        values, rows = complete(values)

    trimmed = len(originals) < len(values)
    if checks and fine.any():
        values, tame = _tamed(values, sample, fine, contrasts)
        sample, trimmed = sample[tame], trimmed or not tame.all()
        values, curve_owners = _with_curves(values, sample, fine, contrasts)
        owners = np.r_[owners, curve_owners]
    # Once any row is left out, the moments are those of the sample.
    rows = rows * len(sample) // len(values) if trimmed else rows
    root = Moments.of(values[sample] if trimmed else values).root

    nodes = _canonical_order(values[:, :m], root[:, :m])
    further = np.argsort(nodes)[owners[m:]]
    columns = np.r_[nodes, m + np.argsort(further, kind="stable")]
    # The root too is then the same whatever the order of rows and columns.
    moments = without_higher_terms(Moments(root[:, columns], rows), hermite[nodes]).triangular()
    rounding, possible = 1 - hermite[nodes, 0] ** 2, []
    if errors:
        correlations, seen = moments.standardised().covariance[:m, :m], as_given[sample][:, nodes]
        possible = possible_errors(seen, correlations, rows, rounding, ~exact[nodes])
    levels = np.zeros(m)
    levels[list(categorical)] = [len(np.unique(as_given[:, each])) - 2 for each in categorical]
    return Design(
        values,
        columns,
        np.sort(further),
        np.flatnonzero(columns >= len(contrasts)),
        levels[owners[columns]] / np.sqrt(m),
        ranked[:m],
        moments,
        rounding,
        possible,
    )


def _with_contrasts(
    values: np.ndarray, categorical: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The first contrast takes a column's place and the others follow; also, whose each is."""
    owners = list(range(values.shape[1]))
    if not len(categorical):
        return values, np.array(owners)
    numeric, values = np.delete(values, categorical, axis=1), values.copy()
    if not numeric.shape[1]:
        raise InputError("CDHC needs a column that is not categorical.")
    scores, further = _standardised(numeric, numeric), []
    for column in categorical:
        first, *others = contrasts_of(values[:, column], scores).T
        values[:, column] = first
        further += others
        owners += [column] * len(others)
    return np.column_stack([values, *further]) if further else values, np.array(owners)


def _tamed(
    values: np.ndarray, sample: np.ndarray, fine: np.ndarray, contrasts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`values` without wild cells, and a mask of the rows of `sample` that are not wild.

    Only the `fine` columns count: a rare answer in a coarse one does not make its row wild.
    """
    measured = within_categories(values if fine.all() else values[:, fine], values[:, contrasts])
    tame = tame_rows(measured[sample])
    if not tame.all():
        logger.warning(
            "CDHC left out %s of %s rows that lie very far from the rest.", (~tame).sum(), len(tame)
        )
    rows, corrections = cell_corrections(measured, sample[tame])
    if count := int(np.count_nonzero(corrections)):
        values = values.copy(order="K")
        values[np.ix_(rows, fine)] += corrections
        logger.warning(
            "CDHC replaced %s that lay very far from what the rest of the row predicts.",
            counted(count, "cell"),
        )
    return values, tame


def _with_curves(
    values: np.ndarray, sample: np.ndarray, fine: np.ndarray, contrasts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`values` followed by the curves, and the column of each curve."""
    seen = values[sample]
    curves = [c for c in find_curves(_standardised(seen, seen), fine) if not contrasts[c.column]]
    shapes = [c.of(_standardised(values[:, c.column], seen[:, c.column])) for c in curves]
    owners = np.array([curve.column for curve in curves], int)
    return np.column_stack([values, *shapes]) if curves else values, owners


def _standardised(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    gaps = np.isnan(reference).any()
    mean, deviation = (np.nanmean, np.nanstd) if gaps else (np.mean, np.std)
    scale = deviation(reference, axis=0)
    return (values - mean(reference, axis=0)) / np.where(scale > 0, scale, 1)


def _canonical_order(values: np.ndarray, root: np.ndarray) -> np.ndarray:
    likeness = shared_variance(Moments(root, len(values)))
    if len(np.unique(likeness)) == len(likeness):
        return np.argsort(likeness)
    order = column_order(values)
    return order[np.argsort(likeness[order], kind="stable")]
