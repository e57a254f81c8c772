"""The files of stored answers: gzipped JSON lines, a header and then a line for each run."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hiddencause.errors import InputError

FORMAT_VERSION = 1
SUFFIX = ".jsonl.gz"

_DAMAGE = (EOFError, StopIteration, gzip.BadGzipFile, zlib.error)


def read_batch(file: Path) -> Iterator[dict[str, Any]]:
    """The header, and then each run."""
    try:
        with gzip.open(file, "rt") as lines:
            header = json.loads(next(lines))
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(f"A newer hiddencause wrote {file}; upgrade, or delete it.")
            yield header
            yield from map(json.loads, lines)
    except _DAMAGE as error:
        raise InputError(f"{file} is damaged. Delete it, and it is computed again.") from error


def is_damaged(file: Path) -> bool:
    """By gzip's own length and checksum."""
    try:
        return not gzip.decompress(file.read_bytes())
    except _DAMAGE:
        return True
