"""Small results that several jobs of one run need, worked out by the first of them."""

import hashlib
import os
import pickle
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from hiddencause.suite.job_server import SCRATCH

Value = TypeVar("Value")


def remembered(key: object, compute: Callable[[], Value]) -> Value:
    """`key` says all that the value depends on but the code, as nothing outlasts the run.

    Where jobs share no scratch folder, or its disk is full, each computes its own.
    """
    folder = os.environ.get(SCRATCH)
    if not folder:
        return compute()
    name = hashlib.sha256(pickle.dumps(key)).digest()
    with suppress(sqlite3.Error):
        for (stored,) in _memo(folder).execute("SELECT value FROM memo WHERE name = ?", [name]):
            return pickle.loads(stored)
    value = compute()
    with suppress(sqlite3.Error):
        _memo(folder).execute("REPLACE INTO memo VALUES (?, ?)", [name, pickle.dumps(value)])
    return value


@cache
def _memo(folder: str) -> sqlite3.Connection:
    connection = sqlite3.connect(Path(folder, "memo"), isolation_level=None)
    connection.executescript(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
        "CREATE TABLE IF NOT EXISTS memo (name BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID"
    )
    return connection
