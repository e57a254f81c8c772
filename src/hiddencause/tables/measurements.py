"""The continuous variables of a table, or a message that says why a method cannot use them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from hiddencause.errors import InputError
from hiddencause.tables.copies import original_rows
from hiddencause.tables.options import Options
from hiddencause.tables.phrases import counted, listed, quoted
from hiddencause.tables.precision import ARITHMETIC_ERROR
from hiddencause.tables.reading import Origin, read_with_origin
from hiddencause.tables.relations import Relation, find_relations
from hiddencause.tables.shares import refuse_shares
from hiddencause.tables.spelling import is_number, unreadable

logger = logging.getLogger(__name__)

MIN_ROWS = 10
_DROP = "--drop NAME, or drop=[NAME] in Python"


@dataclass(frozen=True)
class Measurements:
    #: Floats, with NaN for gaps, in the rows that have any value.
    variables: pd.DataFrame
    #: Which of the user's rows those are.
    used_rows: np.ndarray
    #: All of the user's rows, with their labels and the columns that are not variables.
    annotations: pd.DataFrame


def read_measurements(
    source: Any, options: Options, drop: Sequence[str]
) -> tuple[Measurements, Origin]:
    # No name here may hold the table, or `select_measurements` could not let its columns go.
    read = list(read_with_origin(source, options, drop))
    return select_measurements(cast(pd.DataFrame, read.pop(0)), drop), cast(Origin, read.pop())


def select_measurements(table: pd.DataFrame, drop: Sequence[str] = ()) -> Measurements:
    """Keep the columns that are measurements, and name those that are left out."""
    unknown = [name for name in drop if name not in table and name not in table.index.names]
    if unknown:
        raise InputError(f"Cannot drop {quoted(unknown)}; the columns are {quoted(table)}.")
    _require_rows(len(table))
    candidates = [name for name in table if name not in drop]
    columns, index = dict(table.items()), table.index
    _refuse_stray_text([columns[name] for name in candidates if columns[name].dtype.kind == "O"])

    # Each column is let go once it is copied, so that a long table is never in memory twice.
    del table
    values = np.empty((len(index), len(candidates)), order="F")
    names: list[str] = []
    left_out: dict[str, list[str]] = {}
    for name in candidates:
        reason: str | None = "not numbers"
        if columns[name].dtype.kind in "biuf":
            values[:, len(names)] = columns[name].to_numpy(float, na_value=np.nan)
            reason = _reason_to_leave_out(name, values[:, len(names)])
        if reason:
            left_out.setdefault(reason, []).append(name)
        else:
            names.append(name)
            del columns[name]
    for allocator in (pa.default_memory_pool(), pa.system_memory_pool()):
        allocator.release_unused()
    notices = [f"Left out {quoted(these)}: {reason}." for reason, these in left_out.items()]
    if len(names) < 2:
        found = f"At least 2 columns of numbers are needed, and the table has {len(names)}."
        raise InputError(" ".join([found, *notices]))

    values = values[:, : len(names)]
    used_rows = np.asarray(~np.isnan(values).all(axis=1))
    if not used_rows.all():
        notices.append(f"Left out {counted((~used_rows).sum(), 'row')} without any measurement.")
        values = values[used_rows]
        _require_rows(len(values))
    notices += _check_relations(values, names) + _check_gaps(values, names) + _check_copies(values)
    for notice in notices:
        logger.warning("%s", notice)
    variables = pd.DataFrame(values, columns=names, copy=False)
    annotations = pd.DataFrame({name: cells.array for name, cells in columns.items()}, index)
    return Measurements(variables, used_rows, annotations)


def _require_rows(rows: int) -> None:
    if rows < MIN_ROWS:
        raise InputError(
            f"The table has {counted(rows, 'row')} of data; at least {MIN_ROWS} are needed, "
            "one for each sample."
        )


def _refuse_stray_text(columns: list[pd.Series]) -> None:
    """A column that is largely numbers is a measurement, and must not vanish over a few cells."""
    faults = []
    for column in columns:
        name, cells = column.name, column.dropna()
        sample = cells.iloc[:: len(cells) // 1000 + 1]
        if cells.dtype == "category" or 4 * sum(map(is_number, sample)) <= len(sample):
            continue
        stray = [cell for cell in cells.unique() if not is_number(cell)]
        stray = unreadable(pd.Series(stray)) or min(
            (unreadable(cells, mark) for mark in ".,"), key=len
        )
        wrong = cells[cells.isin(stray)]
        if wrong.empty:
            raise InputError(f"Column {name!r} must use the same decimal mark as the others.")
        more = f" and in {len(wrong) - 1:,} more" if len(wrong) > 1 else ""
        faults.append(f"{name!r} ({wrong.iloc[0][:30]!r} in row {wrong.index[0]}{more})")
    if faults:
        raise InputError(
            f"Columns of numbers hold text: {listed(faults, 6)}. Replace it with a number, "
            "name it with --missing TEXT if the value is unknown, "
            f"or leave the column out ({_DROP})."
        )


def _reason_to_leave_out(name: str, column: np.ndarray) -> str | None:
    seen = column[~np.isnan(column)]
    if not len(seen):
        return "empty"
    if 2 * len(seen) < len(column):
        return "more than half of the values are missing"
    low, high = seen.min(), seen.max()
    if np.isinf([low, high]).any():
        raise InputError(
            f"Column {name!r} has {counted(np.isinf(seen).sum(), 'infinite value')}, as after a "
            "division by zero or a logarithm of zero. Correct or empty those cells."
        )
    magnitude = max(-low, high)
    if high - low <= ARITHMETIC_ERROR * magnitude:
        return "constant"
    if not 1e-60 < magnitude < 1e60:
        raise InputError(f"Column {name!r} has values of size {magnitude:.0e}. Change its unit.")
    return None


def _check_relations(values: np.ndarray, names: list[str]) -> list[str]:
    refuse_shares(values, names)
    relations = find_relations(values)
    derived = [_describe(relation, names) for relation in relations if relation.is_derived]
    if derived:
        raise InputError(
            f"Some columns only repeat others: {'; '.join(derived)}. A formula is not a cause, "
            f"so leave out the derived column of each such group ({_DROP})."
        )
    if not relations:
        return []
    return [
        f"To the digits given, {'; '.join(_describe(each, names) for each in relations)}. "
        "Leave out any column that was calculated, or else save the table with more digits."
    ]


def _describe(relation: Relation, names: list[str]) -> str:
    *others, last = (names[column] for column in relation.columns)
    if len(others) > 1:
        return f"{last!r} follows from {quoted(others)} by a linear formula"
    same = np.isclose(relation.coefficients[0] / relation.coefficients[1], -1, rtol=1e-3)
    return f"{last!r} is a {'copy' if same else 'rescaled copy'} of {others[0]!r}"


def _check_gaps(values: np.ndarray, names: list[str]) -> list[str]:
    missing = np.isnan(values)
    counts = missing.sum(axis=0)
    if not counts.any():
        return []
    # Only the gappiest columns can fail to overlap, since each has at least half of its values.
    gappy = np.flatnonzero(counts >= len(values) / 2 - MIN_ROWS)
    seen = (~missing[:, gappy]).astype(float)
    for first, second in gappy[np.argwhere(seen.T @ seen < 5)]:
        raise InputError(
            f"Columns {names[first]!r} and {names[second]!r} are almost never measured in the "
            f"same row, so their relation is unknown. Leave one out ({_DROP})."
        )
    worst_first = [at for at in np.argsort(-counts, kind="stable") if counts[at]]
    columns = listed((f"{names[at]!r} ({counts[at]:,})" for at in worst_first), most=60)
    return [
        f"Estimating {counted(counts.sum(), 'missing value')} from the rest of each row: {columns}."
    ]


def _check_copies(values: np.ndarray) -> list[str]:
    copies = len(values) - len(original_rows(values))
    if not copies:
        return []
    return [
        f"{copies:,} of {len(values):,} rows are exact copies of others. CDHC counts each sample "
        "once; for other methods, keep one row for each sample."
    ]
