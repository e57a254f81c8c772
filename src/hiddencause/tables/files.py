"""From a file to cells: pandas parses text, calamine workbooks and pyarrow Parquet."""

import csv
import io
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path

import chardet
import pandas as pd
import pyarrow as pa

from hiddencause.errors import InputError
from hiddencause.tables import limits
from hiddencause.tables.layout import HEAD_ROWS, find_layout, refuse_short_lines, without_notes
from hiddencause.tables.phrases import quoted
from hiddencause.tables.spelling import decimal_mark, is_number

logger = logging.getLogger(__name__)

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_SEPARATORS = "\t;|, "
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
#: A code such as 007 must keep its spelling if it names a sample.
_ZERO_PADDED = re.compile(r"0\d+")
_HEAD_BYTES = 2_000_000


def read_file(path: Path, sheet: str | None) -> tuple[pd.DataFrame, str | None]:
    """The table's cells under their names, and the decimal mark if the file shows it."""
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}.")
    try:
        limit = limits.MAX_WORKBOOK_BYTES if suffix in _WORKBOOKS else limits.MAX_FILE_BYTES
        limits.check_size(path.stat().st_size, limit)
        if suffix in _WORKBOOKS:
            return _read_workbook(path, sheet), None
        if suffix in _PARQUET:
            return _read_parquet(path), None
        return _read_text(path)
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(f"Cannot decode all of {path}. Save it as UTF-8.") from error
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"Cannot read {path}: {cause}") from error


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with parquet.ParquetFile(path, pre_buffer=False) as file:
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        columns = file.read(use_pandas_metadata=True)
    table = columns.to_pandas(split_blocks=True, self_destruct=True)
    # Saved row names become a column, as they are in every other format.
    if table.index.names == [None] and table.index.dtype.kind != "O":
        table.index = pd.RangeIndex(len(table))
        return table
    names = [name or "" for name in table.index.names]
    return table.reset_index(names=names, allow_duplicates=True)


def _read_workbook(path: Path, sheet: str | None) -> pd.DataFrame:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if sheet is not None and sheet not in names:
                raise InputError(f"{path} has no sheet {sheet!r}, only {quoted(names)}.")
            sheets = [
                workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in ([sheet] if sheet else names)
            ]
    except CalamineError as error:
        raise InputError(f"Cannot read the workbook {path}: {error}") from error
    largest = max(sheets, key=lambda each: each.height * each.width)
    if not largest.height:
        raise InputError(f"{path} is empty.")
    others = [each.name for each in sheets if each.height and each is not largest]
    if others:
        logger.warning("Read the largest sheet, %r, and not %s.", largest.name, quoted(others))
    limits.check_shape(largest.height, largest.width)
    rows = largest.to_python()
    layout = find_layout(rows[:HEAD_ROWS])
    cells = pd.DataFrame(rows[layout.start :], columns=layout.names, dtype=object)
    return without_notes(cells.mask(cells == "")).infer_objects()


def _read_text(path: Path) -> tuple[pd.DataFrame, str | None]:
    # The file is read twice, which a pipe does not allow.
    source = path if path.is_file() else pa.py_buffer(path.read_bytes())
    with pa.input_stream(source) as stream:
        beginning = stream.read(_HEAD_BYTES)
    whole = len(beginning) < _HEAD_BYTES
    encoding = chardet.detect(beginning, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    if encoding is None:
        raise InputError(f"{path} is not text. Use a CSV, TSV, .xlsx or .parquet file.")
    encoding = encoding.replace("ascii", "utf-8")
    lines = list(
        islice(io.TextIOWrapper(io.BytesIO(beginning), encoding, "replace"), HEAD_ROWS + 1)
    )
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty.")

    separator = max(_SEPARATORS, key=lambda each: _fitness(lines, each))
    head = list(_split(lines, separator))
    limits.check_shape(0, max(map(len, head)))
    if len(head) > 1 and (len(lines) > HEAD_ROWS or not whole):
        head.pop()  # It may have been cut.
    layout = find_layout(head)
    columns = list(zip_longest(*head[layout.start :], fillvalue=""))
    decimal = decimal_mark(columns, separator)
    padded = [at for at, cells in enumerate(columns) if any(map(_ZERO_PADDED.fullmatch, cells))]
    width = len(layout.names)
    with (
        io.TextIOWrapper(pa.input_stream(source), encoding) as text,
        warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
    ):
        cells = pd.read_csv(
            text,
            sep=r"\s+" if separator == " " else separator,
            decimal=decimal or ".",
            names=range(width),
            dtype=dict.fromkeys(padded, str),
            index_col=False,
            skiprows=layout.start,
            nrows=limits.MAX_CELLS // width + 1,
            skipinitialspace=True,
        )
    limits.check_shape(*cells.shape)
    cells.columns = layout.names
    cells = without_notes(cells)
    # pandas pads a short line with gaps, so only a file that has some needs a second look.
    if cells.iloc[:, min(layout.last_numeric, width - 1)].hasnans:
        with io.TextIOWrapper(pa.input_stream(source), encoding) as text:
            refuse_short_lines(_split(text, separator), layout, len(cells))
    return cells, decimal or ("." if separator == "," else None)


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fitness(lines: list[str], separator: str) -> tuple[int, int]:
    """The right separator sets the most numbers free; without numbers, the most cells."""
    sample = [line[:5000] for line in lines[:: len(lines) // 20 + 1]]
    cells = [cell for line in sample for cell in next(_split([line], separator))]
    numbers = sum(map(is_number, cells))
    return numbers, 0 if numbers or separator == " " else len(cells)
