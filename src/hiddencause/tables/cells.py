"""A table as a file holds it, before any row or column is judged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd


@dataclass
class Cells:
    #: Under the header's names. The index counts the rows below the header from 0.
    table: pd.DataFrame
    #: The columns at these positions exactly as they were written, in all of those rows.
    verbatim: Callable[[list[int]], pd.DataFrame]
    #: The decimal mark, if the file shows it.
    decimal: str | None = None

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """For a format that stores each cell with its type."""
        return cls(table, lambda positions: _as_shown(table.iloc[:, positions]))


def _as_shown(table: pd.DataFrame) -> pd.DataFrame:
    """Spreadsheets and statistics packages store the 1234 that they show as 1234.0."""

    def shown(cell: Any) -> Any:
        is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
        return int(cell) if is_whole else cell

    table = table.copy(deep=False)
    for at, dtype in enumerate(table.dtypes):
        if dtype in (float, object):
            cells = [shown(cell) for cell in table.iloc[:, at]]
            table.isetitem(at, pd.Series(cells, table.index, dtype=object))
    return table
