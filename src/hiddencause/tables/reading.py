"""`read_table`: a file, DataFrame or array as named, typed columns."""

import logging
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from hiddencause.errors import InputError
from hiddencause.tables.files import read_file
from hiddencause.tables.layout import HEAD_ROWS, without_blank_rows
from hiddencause.tables.limits import check_shape
from hiddencause.tables.options import ReadingOptions, checked
from hiddencause.tables.phrases import quoted
from hiddencause.tables.spelling import decimal_mark, is_number, typed
from hiddencause.tables.totals import without_summaries

logger = logging.getLogger(__name__)

_LABEL_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|#|index|row|nr?\.|no\.|unnamed: 0|"
    r"(sample|subject|patient|participant|record|case|row)([ _.-]?(id|no\.?|nr|number|name))?)"
    r"|.*[a-z]I[Dd]"
)
_VARIABLE_NAME = re.compile(
    r"(gene|probe|protein|metabolite|feature|variable)s?([ _.-]?\w+)?", re.I
)


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def read_table(source: Any, **reading: Unpack[ReadingOptions]) -> pd.DataFrame:
    """Read a path, a DataFrame or an array, with one sample in each row unless `transpose`.

    Columns that hold only numbers and gaps are numeric, and the others are left for the caller
    to judge. Row numbers and sample names become the index. A DataFrame keeps all of its rows.
    """
    options = checked(reading)
    sheet, transpose = options.sheet, options.transpose
    if is_path(source):
        table, decimal = read_file(Path(source).expanduser(), sheet)
    else:
        table, decimal = _as_frame(source), None
    written = _named(table)
    table = _typed(written, decimal)
    if is_path(source):
        table = without_summaries(without_blank_rows(table))
    if table.empty:
        raise InputError("The table has no rows of data.")
    labels = _label_columns(table)
    if labels:
        logger.warning("Took %s as labels of the rows, not as measurements.", quoted(labels))
        kept = written if len(written) == len(table) else written[written.index.isin(table.index)]
        index = kept[labels].convert_dtypes().set_index(labels).index
        table = table.drop(columns=labels).set_axis(index)
    elif is_path(source):
        table = table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))
    if transpose:
        return _transposed(table, decimal)
    if _VARIABLE_NAME.fullmatch(str(table.index.name)):
        logger.warning("Each row counts as a sample. If the rows are variables, use --transpose.")
    return table


def _transposed(table: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    check_shape(*table.shape[::-1])
    descriptions = [name for name, cells in table.items() if not any(map(is_number, cells))]
    if descriptions:
        logger.warning("Left out %s: not numbers.", quoted(descriptions))
    table = table.drop(columns=descriptions).set_axis(table.index.get_level_values(0))
    return _typed(_named(table.T.rename_axis("sample")), decimal)


def _as_frame(source: Any) -> pd.DataFrame:
    if hasattr(source, "read"):
        raise InputError("Give the file's path, not an open file.")
    if hasattr(source, "to_pandas"):
        source = source.to_pandas()
    if isinstance(source, np.ndarray) and source.ndim != 2 and not source.dtype.names:
        raise InputError(f"An array needs rows and columns; this one has shape {source.shape}.")
    try:
        table = pd.DataFrame(source, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A table is a path, a DataFrame or an array; this {type(source).__name__} is not."
        ) from error
    check_shape(*table.shape)
    if isinstance(table.columns, pd.RangeIndex) and not isinstance(source, pd.DataFrame):
        table.columns = [f"X{number + 1}" for number in table.columns]
    return table


def _named(table: pd.DataFrame) -> pd.DataFrame:
    """Give every column a distinct name, and drop those that have neither name nor content."""
    names = [str(name) for name in table.columns]
    used = [bool(name) or table.iloc[:, at].notna().any() for at, name in enumerate(names)]
    names = [name or f"(column {at + 1})" for at, name in enumerate(names)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(f"More than one column is called {quoted(repeated)}. Rename them.")
    table = table.set_axis(names, axis="columns")
    return table if all(used) else table.loc[:, used]


def _typed(table: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    table = table.copy(deep=False)
    texts = {name: cells.astype(object) for name, cells in table.items() if _is_untyped(cells)}
    try:
        decimal = decimal or decimal_mark(
            cells.dropna().head(HEAD_ROWS) for cells in texts.values()
        )
        for name, cells in texts.items():
            table[name] = typed(cells, decimal or ".")
    except TypeError as error:
        raise InputError(f"Each cell must hold one number or one text ({error}).") from error
    return table


def _is_untyped(cells: pd.Series) -> bool:
    # Categories 1, 2 and 3 are not amounts; only two of them can be read either way.
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return len(cells.dtype.categories) <= 2
    return cells.dtype.kind == "O"


def _label_columns(table: pd.DataFrame) -> list[str]:
    """Columns that identify rows: by their name, by counting them, or by naming each once."""
    counters = [name for name in table if _counts_rows(table[name])]
    labels = []
    for position, (name, cells) in enumerate(table.items()):
        called_so = name == "(column 1)" or _LABEL_NAME.fullmatch(name)
        if is_numeric_dtype(cells):
            # Several columns that count the rows are ranks.
            is_label = counters == [name] or (called_so and _are_codes(cells))
        else:
            is_label = (called_so or position == 0) and len(cells) > 1 and cells.is_unique
        if is_label:
            labels.append(name)
    return labels if len(labels) < table.shape[1] else []


def _counts_rows(cells: pd.Series) -> bool:
    return bool(
        cells.dtype.kind in "iuf"
        and len(cells) >= 8
        and _are_codes(cells.head(8))
        and cells.max() - cells.min() == len(cells) - 1
        and _are_codes(cells)
        and cells.is_unique
    )


def _are_codes(cells: pd.Series) -> bool:
    return cells.nunique() > 2 and bool((cells.dropna().astype(float) % 1 == 0).all())
