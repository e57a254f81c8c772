"""`read_table`: a file, DataFrame or array as named, typed columns."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.cells import Cells
from hiddencause.tables.codes import refuse_codes, without_number_codes, without_text_codes
from hiddencause.tables.files import read_file, refuse_idle_options
from hiddencause.tables.frames import as_frame, plain
from hiddencause.tables.labels import as_dates, label_columns
from hiddencause.tables.layout import HEAD_ROWS
from hiddencause.tables.limits import check_shape
from hiddencause.tables.matrices import refuse_labelled_matrix, refuse_matrix_frame
from hiddencause.tables.options import Options, ReadingOptions, checked
from hiddencause.tables.phrases import quoted
from hiddencause.tables.shapes import refuse_long_format, refuse_variables_in_rows
from hiddencause.tables.spelling import decimal_mark, is_number, typed
from hiddencause.tables.summaries import without_summaries

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Origin:
    """Where the samples stand in the input, so that an output can be laid beside it."""

    #: For each row of the input, whether it is in the table; empty rows and summaries are not.
    kept: np.ndarray
    #: Those rows of a file as they were written, without the named columns.
    as_written: Callable[[Collection[str]], pd.DataFrame] | None = None

    def among_input_rows(self, flags: np.ndarray) -> np.ndarray:
        """From a flag for each row of the table to one for each row of the input."""
        spread = self.kept.copy()
        spread[self.kept] = flags
        return spread


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def read_table(source: Any, **reading: Unpack[ReadingOptions]) -> pd.DataFrame:
    """Read a path, a DataFrame or an array, with one sample in each row unless `transpose`.

    Columns that hold only numbers and gaps are numeric, and the others are left for the caller
    to judge. Row numbers and sample names become the index.
    """
    return read_with_origin(source, checked(reading))[0]


def read_with_origin(
    source: Any, options: Options, ignored: Collection[str] = ()
) -> tuple[pd.DataFrame, Origin]:
    """As `read_table`. The caller will not use the `ignored` columns, so they cause no refusal."""
    table, origin, decimal = _samples(source, options)
    if options.transpose is None:
        refuse_labelled_matrix(table)
    if options.transpose:
        table = _transposed(table, decimal)
        origin = Origin(np.ones(len(table), bool))
    table = without_number_codes(table, options.missing)
    for name, cells in table.items():
        if (dates := as_dates(cells)) is not None:
            table[name] = dates
    judged = table.drop(columns=[name for name in ignored if name in table]) if ignored else table
    if options.transpose is None:
        refuse_variables_in_rows(judged)
    refuse_long_format(judged)
    refuse_codes(table, options.missing, ignored)
    return table, origin


def _samples(source: Any, options: Options) -> tuple[pd.DataFrame, Origin, str]:
    """The rows that are samples, under their labels, and the decimal mark."""
    own_index = None
    if is_path(source):
        cells = read_file(Path(source).expanduser(), options)
    else:
        refuse_idle_options(
            options, "A table in memory", "sheet", "separator", "header", "encoding"
        )
        cells = Cells.of(as_frame(source))
        own_index = cells.table.index
    refuse_matrix_frame(cells.table)
    named, positions = _named(cells.table.set_axis(pd.RangeIndex(len(cells.table))))
    written = _each_column(named, plain)
    decimal = options.decimal or cells.decimal or _decimal_mark(written)
    table = _typed(without_text_codes(written, options.missing), decimal)
    if is_path(source):
        blank = written.isna().all(axis="columns")
        table = table[~blank] if blank.any() else table
    rows = len(table)
    table = without_summaries(table, decimal, own_index)
    if table.empty:
        raise InputError("The table has no rows of data.")
    if len(table) < rows:
        table = _typed(table, decimal)

    kept = np.zeros(len(written), bool)
    kept[table.index] = True
    labels = label_columns(table)
    if labels:
        logger.warning("Took %s as labels of the rows, not as measurements.", quoted(labels))
        index = written[labels].convert_dtypes().set_index(labels).index
    else:
        index = pd.RangeIndex(1, len(kept) + 1, name="row") if own_index is None else own_index
    table = table.drop(columns=labels).set_axis(index if kept.all() else index[kept])
    if not is_path(source):
        return table, Origin(kept), decimal

    verbatim, names = cells.verbatim, dict(zip(written.columns, positions, strict=True))

    def as_written(without: Collection[str]) -> pd.DataFrame:
        wanted = [name for name in names if name not in without]
        if not wanted:
            return pd.DataFrame(index=index)
        copied = verbatim([names[name] for name in wanted]).iloc[: len(kept)]
        copied = copied.set_axis(wanted, axis="columns")
        return copied.set_index(labels) if labels else copied.set_axis(index)

    return table, Origin(kept, as_written), decimal


def _transposed(table: pd.DataFrame, decimal: str) -> pd.DataFrame:
    check_shape(*table.shape[::-1])
    descriptions = [name for name, cells in table.items() if not any(map(is_number, cells))]
    names = table.index.get_level_values(0)
    # Names that repeat were not taken as labels, and must be refused rather than lost.
    if (
        names.dtype.kind != "O"
        and descriptions[:1] == [table.columns[0]]
        and names.name in (None, "row")
    ):
        names = pd.Index(table[descriptions.pop(0)])
        table = table.iloc[:, 1:]
    if descriptions:
        logger.warning("Left out %s: not numbers.", quoted(descriptions))
    table = table.drop(columns=descriptions).set_axis(names)
    table = _typed(_named(table.T.rename_axis("sample"))[0], decimal)
    samples = without_summaries(table.reset_index(drop=True), decimal, table.index)
    return table.iloc[samples.index] if len(samples) < len(table) else table


def _named(table: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """Distinct names for the columns that have a name or content, and the positions of those."""
    names = [str(name) for name in table.columns]
    used = [at for at, name in enumerate(names) if name or table.iloc[:, at].notna().any()]
    names = [name or f"(column {at + 1})" for at, name in enumerate(names)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(
            f"More than one column is called {quoted(repeated)}. Rename them, or if the header "
            "has several lines, name those with --header, such as --header 1,2."
        )
    table = table.set_axis(names, axis="columns")
    return (table if len(used) == len(names) else table.iloc[:, used]), used


def _each_column(table: pd.DataFrame, change: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    result = table.copy(deep=False)
    for name, cells in table.items():
        if (changed := change(cells)) is not cells:
            result[name] = changed
    return result


def _decimal_mark(table: pd.DataFrame) -> str:
    texts = (cells.dropna().head(HEAD_ROWS) for _, cells in table.items() if _is_untyped(cells))
    return decimal_mark(texts) or "."


def _typed(table: pd.DataFrame, decimal: str) -> pd.DataFrame:
    return _each_column(
        table, lambda cells: typed(cells.astype(object), decimal) if _is_untyped(cells) else cells
    )


def _is_untyped(cells: pd.Series) -> bool:
    # Categories 1, 2 and 3 are not amounts; only two of them can be read either way.
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return len(cells.dtype.categories) <= 2
    return cells.dtype.kind == "O"
