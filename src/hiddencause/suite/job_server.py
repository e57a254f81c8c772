"""Jobs that are forked from a process which has already made their imports.

Starting Python with pandas and numba takes longer than most jobs do. So a run on one machine keeps
a tree of idle processes, each of which has imported one module more than its parent. The process
that Snakemake starts hands its script to the one with just its imports, and waits. Without such a
server, as on a cluster, it runs the script itself.

The fork server of `multiprocessing` cannot stand in: it serves only the process that started it.
"""

import atexit
import fcntl
import gc
import json
import os
import runpy
import select
import shutil
import signal
import socket
import sys
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

#: Names a private folder that lasts as long as the run.
SCRATCH = "HIDDENCAUSE_SCRATCH"
_ADDRESS = "HIDDENCAUSE_JOB_SERVER"
#: More than Linux lets a datagram hold.
_REQUEST_BYTES = 2**20
_STARTED = b"!"
#: By signal, what the servers have set aside for the jobs.
_handlers: dict[int, Any] = {}


def hand_over(*modules: str) -> None:
    """Have the server run this script, and end with its status. Returns if there is no server.

    `modules` are the script's slow imports, those that it shares with most other jobs first.
    """
    address = os.environ.pop(_ADDRESS, None)
    if not address:
        return
    request = {"modules": modules, "argv": sys.argv, "cwd": str(Path.cwd()), "env": {**os.environ}}
    ours, theirs = socket.socketpair()
    with theirs, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server, suppress(OSError):
        server.connect(address)
        socket.send_fds(server, [json.dumps(request).encode()], [theirs.fileno(), 0, 1, 2])
    with ours:
        if ours.recv(1) == _STARTED:
            # An interruption reaches the job too, which needs a moment to remove its drafts.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            status = ours.recv(1)
            if not status:
                print("hiddencause: The job was killed, or has crashed.", file=sys.stderr)
            sys.exit(status[0] if status else 1)


def start_server(environment: dict[str, str]) -> None:
    """Serve the jobs that this process starts, for as long as it lives."""
    # Only here, since every job imports this module.
    import subprocess
    import tempfile

    folder = tempfile.mkdtemp(prefix="hiddencause-")
    address = str(Path(folder, "jobs"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as requests:
        try:
            requests.bind(address)
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(requests.fileno()), folder],
                stdin=subprocess.PIPE,
                pass_fds=[requests.fileno()],
                env=os.environ | environment,
            )
        except OSError:
            shutil.rmtree(folder)
            return
    os.environ.update({_ADDRESS: address, SCRATCH: folder})
    # Waiting for it makes the jobs' CPU time count as this process's.
    atexit.register(server.communicate)


def _serve(requests: socket.socket, depth: int) -> None:
    """Until standard input ends, take the jobs whose first `depth` modules are imported here."""
    branches: dict[str, socket.socket] = {}
    while 0 not in select.select([0, requests.fileno()], [], [])[0]:
        message, files, _, _ = socket.recv_fds(requests, _REQUEST_BYTES, 4)
        request = json.loads(message)
        # If anything fails here, the job finds its line closed and runs by itself.
        with suppress(OSError):
            if module := next(iter(request["modules"][depth:]), None):
                if module not in branches:
                    branches[module] = _branch(module, depth + 1, [requests], files)
                socket.send_fds(branches[module], [message], files)
            elif not os.fork():
                _run(request, files, [requests, *branches.values()])
        for file in files:
            os.close(file)
        _reap(os.WNOHANG)
    requests.close()
    _reap(0)


def _branch(
    module: str, depth: int, sockets: list[socket.socket], files: list[int]
) -> socket.socket:
    """The way to a new server that has `module` too. It closes `sockets` and `files`."""
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    if os.fork():
        theirs.close()
        return ours
    try:
        for file in [*files, *(each.detach() for each in sockets)]:
            os.close(file)
        import_module(module)
        # A search for garbage would make each job copy all that it shares with this process.
        gc.freeze()
        _serve(theirs, depth)
    finally:
        os._exit(0)


def _run(request: dict[str, Any], files: list[int], sockets: list[socket.socket]) -> NoReturn:
    """In a new process: become the job that asked."""
    status, (line, *streams) = 1, files
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for file in [*streams, *(each.detach() for each in sockets)]:
            os.close(file)
        os.set_inheritable(line, False)
        # The signal for input ends this process, and the only input is the end of the one that
        # Snakemake knows. So killing that one kills the job.
        fcntl.fcntl(line, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(line, fcntl.F_SETFL, os.O_ASYNC)
        os.write(line, _STARTED)
        for number, handler in _handlers.items():
            signal.signal(number, handler)
        os.chdir(request["cwd"])
        os.environ.clear()
        os.environ.update(request["env"])
        sys.argv = request["argv"]
        gc.enable()
        runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        with suppress(OSError):
            os.write(line, bytes([status % 256]))
        os._exit(status)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    # The servers outlast these, to remove their folder.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        _handlers[number] = signal.signal(number, signal.SIG_IGN)
    # The only thread besides ours is that of pyarrow's allocator, which expects forks.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
    # Imports leave next to no garbage, and looking for it takes a tenth of their time.
    gc.disable()
    try:
        _serve(socket.socket(fileno=int(sys.argv[1])), depth=0)
    finally:
        shutil.rmtree(sys.argv[2], ignore_errors=True)
