"""The names of the columns, from a header of one row or several."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.tables.spelling import is_number

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%]|°.?|[kcmµμun]?(g|m|mol|[lL]|s|Hz|Pa|M|U|IU)[23²³]?(/\S+)?|mmHg|years?|days?"
)

Row = Sequence[Any]


def as_name(cell: Any) -> str:
    # A spreadsheet stores the heading 2024 as 2024.0.
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}"
    return "" if cell is None or cell is pd.NA else str(cell).strip()


def filled(row: Row) -> list[str]:
    return [name for name in map(as_name, row) if name]


def are_units(row: Row) -> bool:
    words = [cell for cell in filled(row) if not is_number(cell)]
    return 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words)


def name_count(row: Row) -> int:
    """How many columns the row would name. Group names repeat, and units are no names."""
    return 0 if are_units(row) else len({cell for cell in filled(row) if not is_number(cell)})


def joined(rows: Sequence[Row]) -> list[str]:
    """Each column's cells from the top down. A merged cell holds its text in its first column."""
    grid = [[as_name(cell) for cell in row] for row in rows]
    width = max(map(len, grid))
    names, previous = [], [""] * len(grid)
    for at in range(width):
        parts = [row[at] if at < len(row) else "" for row in grid]
        top = next((level for level, part in enumerate(parts) if part), 0)
        parts[:top] = previous[:top]
        names.append(" ".join(dict.fromkeys(filter(None, parts))))
        previous = parts
    return names


def names_from(rows: Sequence[Row], main: int) -> tuple[list[str], list[int]]:
    """The names in the `main` row, and the rows used: others help only where it falls short."""
    names = [as_name(cell) for cell in rows[main]]
    helpers = [at for at, row in enumerate(rows) if at == main or not are_units(row)]
    padded = names + [""] * (max(map(len, rows)) - len(names))
    repeats = len(set(filled(names))) < len(filled(names))
    merged = any(
        not padded[at] and filled(rows[level][at : at + 1])
        for level in helpers
        for at in range(1, len(padded))
    )
    if len(helpers) > 1 and (repeats or merged):
        return joined([rows[at] for at in helpers]), helpers
    # The heading of the labels may stand in another row.
    for level in helpers:
        names[:1] = filled(names[:1]) or filled(rows[level][:1]) or [""]
    return names, [main]


def repeats_under_groups(groups: Row, row: Row, numeric: np.ndarray) -> bool:
    """Whether numbers such as 1, 2, 3, 1, 2, 3 are the second row of a header."""
    blocks: dict[str, list[str]] = {}
    group = ""
    for at in np.flatnonzero(numeric).tolist():
        group = as_name(groups[at]) or group
        blocks.setdefault(group, []).append(as_name(row[at]))
    shared = [tuple(cells) for cells in blocks.values() if len(cells) > 1]
    return len(shared) > 1 and len(set(shared)) == 1 and len(set(shared[0])) == len(shared[0])
