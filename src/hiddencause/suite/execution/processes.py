"""A process and all that it started: finding, measuring and ending them."""

import os
import signal
import sys
from contextlib import suppress

import psutil

#: Inherited by every program that a worker starts, so that even a detached one can be found.
TAG = "HIDDENCAUSE_WORKER"
_MEGABYTE = 10**6


def descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def own_descendants() -> list[psutil.Process]:
    """Mostly there are none, which Linux can say without a look at every process."""
    if sys.platform == "linux":
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return []
    return descendants(psutil.Process())


def usage(processes: list[psutil.Process]) -> tuple[float, float]:
    """Their CPU seconds, with those of children that have ended, and their resident MB."""
    seconds = resident = 0.0
    for process in processes:
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
            resident += process.memory_info().rss
    return seconds, resident / _MEGABYTE


def kill_family(root: psutil.Process, tag: str) -> None:
    """Its descendants, its process group, and whatever carries its `tag`."""
    tagged = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(TAG) == tag
    ]
    for process in [*descendants(root), *tagged]:
        with suppress(psutil.Error):
            process.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(root.pid, signal.SIGKILL)


def describe_exit(code: int) -> str:
    if code < 0:
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"
