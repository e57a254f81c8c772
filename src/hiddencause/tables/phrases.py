"""Names from a user's table, as they appear in messages."""

from collections.abc import Iterable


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
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
