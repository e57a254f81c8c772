"""Names from a user's table, as they appear in messages."""

import re
from collections.abc import Collection, Iterable

#: Controls, line separators, changes of the writing direction, and what is no character at all.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def listed(phrases: Iterable[str], most: int = 12) -> str:
    """`a, b and c`, or the first few and a count of the rest."""
    shown = list(phrases)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(names: Iterable[object]) -> str:
    return listed(repr(str(name)) for name in names)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Control characters spelt out, so that they cannot steer a terminal or break XML."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def distinctly_printable(names: Collection[str]) -> dict[str, str]:
    """Each name as `printable` gives it, with primes where that is already another's."""
    shown = {name: name for name in names if printable(name) == name}
    for name in names:
        if name not in shown:
            text = printable(name)
            while text in shown.values():
                text += "'"
            shown[name] = text
    return shown
