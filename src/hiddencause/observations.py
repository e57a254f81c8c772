"""The variables of a table as they were read, so that further rows can be read alike."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.categories import Coded, coded
from hiddencause.tables.codes import Codes, without_number_codes, without_text_codes
from hiddencause.tables.phrases import quoted
from hiddencause.tables.spelling import is_gap, to_number


@dataclass(frozen=True, eq=False)
class Observations:
    #: Floats, in the rows that have any value. Levels are coded from 0.
    variables: pd.DataFrame
    levels: dict[str, Coded] = field(default_factory=dict)
    #: The variables that nothing causes.
    exogenous: tuple[str, ...] = ()
    #: The independent rows that the method was given instead, if the user's are dependent.
    stand_ins: tuple[pd.DataFrame, ...] = ()
    #: The user's codes for a missing value.
    missing: Codes | None = None
    #: Whether the rows were made up to have the user's covariance matrix.
    from_matrix: bool = False

    def read_alike(self, rows: Any) -> pd.DataFrame:
        """The variables of a DataFrame or Series by name, or of an array by place."""
        names = list(self.variables)
        if isinstance(rows, pd.Series):
            rows = rows.to_frame().T
        if not isinstance(rows, pd.DataFrame):
            cells = np.atleast_2d(np.asarray(rows, object))
            if cells.shape[1:] != (len(names),):
                raise InputError(
                    f"New rows must be a DataFrame, or an array with {len(names)} columns: "
                    f"{quoted(names)}."
                )
            rows = pd.DataFrame(cells, columns=names)
        rows = rows.rename(columns=str)
        counts = rows.columns.value_counts()
        if faulty := [name for name in names if counts.get(name) != 1]:
            raise InputError(f"The new rows need exactly one column for each of {quoted(faulty)}.")
        codes = {
            name: each for name, each in (self.missing or {}).items() if name in (None, *names)
        }
        table = without_text_codes(rows[names].infer_objects(), codes)
        table = without_number_codes(table, codes)
        columns = {
            name: _codes(table[name], self.levels[name].levels)
            if name in self.levels
            else _amounts(table[name])
            for name in names
        }
        return pd.DataFrame(columns, rows.index)


def _amounts(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind in "biuf":
        numbers = cells.to_numpy(float, na_value=np.nan)
        stray = np.isinf(numbers)
    else:
        gaps = np.array([pd.isna(cell) or is_gap(cell) for cell in cells], bool)
        numbers = np.array(
            [to_number(cell, ".") for cell in cells.astype(object).mask(gaps)], float
        )
        stray = ~np.isfinite(numbers) & ~gaps
    if stray.any():
        raise InputError(f"Column {cells.name!r} has {quoted(cells[stray][:1])}, not a number.")
    return numbers


def _codes(cells: pd.Series, levels: tuple[str, ...]) -> np.ndarray:
    found = coded(cells, declared=True)
    assert found is not None
    places = {level.casefold(): at for at, level in enumerate(levels)}
    if new := [level for level in found.levels if level.casefold() not in places]:
        raise InputError(f"The fit has not seen the levels {quoted(new)} of {cells.name!r}.")
    known = [places[level.casefold()] for level in found.levels]
    lookup = np.array([*known, places.get("(missing)", np.nan)])
    return lookup[np.nan_to_num(found.codes, nan=-1).astype(int)]
