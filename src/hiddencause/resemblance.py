"""Which of the columns that were left out a hidden cause follows, such as a batch or a date."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hiddencause.network import Network
from hiddencause.tables.row_keys import as_moments

#: A cause follows a column from this correlation on, if chance would give that so rarely.
_CLOSE, _CHANCE = 0.5, 1e-4
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Resemblance:
    #: Its place among the confounders.
    cause: int
    column: str
    #: Without a sign. For labels it is the correlation ratio, less what their number explains.
    correlation: float


def resemblances(network: Network, left_out: pd.DataFrame) -> tuple[Resemblance, ...]:
    """Closest first for each cause. `left_out` has a row for each row of hidden values."""
    if network.hidden_values is None or not network.confounders:
        return ()
    step = len(left_out) // _SAMPLE_ROWS + 1
    found = []
    for name, column, is_label in _readings(left_out.iloc[::step]):
        for at, cause in enumerate(network.confounders):
            values = network.hidden_values[::step, at]
            correlation = _correlation(values, cause.kind == "groups", column, is_label)
            if correlation >= _CLOSE:
                found.append(Resemblance(at, name, correlation))
    closest = {(each.cause, each.column): each for each in sorted(found, key=_rank, reverse=True)}
    return tuple(sorted(closest.values(), key=_rank))


def _rank(each: Resemblance) -> tuple[int, float]:
    return each.cause, -each.correlation


def _readings(table: pd.DataFrame) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Each column as amounts, as labels, or both."""
    for name, cells in table.items():
        moments = as_moments(cells)
        if moments is not None or cells.dtype.kind in "biuf":
            ranks = (cells if moments is None else moments).rank()
            yield str(name), ranks.to_numpy(float, na_value=np.nan), False
        if moments is not None and moments.dtype.kind == "M":
            yield f"{name} (day of the week)", moments.dt.day_of_week.to_numpy(float), True
        codes = pd.factorize(cells)[0]
        if 2 * codes.max() < len(codes):
            yield str(name), np.where(codes < 0, np.nan, codes), True


def _correlation(values: np.ndarray, are_groups: bool, column: np.ndarray, is_label: bool) -> float:
    """0 unless it is beyond chance."""
    from scipy.special import fdtrc

    known = np.isfinite(values + column)
    values, column, rows = values[known], column[known], int(known.sum())
    if rows < 3 or not (np.ptp(values) and np.ptp(column)):
        return 0.0
    if are_groups and not is_label:
        values, are_groups, column, is_label = column, False, values, True
    targets = pd.DataFrame(pd.get_dummies(values) if are_groups else values).astype(float)
    if is_label:
        groups = targets.groupby(column)
        terms, fitted = groups.ngroups - 1, groups.transform("mean")
        share = fitted.var().sum() / targets.var().sum()
    else:
        terms, share = 1, np.corrcoef(values, column)[0, 1] ** 2
    freedom = rows - 1 - terms
    if (
        freedom < 1
        or fdtrc(terms, freedom, share / terms / max(1 - share, 1e-12) * freedom) > _CHANCE
    ):
        return 0.0
    return float(np.sqrt(np.clip(1 - (1 - share) * (rows - 1) / freedom, 0, 1)))
