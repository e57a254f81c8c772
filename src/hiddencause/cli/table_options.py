"""The options of every command that reads a table."""

import argparse
from typing import Any

_NAMES = ("sheet", "transpose", "separator", "decimal", "header", "encoding", "missing")


def add_table_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading the table (by default, as the file suggests)"
    ).add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the file in a zip archive")
    add(
        "--transpose",
        action=argparse.BooleanOptionalAction,
        help="whether the rows are variables and the columns samples",
    )
    add("--separator", metavar="CHAR", help="what separates cells: a character, tab or space")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add(
        "--header",
        metavar="LINES",
        type=_lines,
        help="the line with the names, counted from 1; several to join, as 1,2; or none",
    )
    add("--encoding", metavar="NAME", help="of a text file, such as cp1251 or shift_jis")
    add(
        "--missing",
        metavar="[NAME=]CODE",
        action="append",
        type=_code,
        help="a code for a missing value, in all columns or in one; '' for none (repeatable)",
    )


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """As keywords for `read_table`, or for a function that passes them on to it."""
    return {name: getattr(args, name) for name in _NAMES}


def _lines(text: str) -> list[int]:
    try:
        return [] if text.lower() == "none" else [int(line) for line in text.split(",")]
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"write 1, or 1,2, or none, not {text!r}") from error


def _code(text: str) -> str | dict[str, str]:
    name, equals, code = text.rpartition("=")
    return {name: code} if equals else code
