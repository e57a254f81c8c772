"""Last rows that are computed from those above them, whatever their labels."""

import logging
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from hiddencause.tables.phrases import listed

logger = logging.getLogger(__name__)

_STATISTICS: dict[str, Callable[[pd.Series], float]] = {
    "means": pd.Series.mean,
    "standard deviations": pd.Series.std,
    "population standard deviations": partial(pd.Series.std, ddof=0),
    "standard errors": pd.Series.sem,
}
_MOST_SUMMARIES = 4
_FEWEST_ROWS = 3
#: A row is data if a larger share of ordinary rows would agree as well with a statistic.
_COINCIDENCE = 1e-4

#: A column's data, and its cell in the row that may sum them up.
Pair = tuple[pd.Series, float]


def without_summaries(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the last rows if each holds the total, mean or spread of every column."""
    numeric = [column for _, column in table.items() if pd.api.types.is_numeric_dtype(column)]
    for count in range(min(_MOST_SUMMARIES, len(table) - _FEWEST_ROWS), 0, -1):
        kinds = []
        for row in range(-count, 0):
            cells = ((column.iloc[:-count], column.iloc[row]) for column in numeric)
            kind = _summary_in([(data, float(cell)) for data, cell in cells if pd.notna(cell)])
            if not kind:
                break
            kinds.append(kind)
        else:
            rows = "row, which holds" if count == 1 else f"{count} rows, which hold"
            logger.warning("Left out the last %s the %s of the columns.", rows, listed(kinds))
            return table.iloc[:-count]
    return table


def _summary_in(pairs: list[Pair]) -> str | None:
    # Among ratings or sparse counts, an ordinary row can equal the rounded means or the sums.
    if all(cell.is_integer() and (data == cell).any() for data, cell in pairs):
        return None
    if all(np.isclose(cell, data.sum(), rtol=1e-3, atol=0) for data, cell in pairs):
        return "totals"
    for kind, statistic in _STATISTICS.items():
        if all(abs(statistic(data.astype(float)) - cell) <= _slack(cell) for data, cell in pairs):
            return kind if np.prod([_chance(*pair) for pair in pairs]) < _COINCIDENCE else None
    return None


def _slack(cell: float) -> float:
    """Half a unit of the last decimal written, and a little for the arithmetic."""
    decimals = len(np.format_float_positional(cell).partition(".")[2])
    return 0.5 * 10.0**-decimals + 1e-9 * abs(cell)


def _chance(data: pd.Series, cell: float) -> float:
    """That an ordinary cell comes so close: by the column's spread, or by its repeated values."""
    values, slack = data.astype(float), _slack(cell)
    return max(((values - cell).abs() <= slack).mean(), slack / max(values.std(), slack))
