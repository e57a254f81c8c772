"""What a user can say about a table, where the reader would otherwise guess."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, TypedDict, cast

from pandas.api.types import is_list_like

from hiddencause.errors import InputError, unknown

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_LAST_HEADER_LINE = 10_000


class ReadingOptions(TypedDict, total=False):
    """The keywords of every function that reads a table. None leaves the choice to the reader."""

    #: The sheet of a workbook, or the file in a zip archive.
    sheet: str | None
    #: Whether the rows are the variables.
    transpose: bool | None
    separator: str | None
    decimal: str | None
    #: The line or lines with the names, counted from 1; False if there is none.
    header: int | Iterable[int] | Literal[False] | None
    encoding: str | None
    #: Codes for a missing value: one, several, or a mapping from a column to its own.
    missing: Any


@dataclass(frozen=True)
class Options:
    """`ReadingOptions`, checked and in one spelling."""

    sheet: str | None = None
    transpose: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    #: Positions from 0, ascending; empty if there is no header.
    header: tuple[int, ...] | None = None
    encoding: str | None = None
    #: The codes of each column; those under None hold for the columns that are not listed.
    missing: Mapping[str | None, list[Any]] | None = None


def checked(given: ReadingOptions) -> Options:
    for name in given.keys() - ReadingOptions.__annotations__:
        raise InputError(unknown("option", name, ReadingOptions.__annotations__))
    sheet, decimal, missing = given.get("sheet"), given.get("decimal"), given.get("missing")
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    return Options(
        None if sheet is None else str(sheet),
        given.get("transpose"),
        _separator(given.get("separator")),
        decimal,
        _header(given.get("header")),
        _encoding(given.get("encoding")),
        None if missing is None else _codes(missing),
    )


def as_list(one_or_several: Any) -> list[Any]:
    several = is_list_like(one_or_several) and not isinstance(one_or_several, Mapping)
    return list(cast(Iterable, one_or_several)) if several else [one_or_several]


def _separator(given: Any) -> str | None:
    if given is None:
        return None
    separator = _SEPARATOR_NAMES.get(str(given).lower(), str(given))
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f"separator must be one ASCII character, 'tab' or 'space', not {given!r}.")
    return separator


def _header(given: Any) -> tuple[int, ...] | None:
    if given is None:
        return None
    if given is False:
        return ()
    lines = as_list(given)
    if not all(isinstance(n, Integral) and 1 <= int(n) <= _LAST_HEADER_LINE for n in lines):
        raise InputError(
            f"header must be the line or lines with the names, from 1 to {_LAST_HEADER_LINE:,}, "
            f"not {given!r}. If there is none, use --header none, or header=False in Python."
        )
    return tuple(sorted({int(line) - 1 for line in lines}))


def _encoding(given: Any) -> str | None:
    if given is None:
        return None
    try:
        "a".encode(given)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"Unknown encoding {given!r}. Use a name such as utf-8, cp1251 or shift_jis."
        ) from error
    # A byte-order mark is no part of the first name.
    return "utf-8-sig" if codecs.lookup(given).name == "utf-8" else given


def _codes(given: Any) -> dict[str | None, list[Any]]:
    codes: dict[str | None, list[Any]] = {}
    for entry in as_list(given) or [""]:
        for column, these in entry.items() if isinstance(entry, Mapping) else [(None, entry)]:
            known = codes.setdefault(None if column is None else str(column), [])
            known += [code for code in as_list(these) if str(code).strip()]
    return codes
