"""`@kernel`: numba's `njit` with a cache that notices changes in other files."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_dir

from hiddencause.sources import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_REORDER = {"reassoc", "contract"}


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
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # numba reads the folder as it makes a cache, so other users of numba keep their own.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, _cache_folder(function.__module__)
    try:
        dispatcher._cache = _QuickCache(function)
    finally:
        config.CACHE_DIR = theirs
    return cast(Function, dispatcher)


class _QuickCache(FunctionCache):
    """numba's cache, less its import of the whole compiler, which a warm start does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _cache_folder(module: str) -> str:
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("hiddencause")
    return str(Path(root, "kernels", fingerprint(module)))


class _CompilationNotice(event.Listener):
    """Tells the user, once, why the first run pauses."""

    said = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith("hiddencause"):
            self.said = True
            print("hiddencause is compiling; only the first run waits for this.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        """The listener interface asks for this; there is nothing to add."""


event.register("numba:compile", _CompilationNotice())
