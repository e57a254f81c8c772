"""The one exception that blames the input rather than the program."""

import difflib
from collections.abc import Collection


class InputError(ValueError):
    """Something the user gave cannot be used; the message names the cause and the remedy."""


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """A message that names the nearest valid choice, and then all of them."""
    return f"Unknown {kind} {name!r}.{suggestion(name, known)} Choose from: {', '.join(known)}."


def suggestion(name: object, known: Collection[str]) -> str:
    """A sentence to append to a message; empty if no known name is close."""
    close = difflib.get_close_matches(str(name), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
