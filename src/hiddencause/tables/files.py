"""From a file to cells, with one library call for each format."""

import csv
import io
import logging
import zipfile
import zlib
from pathlib import Path, PurePath
from typing import Any

import pandas as pd
import pyarrow as pa

from hiddencause.errors import InputError
from hiddencause.tables import limits
from hiddencause.tables.cells import Cells
from hiddencause.tables.delimited import read_delimited
from hiddencause.tables.layout import find_layout, head_rows, without_notes
from hiddencause.tables.matrices import refuse_matrix
from hiddencause.tables.options import Options
from hiddencause.tables.phrases import listed, quoted

logger = logging.getLogger(__name__)

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_FEATHER = (".feather", ".ftr", ".arrow", ".ipc")
#: The function of pyreadstat for each format of SPSS, Stata and SAS.
_STATISTICS_PACKAGES = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".xpt": "read_xport",
    ".sas7bdat": "read_sas7bdat",
}
_TYPED = (*_PARQUET, *_FEATHER, *_STATISTICS_PACKAGES)
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
_DAMAGE = (OSError, ValueError, EOFError, csv.Error, pa.ArrowException, zlib.error)

#: A file, or the content of one that cannot be opened a second time.
Source = Path | bytes


def read_file(path: Path, options: Options) -> Cells:
    try:
        _check_size(path, path.stat().st_size)
        source = path if path.is_file() else path.read_bytes()
        if path.suffix.lower() == ".zip":
            return _read_archive(source, path, options)
        if options.sheet is not None and path.suffix.lower() not in _WORKBOOKS:
            raise InputError(f"{path} is not a workbook, so it has no sheet {options.sheet!r}.")
        return _read(source, path, options, options.sheet)
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(
            f"Cannot decode all of {path}. Name its encoding with --encoding, or save it as UTF-8."
        ) from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"Cannot read {path}: {cause}") from error


def refuse_idle_options(options: Options, source: object, *names: str) -> None:
    """An option that changes nothing would let the user believe that it had."""
    if idle := [name for name in names if getattr(options, name) is not None]:
        raise InputError(f"{source} has no use for {listed(idle)}; leave that option out.")


def _check_size(name: PurePath, size: int) -> None:
    is_workbook = name.suffix.lower() in _WORKBOOKS
    limits.check_size(size, limits.MAX_WORKBOOK_BYTES if is_workbook else limits.MAX_FILE_BYTES)


def _opened(source: Source) -> Path | io.BytesIO:
    return io.BytesIO(source) if isinstance(source, bytes) else source


def _read(source: Source, name: PurePath, options: Options, sheet: str | None) -> Cells:
    suffix = name.suffix.lower()
    if suffix in _WORKBOOKS:
        refuse_idle_options(options, name, "separator", "encoding")
        return _read_workbook(source, name, options, sheet)
    if suffix not in _TYPED:
        content = pa.py_buffer(source) if isinstance(source, bytes) else source
        return read_delimited(lambda: pa.input_stream(content, _CODECS.get(suffix)), name, options)
    refuse_idle_options(options, name, "separator", "header")
    if suffix in _STATISTICS_PACKAGES:
        return Cells.of(_read_statistics_package(source, name, options.encoding))
    refuse_idle_options(options, name, "encoding")
    return Cells.of(_read_arrow(source, suffix))


def _read_archive(source: Source, path: Path, options: Options) -> Cells:
    try:
        with zipfile.ZipFile(_opened(source)) as archive:
            # macOS adds a hidden companion to every file.
            members = {
                each.filename: each
                for each in archive.infolist()
                if not each.is_dir() and not PurePath(each.filename).name.startswith(".")
            }
            if not members:
                raise InputError(f"{path} is empty.")
            chosen = next(iter(members)) if len(members) == 1 else options.sheet
            if chosen not in members:
                raise InputError(f"{path} holds {quoted(members)}. Choose one with --sheet NAME.")
            name = path / chosen
            sheet = None if options.sheet == chosen else options.sheet
            if sheet is not None and name.suffix.lower() not in _WORKBOOKS:
                raise InputError(f"{path} holds only {chosen!r}, not {sheet!r}.")
            _check_size(name, members[chosen].file_size)
            content = archive.read(chosen)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    return _read(content, name, options, sheet)


def _read_arrow(source: Source, suffix: str) -> pd.DataFrame:
    from pyarrow import feather, parquet

    if suffix in _PARQUET:
        with parquet.ParquetFile(_opened(source), pre_buffer=False) as file:
            limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
            columns = file.read(use_pandas_metadata=True)
    else:
        columns = feather.read_table(_opened(source))
        limits.check_shape(*columns.shape)
    # As doubles, long codes with a gap among them would lose their last digits.
    exact = {pa.int64(): pd.Int64Dtype()}
    table = columns.to_pandas(split_blocks=True, self_destruct=True, types_mapper=exact.get)
    # Saved row names become a column, as they are in every other format.
    if table.index.names == [None] and table.index.dtype.kind != "O":
        table.index = pd.RangeIndex(len(table))
        return table
    names = [name or "" for name in table.index.names]
    return table.reset_index(names=names, allow_duplicates=True)


def _read_statistics_package(source: Source, name: PurePath, encoding: str | None) -> pd.DataFrame:
    """Labelled values stay numbers, and those that the file declares missing are gaps."""
    import pyreadstat

    read = getattr(pyreadstat, _STATISTICS_PACKAGES[name.suffix.lower()])
    given = {"encoding": encoding.removesuffix("-sig")} if encoding else {}
    try:
        columns = read(_opened(source), metadataonly=True, **given)[1].number_columns
        limits.check_shape(0, columns)
        most = limits.MAX_CELLS // max(columns, 1) + 1
        table = read(_opened(source), row_limit=most, **given)[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, TypeError) as error:
        raise InputError(f"Cannot read {name}: {error}") from error
    limits.check_shape(*table.shape)
    return table


def _read_workbook(source: Source, name: PurePath, options: Options, sheet: str | None) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_object(_opened(source)) as workbook:
            names = workbook.sheet_names
            if sheet is not None and sheet not in names:
                raise InputError(f"{name} has no sheet {sheet!r}, only {quoted(names)}.")
            visible = [
                each.name
                for each in workbook.sheets_metadata
                if each.visible == SheetVisibleEnum.Visible
            ]
            sheets = [
                workbook.get_sheet_by_name(each, load_merged_cells=False)
                for each in ([sheet] if sheet else visible or names)
            ]
    except CalamineError as error:
        raise InputError(f"Cannot read the workbook {name}: {error}") from error
    largest = max(sheets, key=lambda each: each.height * each.width)
    if not largest.height:
        choice = f" Choose from {quoted(names)} with --sheet." if len(names) > 1 else ""
        raise InputError(f"The sheet {largest.name!r} of {name} is empty.{choice}")
    empty = [each.name for each in sheets if not each.height]
    others = [each for each in names if each not in (largest.name, *empty)]
    if others and sheet is None:
        logger.warning(
            "Read the largest visible sheet, %r, and not %s.", largest.name, quoted(others)
        )
    limits.check_shape(largest.height, largest.width)
    # Rows keep the numbers that the spreadsheet shows.
    above = (largest.start or (0, 0))[0] if options.header else 0
    rows: list[list[Any]] = [*[[""] * largest.width] * above, *largest.to_python()]
    refuse_matrix(rows, options.decimal)
    layout = find_layout(rows[: head_rows(options.header)], options.header)
    cells = pd.DataFrame(rows[layout.start :], columns=layout.names, dtype=object)
    return Cells.of(without_notes(cells.mask(cells == "")).infer_objects())
