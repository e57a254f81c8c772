"""Paragraphs and tables for a terminal."""

import textwrap
from collections.abc import Sequence

from hiddencause.tables.phrases import printable

WIDTH = 100
_INDENT, _GAP = "    ", "    "


def wrapped(text: str, indent: str = "  ") -> list[str]:
    """A no-break space holds words together, and becomes a plain one."""
    lines = textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line.replace("\xa0", " ") for line in lines]


def aligned(columns: dict[str, list[str]]) -> list[str]:
    """A table with the first column flush left and the others flush right, less empty ones."""
    filled = [[title, *cells] for title, cells in columns.items() if any(cells)]
    return [f"{_INDENT}{row}".rstrip() for row in _joined(filled, "  ")]


def flowed(columns: Sequence[Sequence[str]]) -> list[str]:
    """A table without titles, with as many of its rows on a line as fit."""
    cells = _joined([each for each in columns if any(each)], " ")
    across = max(1, (WIDTH - len(_INDENT) + len(_GAP)) // (len(cells[0]) + len(_GAP)))
    starts = range(0, len(cells), across)
    return [f"{_INDENT}{_GAP.join(cells[at : at + across])}".rstrip() for at in starts]


def _joined(columns: Sequence[Sequence[str]], gap: str) -> list[str]:
    padded = []
    for at, column in enumerate(columns):
        cells = list(map(printable, column))
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if at else cell.ljust(width) for cell in cells])
    return [gap.join(row) for row in zip(*padded, strict=True)]
