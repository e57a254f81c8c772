"""Calls that may crash, hang, or eat the machine, made in a process that can be killed.

The worker serves call after call until one of them ends it. It starts in the platform's default
way, so what it is given must be picklable: Linux forks, which saves the imports, and macOS spawns.

The pools of `concurrent.futures`, loky and pebble cannot stand in. None limits the memory or
counts the CPU time of a whole process tree, or ends the programs that a call has started.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Self

import psutil

from hiddencause.suite.execution.processes import (
    TAG,
    descendants,
    describe_exit,
    kill_family,
    own_descendants,
    usage,
)

_POLL_SECONDS = 0.1
#: Finding a worker's processes means reading all of the machine's, so it is done less often.
_LONGEST_SEARCH_GAP = 1.0
_KEPT_OUTPUT = 4000
_REASON_LENGTH = 300


@dataclass(frozen=True)
class Outcome:
    #: `ok`, `error`, `timeout`, `memory` or `invalid`.
    status: str
    #: One line on why the call failed.
    reason: str = ""
    #: CPU time of the worker and the processes under it.
    seconds: float = 0.0
    wall_seconds: float = 0.0
    value: Any = None
    #: The end of what a failed call printed, with its traceback.
    output: str = ""
    #: Whether the worker is unfit for another call.
    fatal: bool = False


class Failure(Exception):
    """Raised by a call that knows its own status and reason."""

    def __init__(self, status: str, reason: str, fatal: bool = False) -> None:
        super().__init__(reason)
        self.status, self.fatal = status, fatal


class Worker:
    """Calls the function that `load` returns, within `timeout` seconds and `memory` MB each.

    `load` runs in the worker and off the clock: it is the place for imports and compilation.
    """

    def __init__(
        self,
        load: Callable[[], Callable[..., Any]],
        timeout: float,
        memory: float,
        load_timeout: float = 900,
    ) -> None:
        self._load, self._load_timeout = load, load_timeout
        self._timeout, self._memory = timeout, memory
        self._session: _Session | None = None
        self._failed_load: Outcome | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def call(self, *arguments: Any) -> Outcome:
        session = self.start()
        if isinstance(session, Outcome):
            return session
        session.send(arguments)
        outcome = session.await_outcome(self._timeout, self._memory)
        if outcome.fatal or outcome.status in ("timeout", "memory"):
            self._stop()
        return outcome

    def start(self) -> "_Session | Outcome":
        """A loaded worker, or why there is none. `call` does this itself."""
        if self._failed_load:
            return self._failed_load
        if self._session is None or not self._session.process.is_alive():
            self._stop()
            self._session = _Session(self._load)
            loaded = self._session.await_outcome(self._load_timeout, self._memory)
            if loaded.status != "ok":
                self._stop()
                reason = f"While loading: {loaded.reason}"
                self._failed_load = Outcome(loaded.status, reason, output=loaded.output)
                return self._failed_load
        return self._session

    def _stop(self) -> None:
        if self._session:
            self._session.kill()
            self._session = None


class _Session:
    """One worker process, from its start to its end."""

    def __init__(self, load: Callable[[], Callable[..., Any]]) -> None:
        self._tag = uuid.uuid4().hex
        self._requests, theirs = multiprocessing.Pipe()
        # Used as a plain pipe; only a Connection can be handed to a spawned process.
        self._printed, printer = multiprocessing.Pipe(duplex=False)
        os.set_blocking(self._printed.fileno(), False)
        self.process = multiprocessing.Process(
            target=_serve, args=(load, theirs, printer, self._tag)
        )
        self.process.start()
        theirs.close()
        printer.close()
        # If this process is killed outright, the read ends and the worker's group follows it.
        self._guard = subprocess.Popen(
            ["sh", "-c", f"read line; kill -9 {self.process.pid} -{self.process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._root = psutil.Process(self.process.pid)
        self._output = b""
        self._total_seconds = 0.0

    def send(self, arguments: tuple[Any, ...]) -> None:
        self._output = b""
        # A worker that has just died is noticed while waiting for its answer.
        with suppress(ConnectionError):
            self._requests.send(arguments)

    def await_outcome(self, timeout: float, memory: float) -> Outcome:
        started = checked = time.monotonic()
        before, next_search = self._total_seconds, started
        outcome = None
        while outcome is None:
            ready = wait([self._requests, self._printed], _POLL_SECONDS)
            self._keep_output()
            now = time.monotonic()
            if self._requests in ready or not self.process.is_alive():
                outcome = self._receive()
            elif now - checked >= _POLL_SECONDS:
                checked = now
                if now >= next_search:
                    family = [self._root, *descendants(self._root)]
                    next_search = now + min(now - started, _LONGEST_SEARCH_GAP)
                    next_search = min(next_search, started + timeout)
                self._total_seconds, megabytes = usage(family)
                if megabytes > memory:
                    outcome = Outcome("memory", f"Used more than {memory:g} MB.")
                elif now - started > timeout:
                    outcome = Outcome("timeout", f"No answer within {timeout:g} s.")
        self._total_seconds = max(outcome.seconds or self._total_seconds, before)
        self._keep_output()
        outcome = replace(outcome, seconds=self._total_seconds - before, wall_seconds=now - started)
        return outcome if outcome.status == "ok" else self._with_output(outcome)

    def _with_output(self, failed: Outcome) -> Outcome:
        printed = self._output.decode(errors="replace").replace("\0", "")
        reason = failed.reason
        if failed.status == "error" and not failed.output and printed.strip():
            # Without a traceback, its last words are the best clue.
            reason += f" Last output: {_one_line(printed.strip().splitlines()[-1])}"
        return replace(failed, reason=reason, output=(printed + failed.output)[-_KEPT_OUTPUT:])

    def _receive(self) -> Outcome:
        with suppress(EOFError, ConnectionError):
            if self._requests.poll():
                return self._requests.recv()
        self.process.join(timeout=5)
        reason = f"The process {describe_exit(self.process.exitcode or 0)}."
        return Outcome("error", reason, fatal=True)

    def _keep_output(self) -> None:
        with suppress(BlockingIOError):
            self._output = (self._output + os.read(self._printed.fileno(), 2**16))[-_KEPT_OUTPUT:]

    def kill(self) -> None:
        kill_family(self._root, self._tag)
        self.process.kill()
        self._guard.kill()
        self._guard.communicate()
        self.process.join()
        self._requests.close()
        self._printed.close()


def _serve(load: Callable[[], Any], requests: Connection, printer: Connection, tag: str) -> None:
    """The worker's whole life."""
    os.setsid()
    os.environ[TAG] = tag
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(printer.fileno(), 1)
    os.dup2(printer.fileno(), 2)
    sys.stdout = sys.stderr = os.fdopen(os.dup(1), "w", buffering=1, errors="replace")

    loaded = _attempt(load)
    requests.send(replace(loaded, value=None))
    while True:
        requests.send(_attempt(loaded.value, *requests.recv()))


def _attempt(function: Callable[..., Any], *arguments: Any) -> Outcome:
    """In the worker: one call, with the CPU seconds of the worker's whole life so far."""
    worker = os.getpid()
    try:
        outcome = Outcome("ok", value=function(*arguments))
    except Failure as failure:
        outcome = Outcome(failure.status, _one_line(str(failure)), fatal=failure.fatal)
    except BaseException as error:
        status = "memory" if isinstance(error, MemoryError) else "error"
        reason = _one_line(f"{type(error).__name__}: {error}")
        outcome = Outcome(status, reason, output=_own_traceback(error))
    if os.getpid() != worker:
        # The call forked and both copies came back; a second answer would be taken for the next.
        os._exit(0)
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    own = time.process_time() + ended.ru_utime + ended.ru_stime
    running, _ = usage(own_descendants())
    return replace(outcome, seconds=own + running)


def _own_traceback(error: BaseException) -> str:
    """Without the suite's frames, which tell a method's author nothing."""
    summary, suite = traceback.TracebackException.from_exception(error), Path(__file__).parent
    summary.stack[:] = [frame for frame in summary.stack if Path(frame.filename).parent != suite]
    return _encodable("".join(summary.format()))


def _one_line(text: str) -> str:
    return " ".join(_encodable(text[:_REASON_LENGTH]).split())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
