"""From a table to a label for each row."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hiddencause.groups.search import FEWEST_ROWS, best_grouping
from hiddencause.groups.view import are_fine, recorded_effects, skews, tamed, unskewed, view_of
from hiddencause.tables.copies import original_rows
from hiddencause.tables.filling import completed
from hiddencause.tables.sampling import evenly_sampled

#: Continuous columns; with fewer, clumps cannot be told from a curve.
_FEWEST_COLUMNS = 3
#: The groups are sought in so many rows at most; the others are then assigned to them.
_ENOUGH_ROWS = 2000


@dataclass(frozen=True)
class Grouping:
    #: From 0, in the order of the groups along the direction in which they differ most.
    labels: np.ndarray
    #: Nats saved against one group.
    evidence: float


def find_grouping(table: pd.DataFrame, exogenous: Collection[str] = ()) -> Grouping | None:
    """Groups beyond those that coarse, categorical and `exogenous` columns already record."""
    is_category = np.array([isinstance(kind, pd.CategoricalDtype) for kind in table.dtypes])
    codes = np.empty((len(table), is_category.sum()), int)
    for at, name in enumerate(table.columns[is_category]):
        codes[:, at] = table[name].cat.codes
    numbers = table.loc[:, ~is_category] if is_category.any() else table
    values = numbers.to_numpy(float)
    sample = evenly_sampled(values, np.arange(len(values)), _ENOUGH_ROWS)
    sample = sample[original_rows(values[sample])]
    fine = are_fine(values[sample]) & ~numbers.columns.isin(list(exogenous))
    if fine.sum() < _FEWEST_COLUMNS or len(sample) < 3 * FEWEST_ROWS:
        return None
    seen = completed(values[sample])
    covariates = recorded_effects(seen[:, ~fine], codes[sample])
    # A small group makes columns skewed too, so the columns as they are come first.
    tails = skews(seen[:, fine])
    for sides in [0 * tails, tails][: 1 + (np.count_nonzero(tails) >= _FEWEST_COLUMNS)]:
        if found := best_grouping(view_of(unskewed(seen[:, fine], sides), covariates)):
            break
    else:
        return None
    columns, logits = tamed(unskewed(seen[:, fine], sides)), found.mixture.logits
    if len(sample) < len(values):
        values = completed(values)
        columns = tamed(unskewed(values[:, fine], sides))
        terms = np.hstack([columns, recorded_effects(values[:, ~fine], codes)])
        logits = terms @ np.linalg.lstsq(terms[sample], logits)[0]
    return Grouping(_in_order(found.groups[logits.argmax(axis=1)], columns), found.evidence)


def _in_order(labels: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Like groups get like labels, and the larger of the two outermost is 0."""
    _, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.array([columns[labels == group].mean(axis=0) for group in range(len(counts))])
    places = means @ np.linalg.svd(means * np.sqrt(counts)[:, None], full_matrices=False)[2][0]
    order = np.argsort(places)
    # Groups of equal size are told apart by their spread, which no change of units affects.
    first, last = (
        (counts[end], columns[labels == end].var(axis=0).sum()) for end in order[[0, -1]]
    )
    return np.argsort(order if first >= last else order[::-1])[labels]
