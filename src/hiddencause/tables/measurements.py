"""The variables of a table, or a message that says why a method cannot use them."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from hiddencause.errors import InputError
from hiddencause.tables.categories import Coded
from hiddencause.tables.columns import read_levels, reason_to_leave_out
from hiddencause.tables.copies import original_rows
from hiddencause.tables.limits import MIN_ROWS
from hiddencause.tables.matrices import Matrix, table_with
from hiddencause.tables.options import Options
from hiddencause.tables.phrases import counted, listed, quoted
from hiddencause.tables.reading import Origin, read_with_origin
from hiddencause.tables.relations import Relation, find_relations
from hiddencause.tables.roles import Roles, column_or_label
from hiddencause.tables.row_keys import RowKeys, find_row_keys
from hiddencause.tables.shares import refuse_shares
from hiddencause.tables.spelling import is_number, unreadable

logger = logging.getLogger(__name__)

_DROP = "--drop NAME, or drop=[NAME] in Python"


@dataclass(frozen=True)
class Measurements:
    #: Floats, with NaN for gaps, in the rows that have any value. Levels are coded from 0.
    variables: pd.DataFrame
    #: Which of the user's rows those are.
    used_rows: np.ndarray
    #: All of the user's rows, with their labels and the columns that are not plain numbers.
    annotations: pd.DataFrame
    #: The variables that were read from levels.
    coded: dict[str, Coded] = field(default_factory=dict)
    #: In the used rows.
    keys: RowKeys = field(default_factory=RowKeys)

    @property
    def categories(self) -> list[str]:
        """The variables whose codes are not amounts."""
        return [name for name, column in self.coded.items() if not column.is_amount]

    @property
    def two_level(self) -> list[str]:
        """The variables that are 0 or 1 for two labels without an order."""
        return [name for name, each in self.coded.items() if each.is_amount and not each.ordered]

    @property
    def numbers(self) -> list[str]:
        """The variables that `annotations` does not hold."""
        return [name for name in self.variables if name not in self.annotations]

    def left_out(self, variables: Collection[str]) -> pd.DataFrame:
        """The used rows of the labels and the other columns that are not among the `variables`."""
        table = self.annotations
        labels = [name for name in table.index.names if name is not None and name not in table]
        table = table.reset_index(labels) if labels else table
        return table.loc[self.used_rows, [name not in variables for name in table]]


def read_measurements(
    source: Any,
    options: Options,
    roles: Roles,
    with_categories: bool = True,
    check_count: Callable[[int], None] | None = None,
) -> tuple[Measurements, Origin]:
    # No name here may hold the table, or `select_measurements` could not let its columns go.
    read = list(read_with_origin(source, options, [*roles.not_measured, *roles.categorical]))
    data = select_measurements(cast(pd.DataFrame, read.pop(0)), roles, with_categories, check_count)
    return data, cast(Origin, read.pop())


def from_matrix(matrix: Matrix, rows: int, roles: Roles) -> Measurements:
    """Rows that stand in for those behind the matrix."""
    if roles != Roles(roles.drop):
        raise InputError("`categorical`, `ordinal`, `time` and `subject` need the rows themselves.")
    roles.check_names(matrix.covariance)
    _require_rows(rows)
    kept = ~matrix.covariance.columns.isin(roles.drop)
    variables = table_with(matrix.covariance.loc[kept, kept], rows)
    logger.warning(
        "Read a matrix of %s. Groups, skew, curves, coarse scales, wild rows and dependent rows "
        "cannot be checked without the rows themselves, and there are no hidden values.",
        counted(rows, "sample"),
    )
    return Measurements(variables, np.ones(rows, bool), variables[[]])


def select_measurements(
    table: pd.DataFrame,
    roles: Roles | None = None,
    with_categories: bool = True,
    check_count: Callable[[int], None] | None = None,
) -> Measurements:
    """Keep the columns that are measurements or levels, and name those that are left out.

    `check_count` may refuse the number of variables before the costly checks are made.
    """
    roles = roles or Roles()
    roles.check_names(table)
    _require_rows(len(table))
    keys = find_row_keys(table, roles)
    declared = {
        name: column_or_label(table, name)
        for name in (*roles.categorical, *roles.ordinal)
        if roles.ordinal.get(name, True) or column_or_label(table, name).dtype.kind not in "biuf"
    }
    unwanted = {*roles.not_measured, *keys.names, *declared}
    order = [name for name in [*table.index.names, *table] if name in declared or name in table]
    candidates = [name for name in table if name not in unwanted]
    columns, index = dict(table.items()), table.index
    texts = {name: columns[name] for name in candidates if columns[name].dtype.kind == "O"}
    _refuse_stray_text(list(texts.values()))

    # Each column is let go once it is copied, so that a long table is never in memory twice.
    del table
    values = np.empty((len(index), len(candidates)), order="F")
    names: list[str] = []
    guessed = set(keys.names).difference(roles.not_measured)
    left_out = {name: "times or identifiers" for name in columns if name in guessed}
    for name in candidates:
        reason = None if name in texts else "not numbers"
        if columns[name].dtype.kind in "biuf":
            values[:, len(names)] = columns[name].to_numpy(float, na_value=np.nan)
            reason = reason_to_leave_out(name, values[:, len(names)])
            if not reason:
                names.append(name)
                del columns[name]
        if reason:
            left_out[name] = reason
    for allocator in (pa.default_memory_pool(), pa.system_memory_pool()):
        allocator.release_unused()

    values = values[:, : len(names)]
    numbers = dict(zip(names, values.T, strict=True))
    levels = read_levels(texts | declared, numbers, roles, with_categories, taken=order)
    left_out |= levels.left_out
    notices = [
        f"Left out {quoted(name for name in left_out if left_out[name] == reason)}: {reason}."
        for reason in dict.fromkeys(left_out.values())
    ]
    if levels.coded or levels.dummies:
        every = numbers | {name: column.codes for name, column in levels.coded.items()}
        names = list(dict.fromkeys(levels.dummies.get(name, name) for name in order))
        names = [name for name in names if name in every]
        values = np.array([every[name] for name in names]).reshape(len(names), len(index)).T
    is_amount = [name not in levels.coded or levels.coded[name].is_amount for name in names]
    # A label alone is no measurement.
    measured = [name not in levels.coded or levels.coded[name].ordered for name in names]
    if len(names) < 2 or not any(measured):
        found = f"At least 2 columns of numbers are needed, and the table has {sum(measured)}."
        if labels := [name for name, each in levels.coded.items() if not each.ordered]:
            notices.append(f"The labels in {quoted(labels)} are not numbers.")
        raise InputError(" ".join([found, *notices]))

    # Adjusting for times or subjects can still remove a column.
    if check_count and not keys.times and keys.subjects is None:
        check_count(len(names))
    seen = values if all(measured) else values[:, measured]
    used_rows = np.asarray(~np.isnan(seen).all(axis=1))
    if not used_rows.all():
        notices.append(f"Left out {counted((~used_rows).sum(), 'row')} without any measurement.")
        values, keys = values[used_rows], keys.among(used_rows)
        _require_rows(len(values))
    amounts = values if all(is_amount) else values[:, is_amount]
    notices += levels.notices + _check_relations(amounts, list(compress(names, is_amount)))
    for notice in notices + _check_gaps(values, names) + _check_copies(values):
        logger.warning("%s", notice)
    variables = pd.DataFrame(values, columns=names, copy=False)
    annotations = pd.DataFrame({name: cells.array for name, cells in columns.items()}, index)
    return Measurements(variables, used_rows, annotations, levels.coded, keys)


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
