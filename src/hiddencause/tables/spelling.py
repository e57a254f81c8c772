"""Numbers as people write them: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `12%`."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError

#: In a column of numbers these stand for a missing value, in any letter case.
_GAPS = {
    "",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "null",
    "none",
    "missing",
    "-",
    "--",
    ".",
    "?",
    "*",
}
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_ENOUGH_VOTES = 500
_BARE = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?", re.ASCII)
_UNIT = re.compile(r"[$€£¥%]")
_ACCOUNTED = re.compile(r"\([^-+]+\)|[^-+]+-")
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "—": "-", "’": "'"})


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} ']\d{{3}})+)"
    digits = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?"
    return re.compile(rf"[+-]?({digits}|inf|infinity)", re.IGNORECASE | re.ASCII)


_NUMBER = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def _plain(text: str) -> str:
    """Without padding, units, no-break spaces and typographic signs."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    text = _UNIT.sub("", text).strip()
    # Accountants write -12 as (12) or 12-.
    return f"-{text.strip('()- ')}" if _ACCOUNTED.fullmatch(text) else text


def _is_bare(cell: Any) -> bool:
    """Spelt as programs write numbers, which is most cells."""
    return isinstance(cell, str) and _BARE.fullmatch(cell) is not None


def is_gap(cell: Any) -> bool:
    if isinstance(cell, str):
        text = cell.strip()
        return (text if text.isascii() else text.translate(_LOOKALIKES)).lower() in _GAPS
    return pd.isna(cell) is True


def is_number(cell: Any) -> bool:
    """Whether the cell is a number with either decimal mark, or a truth value."""
    if _is_bare(cell):
        return True
    if isinstance(cell, str):
        text = _plain(cell)
        number = _NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text)
        return bool(number) or text.lower() in _TRUTHS
    return pd.api.types.is_number(cell) and not is_gap(cell)


def decimal_mark(columns: Iterable[Sequence[Any]], separator: str | None = None) -> str | None:
    """The mark that these columns use, or None if no number shows one."""
    votes = dict.fromkeys(_NUMBER, 0)
    doubtful = None
    for column in columns:
        if max(votes.values()) > _ENOUGH_VOTES:
            break
        texts = [_plain(cell) for cell in column if isinstance(cell, str)]
        # 1.234 among 567 and 89 may have a thousands point; among 5.670 it has not.
        among_whole = separator == ";" and any(text.isdigit() for text in texts)
        for text in texts:
            marks = [mark for mark, grammar in _NUMBER.items() if grammar.fullmatch(text)]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks and ("," in text or ("." in text and among_whole)):
                doubtful = text
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful is None or separator == ",":
        return None
    if separator == ";" and "," in doubtful:
        return ","
    raise InputError(
        f"{doubtful!r} could be {doubtful.replace(',', '.')} or {re.sub('[.,]', '', doubtful)}, "
        "and no other number settles it. Name the decimal mark with --decimal . or --decimal ,"
    )


def to_number(cell: Any, decimal: str) -> float | None:
    """The cell's value: NaN for a gap, None for anything else that is not a number."""
    if _is_bare(cell) and (decimal == "." or "." not in cell):
        return float(cell)
    if is_gap(cell):
        return np.nan
    if not isinstance(cell, str):
        return float(cell) if is_number(cell) and not isinstance(cell, complex) else None
    text = _plain(cell)
    if not _NUMBER[decimal].fullmatch(text):
        return _TRUTHS.get(text.lower())
    digits = text.replace("," if decimal == "." else ".", "").replace(" ", "").replace("'", "")
    return float(digits.replace(",", "."))


def unreadable(column: pd.Series, decimal: str = ".") -> list[Any]:
    """The distinct cells that keep a column from being numbers."""
    cells = column.unique()
    readings = zip(cells, _to_numbers(cells, decimal), strict=True)
    return [cell for cell, number in readings if number is None]


def _to_numbers(cells: Iterable[Any], decimal: str) -> list[float | None]:
    """As `to_number`, for the cells of one column."""
    numbers, units = [], []
    for cell in cells:
        numbers.append(number := to_number(cell, decimal))
        is_a_gap = number is not None and math.isnan(number)
        units.append(None if is_a_gap else "".join(_UNIT.findall(str(cell))))
    # Either 12% and 0.12 are the same or they are not; a unit must be on every cell or none.
    if len(set(units) - {None}) > 1:
        return [None if unit else number for number, unit in zip(numbers, units, strict=True)]
    return numbers


def typed(column: pd.Series, decimal: str) -> pd.Series:
    """The column as floats if every cell is a number or a gap, otherwise as trimmed text."""
    # The first rows dismiss most columns of text without a pass over a long table.
    if not unreadable(column.head(100), decimal):
        codes, cells = pd.factorize(column, use_na_sentinel=False)
        if None not in (numbers := _to_numbers(cells, decimal)):
            return pd.Series(np.array(numbers, float)[codes], column.index, name=column.name)
    text = column.map(lambda cell: str(cell).strip(), na_action="ignore")
    return text.mask(text == "")
