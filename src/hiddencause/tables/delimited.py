"""Delimited text: its first lines show how it is written, and pandas parses the whole."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import PurePath
from typing import Any, BinaryIO

import chardet
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables import limits
from hiddencause.tables.cells import Cells
from hiddencause.tables.layout import find_layout, head_rows, refuse_short_lines, without_notes
from hiddencause.tables.matrices import refuse_matrix
from hiddencause.tables.options import Options
from hiddencause.tables.spelling import decimal_mark, is_number

_SEPARATORS = "\t;|, "
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
#: A code such as 007 must keep its spelling if it names a sample.
_ZERO_PADDED = re.compile(r"0\d+")
_HEAD_BYTES = 2_000_000


def read_delimited(open_bytes: Callable[[], BinaryIO], name: PurePath, options: Options) -> Cells:
    with open_bytes() as stream:
        beginning = stream.read(_HEAD_BYTES)
    encoding = options.encoding or _encoding(beginning, name)
    most = head_rows(options.header)
    lines = list(islice(io.TextIOWrapper(io.BytesIO(beginning), encoding, "replace"), most + 1))
    if not "".join(lines).strip():
        raise InputError(f"{name} is empty.")

    separator = options.separator or max(_SEPARATORS, key=lambda each: _fitness(lines, each))
    head = list(_split(lines, separator))
    limits.check_shape(0, max(map(len, head)))
    if len(head) > 1 and (len(lines) > most or len(beginning) == _HEAD_BYTES):
        head.pop()  # It may have been cut.
    with io.TextIOWrapper(open_bytes(), encoding, "replace") as text:
        refuse_matrix(
            _split(text, separator), options.decimal or ("." if separator == "," else None)
        )
    layout = find_layout(head, options.header)
    columns = list(zip_longest(*head[layout.start :], fillvalue=""))
    decimal = options.decimal or decimal_mark(columns, separator)
    padded = [at for at, cells in enumerate(columns) if any(map(_ZERO_PADDED.fullmatch, cells))]
    width = len(layout.names)

    def parsed(**how: Any) -> pd.DataFrame:
        with (
            io.TextIOWrapper(open_bytes(), encoding) as text,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ):
            return pd.read_csv(
                text,
                sep=r"\s+" if separator == " " else separator,
                names=range(width),
                index_col=False,
                skiprows=layout.start,
                nrows=limits.MAX_CELLS // width + 1,
                skipinitialspace=True,
                **how,
            )

    def verbatim(positions: list[int]) -> pd.DataFrame:
        return parsed(usecols=positions, dtype=str, na_filter=False)[positions]

    cells = parsed(decimal=decimal or ".", dtype=dict.fromkeys(padded, str))
    limits.check_shape(*cells.shape)
    cells.columns = layout.names
    cells = without_notes(cells)
    # pandas pads a short line with gaps, so only a file that has some needs a second look.
    if cells.iloc[:, min(layout.last_numeric, width - 1)].hasnans:
        with io.TextIOWrapper(open_bytes(), encoding) as text:
            refuse_short_lines(_split(text, separator), layout, len(cells))
    return Cells(cells, verbatim, decimal or ("." if separator == "," else None))


def _encoding(beginning: bytes, name: PurePath) -> str:
    found = chardet.detect(beginning, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with "
            "--encoding, or give it the suffix of its format, such as .xlsx, .parquet or .sav."
        )
    return found["encoding"].replace("ascii", "utf-8")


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
