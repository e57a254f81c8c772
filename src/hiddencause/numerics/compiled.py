"""`@kernel`: numba's `njit` with a cache that notices changes in other files."""

import io
import os
import pickletools
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_dir

from hiddencause.sources import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_REORDER = {"reassoc", "contract"}
#: An index holds numba's version and a table; a file of code holds one object.
_PICKLES_IN = {".nbi": 2, ".nbc": 1}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code for later processes."""
    return _compile(function, _nrt=True, fastmath=False)


def reordered_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they use vector instructions."""
    return _compile(function, _nrt=True, fastmath=_REORDER)


def inner_kernel(function: Function) -> Function:
    """A reordered kernel that only other kernels call, and that allocates nothing.

    It skips numba's reference counting, which otherwise costs more than the arithmetic when
    tuples of arrays are passed around, and the wrapper for Python, which is slow to compile.
    """
    return _compile(
        function, _nrt=False, fastmath=_REORDER, no_cpython_wrapper=True, no_cfunc_wrapper=True
    )


def inlined_kernel(function: Function) -> Function:
    """A small helper that is pasted into the kernels that call it."""
    return _compile(function, inline="always")


def _compile(function: Function, **options: Any) -> Function:
    folder = _cache_folder(function.__module__)
    # numba reads this setting as it decorates, so other users of numba keep their own folder.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        decorate = numba.njit(cache=bool(folder), nogil=True, error_model="numpy", **options)
        return cast(Function, decorate(function))
    finally:
        config.CACHE_DIR = theirs


@cache
def _cache_folder(module: str) -> str:
    """Where the module's machine code is kept; empty if nothing can be written there.

    numba itself would then write beside the source, where a change in an imported file goes
    unnoticed.
    """
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("hiddencause"), "kernels")
    folder = root / fingerprint(module)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for place in (folder, *folder.glob("*/")):
            with tempfile.TemporaryFile(dir=place) as probe:
                probe.write(b"A full disk takes an empty file.")
        _delete_truncated(folder)
    except OSError as error:
        _say_once(
            f"hiddencause cannot keep compiled code in {root} ({error.strerror}), so every run "
            "compiles. Set NUMBA_CACHE_DIR to a folder that can be written."
        )
        return ""
    return str(folder)


def _delete_truncated(folder: Path) -> None:
    """Reading every file takes half a second, so only those written since the last look are."""
    stamp = folder / "checked"
    since = stamp.stat().st_mtime_ns if stamp.exists() else 0
    for file in folder.glob("*/*.nb[ic]"):
        if file.stat().st_ctime_ns >= since and _is_truncated(file):
            file.unlink(missing_ok=True)
    stamp.touch()


def _is_truncated(file: Path) -> bool:
    """numba stores pickles. It compiles again for a missing one, but crashes on half of one."""
    stream = io.BytesIO(file.read_bytes())
    try:
        for _ in range(_PICKLES_IN[file.suffix]):
            list(pickletools.genops(stream))
    except ValueError:
        return True
    return False


@cache
def _say_once(notice: str) -> None:
    print(notice, file=sys.stderr)


class _CompilationNotice(event.Listener):
    """Tells the user, once, why the first run pauses."""

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("hiddencause"):
            _say_once("hiddencause is compiling; only the first run waits for this.")

    def on_end(self, ended: event.Event) -> None:
        """The listener interface asks for this; there is nothing to add."""


event.register("numba:compile", _CompilationNotice())
