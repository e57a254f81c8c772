"""Where the table sits in a file: under titles, and above notes."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.labels import is_summary_word, patterns_of_samples, spelling_pattern
from hiddencause.tables.names import (
    Row,
    as_name,
    filled,
    joined,
    name_count,
    names_from,
    repeats_under_groups,
)
from hiddencause.tables.phrases import counted, listed
from hiddencause.tables.spelling import is_gap, is_number, to_number

logger = logging.getLogger(__name__)

#: How many rows are examined to find the header and the way that numbers are written.
HEAD_ROWS = 200
_HEAD_CELLS = 10_000

Rows = Sequence[Row]


@dataclass(frozen=True)
class Layout:
    #: One for each column; empty where the header has none.
    names: list[str]
    #: The position of the first row of data.
    start: int
    #: The position of the last column of numbers.
    last_numeric: int


def head_rows(header: tuple[int, ...] | None) -> int:
    """How many rows `find_layout` wants."""
    return HEAD_ROWS + max(header or [0])


def find_layout(head: Rows, header: tuple[int, ...] | None = None) -> Layout:
    """Find the header, unless it is given: the rows above the numbers that name the columns."""
    top = max(header or [0])
    if top >= len(head):
        raise InputError(f"The header cannot be line {top + 1}; the table has {len(head)}.")
    width = max(map(len, head))
    head = head[: top + max(30, _HEAD_CELLS // width)]
    cells = [[*row, *[""] * (width - len(row))] for row in head]
    numbers = np.array([[is_number(cell) for cell in row] for row in cells])
    if not numbers[top:].any():
        beginning = " ".join(cell for row in head for cell in filled(row))[:40]
        raise InputError(f"The table has no rows of numbers; it begins {beginning!r}.")
    texts = ~numbers & np.array([[not is_gap(cell) for cell in row] for row in cells])
    # Titles are at the top, so the lower half shows what each column holds.
    middle = top + int(np.median(np.flatnonzero(numbers[top:].any(axis=1))))
    numeric = numbers[middle:].sum(axis=0) > texts[middle:].sum(axis=0)
    number_count, text_count = numbers[:, numeric].sum(axis=1), texts[:, numeric].sum(axis=1)
    last_numeric = int(np.flatnonzero(numeric).max(initial=0))

    clean = (text_count == 0) & (2 * number_count > number_count.max())
    first = _first_clean_row(cells, clean, numeric)
    if header:
        names, used = joined([head[row] for row in header]), list(header)
    elif header is None and (
        found := _find_header(head, cells, first, texts, number_count, numeric)
    ):
        names, used = found
    else:
        start = int(np.argmax(number_count > 0))
        if header is None:
            logger.warning("The table has no header, so its columns are called X1, X2 and so on.")
        _report("above the data", head[:start])
        return Layout([f"X{number + 1}" for number in range(width)], start, last_numeric)

    start = used[-1] + 1
    # Questions, units and codes may follow the names. Among them, a blank row is no sample.
    for below in range(start, first):
        if number_count[below]:
            break
        if text_count[below]:
            start = below + 1
    _report("above the data", [head[row] for row in range(start) if row not in used])
    if names[:1] == ["#"] and len(head[-1]) == len(names) - 1:  # NumPy's header is a comment.
        return Layout(names[1:], start, last_numeric)
    # R leaves the column of row names out of the header.
    if {len(row) for row in head[start:] if row} == {len(names) + 1} and any(
        filled(row[-1:]) for row in head[start:]
    ):
        names.insert(0, "")
    for line, row in enumerate(head[start:], start + 1):
        if filled(row[len(names) :]) and number_count[line - 1]:
            raise InputError(
                f"Line {line} has {len(row)} cells, but the header names {len(names)}. "
                "Put quotes around a cell that contains the separator, or correct the guess with "
                "--separator or --header."
            )
    return Layout(names + [""] * (width - len(names)), start, last_numeric)


def _first_clean_row(cells: Rows, clean: np.ndarray, numeric: np.ndarray) -> int:
    """The first row of nothing but numbers, unless they name groups above the real names."""
    for row in np.flatnonzero(clean).tolist():
        groups = [cells[row][at] for at in np.flatnonzero(numeric).tolist()]
        below = [cells[min(row + 1, len(cells) - 1)][at] for at in np.flatnonzero(numeric).tolist()]
        is_top = not any(map(filled, cells[:row])) and len(set(groups)) < len(groups)
        if not (is_top and name_count(below) > 1 and not any(map(is_number, below))):
            return row
    return len(cells)


def _find_header(
    head: Rows,
    cells: Rows,
    first: int,
    texts: np.ndarray,
    number_count: np.ndarray,
    numeric: np.ndarray,
) -> tuple[list[str], list[int]] | None:
    """The names and the rows that they come from."""
    if 0 < first < len(head) and repeats_under_groups(cells[first - 1], cells[first], numeric):
        return joined(head[first - 1 : first + 1]), [first - 1, first]
    enough = max(numeric.sum(), min(len(numeric), 2))
    headings = [
        row for row in range(first) if texts[row].any() and 2 * len(filled(head[row])) > enough
    ]
    if not headings:
        if first < len(head) and _are_numeric_names(cells[first], cells[first + 1 :], numeric):
            return [as_name(cell) for cell in head[first]], [first]
        return None

    def merit(row: int) -> tuple[int, int]:
        return name_count(head[row]), -number_count[row]

    def belongs(row: int, main: int) -> bool:
        """Whether this is more of the header, and not a title, a comment or a sample."""
        if not 0 <= row < first or not filled(head[row]):
            return False
        if row > main:
            return not number_count[row] and (
                texts[row, numeric].any() or not filled(head[main][:1])
            )
        is_comment = as_name(head[row][0]).startswith("#")
        return (
            not is_comment and len(head[row]) >= len(head[main]) - 1 and bool(filled(head[row][1:]))
        )

    main = low = high = max(headings, key=lambda row: (*merit(row), row))
    while belongs(low - 1, main):
        low -= 1
    while belongs(high + 1, main):
        high += 1
    # Survey tools put the names first, and below them the questions and their own codes.
    main = max(range(low, high + 1), key=lambda row: (*merit(row), -row))
    names, used = names_from(head[low : high + 1], main - low)
    # pandas writes the name of its index on a line of its own.
    if high > main and filled(head[high]) == names[:1]:
        used = sorted({*used, high - low})
    return names, [low + row for row in used]


def _are_numeric_names(row: Row, below: Rows, numeric: np.ndarray) -> bool:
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
    data = ((line, row) for line, row in below if len(row) > 1 or filled(row))
    for line, row in islice(data, rows):
        if len(row) < named and not filled(row[last : last + 1]) and any(map(is_number, row)):
            raise InputError(
                f"Line {line} has {counted(len(row), 'cell')}, but the table has {named} columns. "
                "Write NA for each missing value, so that the others stay in their columns."
            )


def without_notes(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the notes and labelled summaries below the data."""
    tail = table.tail(HEAD_ROWS).to_numpy(object).tolist()
    uses = Counter(cell for row in tail for cell in row if isinstance(cell, str))
    samples = patterns_of_samples([row[0] for row in tail if any(map(is_number, row))])
    kept = len(tail)
    while kept and _is_note(tail[kept - 1], uses, samples):
        kept -= 1
    if not kept or not any(map(filled, tail[kept:])):
        return table
    _report("below the data", tail[kept:])
    return table.iloc[: len(table) - len(tail) + kept]


def _is_note(row: Row, uses: Counter[str], samples: set[str]) -> bool:
    if filled(row[:1]) and not is_number(row[0]) and spelling_pattern(row[0]) in samples:
        return False
    words = [cell for cell in filled(row) if not (is_number(cell) or is_gap(cell))]
    # A word such as "average" that other rows have too is a category, not a summary's label.
    is_summary = is_summary_word(" ".join(words)) and all(uses[word] <= 1 for word in words)
    return not any(map(is_number, row)) or is_summary


def _report(where: str, rows: Rows) -> None:
    beginnings = [repr(" ".join(filled(row))[:40]) for row in rows if filled(row)]
    if beginnings:
        logger.warning("Left out the rows %s that begin %s.", where, listed(beginnings, 4))
