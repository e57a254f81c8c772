"""Where the table sits in a file: under titles, and above notes."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.phrases import counted, listed
from hiddencause.tables.spelling import is_gap, is_number, to_number

logger = logging.getLogger(__name__)

#: How many rows are examined to find the header and the way that numbers are written.
HEAD_ROWS = 200
_HEAD_CELLS = 10_000
_SUMMARY = re.compile(
    r"(grand |column )?(totals?|sum|summe|means?|average|avg|median|min(imum)?|max(imum)?|count"
    r"|s\.?d|s\.?e\.?m|std|variance|(std?\.?|standard) ?(dev(iation)?|err(or)?))[.:]?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%]|°.?|[kcmµμun]?(g|m|mol|[lL]|s|Hz|Pa|M|U|IU)[23²³]?(/\S+)?|mmHg|years?|days?"
)

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Layout:
    #: One for each column; empty where the header has none.
    names: list[str]
    #: The position of the first row of data.
    start: int
    #: The position of the last column of numbers.
    last_numeric: int


def find_layout(head: Rows) -> Layout:
    """Find the header: the row above the numbers that names the most columns."""
    width = max(map(len, head))
    head = head[: max(30, _HEAD_CELLS // width)]
    cells = [[*row, *[""] * (width - len(row))] for row in head]
    numbers = np.array([[is_number(cell) for cell in row] for row in cells])
    if not numbers.any():
        beginning = " ".join(cell for row in head for cell in _filled(row))[:40]
        raise InputError(f"The table has no rows of numbers; it begins {beginning!r}.")
    texts = ~numbers & np.array([[not is_gap(cell) for cell in row] for row in cells])
    # Titles are at the top, so the lower half shows what each column holds.
    middle = int(np.median(np.flatnonzero(numbers.any(axis=1))))
    numeric = numbers[middle:].sum(axis=0) > texts[middle:].sum(axis=0)
    number_count, text_count = numbers[:, numeric].sum(axis=1), texts[:, numeric].sum(axis=1)

    last_numeric = int(np.flatnonzero(numeric).max(initial=0))

    clean = (text_count == 0) & (2 * number_count > number_count.max())
    first = int(clean.argmax()) if clean.any() else len(head)
    headings = [
        row
        for row in range(first)
        if texts[row].any() and 2 * len(_filled(head[row])) > max(numeric.sum(), min(width, 2))
    ]
    if headings:
        header = max(headings, key=lambda row: (_as_names(head[row]), -number_count[row], row))
    elif first < len(head) and _are_numeric_names(cells[first], cells[first + 1 :], numeric):
        header = first
    else:
        start = int(np.argmax(number_count > 0))
        logger.warning("The table has no header, so its columns are called X1, X2 and so on.")
        return Layout([f"X{number + 1}" for number in range(width)], start, last_numeric)

    start = header + 1
    while start < first and number_count[start] == 0 and text_count[start] > 0:
        start += 1
    _report("above the data", [*head[:header], *head[header + 1 : start]])
    names = [_name(cell) for cell in head[header]]
    if names[0] == "#" and len(head[-1]) == len(names) - 1:  # NumPy's header is a comment.
        return Layout(names[1:], start, last_numeric)
    # R leaves the column of row names out of the header.
    if {len(row) for row in head[start:] if row} == {len(names) + 1} and any(
        _filled(row[-1:]) for row in head[start:]
    ):
        names.insert(0, "")
    for line, row in enumerate(head[start:], start + 1):
        if _filled(row[len(names) :]) and number_count[line - 1]:
            raise InputError(
                f"Line {line} has {len(row)} cells, but the header names {len(names)}. "
                "Put quotes around a cell that contains the separator."
            )
    return Layout(names + [""] * (width - len(names)), start, last_numeric)


def _as_names(row: Sequence[Any]) -> int:
    """How many columns the row would name. Group names repeat, and units are no names."""
    words = [cell for cell in _filled(row) if not is_number(cell)]
    units = sum(bool(_UNIT.fullmatch(word)) for word in words)
    return 0 if 2 * units > len(words) else len(set(words))


def _are_numeric_names(row: Sequence[Any], below: Rows, numeric: np.ndarray) -> bool:
    """Whether a row of numbers names the columns, as years, wavelengths and gene codes do."""
    if is_gap(row[0]) and not any(is_gap(other[0]) for other in below):
        return True
    names, *data = (
        np.array([to_number(str(cell).replace(",", "."), ".") for cell in cells], float)[numeric]
        for cells in (row, *below)
    )
    steps = np.diff(names)
    if len(set(names)) < len(names) or not data:
        return False
    whole_above_fractions = not (names % 1).any() and (np.array(data) % 1 > 0).mean() > 0.75
    others_rise = (np.diff(data) > 0).all(axis=1).mean() > 0.1
    rising = (steps > 0).all() and (len(names) >= 8 or (len(names) >= 3 and (steps == 1).all()))
    return bool(whole_above_fractions or (rising and not others_rise))


def refuse_short_lines(lines: Iterable[list[str]], layout: Layout, rows: int) -> None:
    """Nothing shows which cell a short line lacks, so its numbers may be in the wrong columns.

    A line that has all its numbers may omit empty cells after them, such as a remark.
    """
    named = max((at + 1 for at, name in enumerate(layout.names) if name), default=0)
    last = layout.last_numeric
    below = islice(enumerate(lines, 1), layout.start, None)
    data = ((line, row) for line, row in below if len(row) > 1 or _filled(row))
    for line, row in islice(data, rows):
        if len(row) < named and not _filled(row[last : last + 1]) and any(map(is_number, row)):
            raise InputError(
                f"Line {line} has {counted(len(row), 'cell')}, but the table has {named} columns. "
                "Write NA for each missing value, so that the others stay in their columns."
            )


def without_notes(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the notes and labelled summaries below the data."""
    tail = table.tail(HEAD_ROWS).to_numpy(object).tolist()
    kept = len(tail)
    uses = Counter(cell for row in tail for cell in row if isinstance(cell, str))
    while kept and _is_note(tail[kept - 1], uses):
        kept -= 1
    if not kept:
        return table
    _report("below the data", tail[kept:])
    return table.iloc[: len(table) - len(tail) + kept]


def _is_note(row: Sequence[Any], uses: Counter[str]) -> bool:
    words = [cell for cell in _filled(row) if not (is_number(cell) or is_gap(cell))]
    # A word such as "average" that other rows have too is a category, not a summary's label.
    is_summary = _SUMMARY.fullmatch(" ".join(words)) and all(uses[word] <= 1 for word in words)
    return not any(map(is_number, row)) or bool(is_summary)


def without_blank_rows(table: pd.DataFrame) -> pd.DataFrame:
    blank = table.isna().all(axis="columns")
    return table[~blank] if blank.any() else table


def _filled(row: Sequence[Any]) -> list[str]:
    return [name for name in map(_name, row) if name]


def _name(cell: Any) -> str:
    # A spreadsheet stores the heading 2024 as 2024.0.
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}"
    return "" if cell is None or cell is pd.NA else str(cell).strip()


def _report(where: str, rows: Rows) -> None:
    beginnings = [repr(" ".join(_filled(row))[:40]) for row in rows if _filled(row)]
    if beginnings:
        logger.warning("Left out the rows %s that begin %s.", where, listed(beginnings, 4))
