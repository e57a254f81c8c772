"""The one exception that blames the input rather than the program."""

import difflib
from collections.abc import Collection


class InputError(ValueError):
    """Something the user gave cannot be used; the message names the cause and the remedy."""


def one_line(error: InputError | OSError) -> str:
    """The message for a fault of the input, or of a file system that is full or read-only."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """A message that names the nearest valid choice, and then all of them."""
    return f"Unknown {kind} {name!r}.{suggestion(name, known)} Choose from: {', '.join(known)}."


def suggestion(name: object, known: Collection[str]) -> str:
    """A sentence to append to a message; empty if no known name is close."""
    close = difflib.get_close_matches(str(name), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
