import multiprocessing
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from hiddencause.suite.execution.isolation import Worker


def execute(code):
    scope = {"os": os, "sys": sys, "time": time, "subprocess": subprocess, "signal": signal}
    exec(code, scope)
    return scope.get("result")


@pytest.fixture(autouse=True)
def fork():
    """These tests hand the worker closures, which only a fork can take along."""
    usual = multiprocessing.get_start_method()
    multiprocessing.set_start_method("fork", force=True)
    yield
    multiprocessing.set_start_method(usual, force=True)


def gone(pid):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


@pytest.fixture
def worker():
    # A forked worker is smaller than this process: library pages count only once it touches them.
    with Worker(lambda: lambda: psutil.Process().memory_info().rss, 30, 1e5) as idle:
        limit = idle.call().value / 1e6 + 150
    with Worker(lambda: execute, timeout=30, memory=limit) as made:
        yield made


@pytest.mark.parametrize(
    ("code", "status", "reason"),
    [
        ("1 / 0", "error", "ZeroDivisionError: division by zero"),
        ("sys.exit(0)", "error", "SystemExit"),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("raise ValueError('a\\n\\ud800\\0b')", "error", "ValueError: a ?b"),
        ("print('bye'); os._exit(3)", "error", "exited with status 3. Last output: bye"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "error", "signal 9"),
        ("os.killpg(0, signal.SIGTERM)", "error", "signal 15"),
        ("input()", "error", "EOFError"),
        ("kept = b'x' * 300_000_000; time.sleep(20)", "memory", "Used more than"),
        ("bytearray(2**60)", "memory", "MemoryError"),
    ],
)
def test_a_failure_is_an_outcome_and_the_next_call_works(worker, code, status, reason):
    outcome = worker.call(code)
    assert (outcome.status, outcome.value) == (status, None)
    assert reason in outcome.reason
    assert worker.call("result = 7").value == 7


@pytest.mark.parametrize("code", ["time.sleep(60)", "while True: print('x' * 1000)", "9**9**9"])
def test_a_hang_ends_at_the_time_limit(code):
    with Worker(lambda: execute, timeout=0.2, memory=1e5) as worker:
        outcome = worker.call(code)
    assert outcome.status == "timeout"
    assert len(outcome.output) <= 4000


def test_a_flood_of_output_does_not_block_the_answer(worker):
    assert worker.call("print('x' * 5_000_000); result = 1").value == 1


def test_a_call_that_forks_answers_once(worker):
    worker.call("os.fork(); result = 1")
    assert worker.call("time.sleep(0.1); result = 2").value == 2


def test_memory_of_child_processes_counts(worker):
    child = "import time; kept = b'x' * 300_000_000; time.sleep(20)"
    assert worker.call(f"subprocess.run([sys.executable, '-c', {child!r}])").status == "memory"


def test_memory_of_a_child_that_starts_late_counts(worker):
    child = "import time; kept = b'x' * 300_000_000; time.sleep(20)"
    code = f"time.sleep(0.5); subprocess.run([sys.executable, '-c', {child!r}])"
    assert worker.call(code).status == "memory"


def test_time_of_a_child_that_still_runs_counts():
    child = "import time\nwhile time.process_time() < 0.3: pass\nprint(flush=True); time.sleep(20)"
    code = f"subprocess.Popen([sys.executable, '-c', {child!r}], stdout=-1).stdout.readline()"
    with Worker(lambda: execute, timeout=30, memory=1e5) as worker:
        assert worker.call(code).seconds > 0.25


def test_even_detached_processes_end_with_the_worker():
    script = "sleep 60 >/dev/null & echo $!"
    code = f"result = subprocess.check_output({script!r}, shell=True, start_new_session=True)"
    with Worker(lambda: execute, timeout=30, memory=1e5) as worker:
        pid = int(worker.call(code).value)
        assert psutil.pid_exists(pid)
    assert gone(pid)


@pytest.mark.parametrize("start_method", ["fork", "spawn", "forkserver"])
def test_the_worker_ends_when_its_parent_is_killed(start_method):
    script = (
        "import functools, multiprocessing\n"
        f"multiprocessing.set_start_method({start_method!r})\n"
        "from hiddencause.suite.execution.isolation import Worker\n"
        "worker = Worker(functools.partial(eval, 'eval'), 60, 1e5)\n"
        "print(worker.call('__import__(\"os\").getpid()').value, flush=True)\n"
        "worker.call('__import__(\"time\").sleep(60)')\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    assert gone(pid)


def test_loading_is_off_the_clock():
    def load():
        execute("while time.process_time() < 0.5: pass")
        return execute

    with Worker(load, timeout=30, memory=1e5) as worker:
        idle = worker.call("pass")
        busy = worker.call("end = time.process_time() + 0.2\nwhile time.process_time() < end: pass")
    assert idle.seconds < 0.2 <= busy.seconds < 0.5


def test_a_failed_load_is_tried_once_and_answers_every_call(tmp_path):
    def load():
        with (tmp_path / "tries").open("a") as file:
            file.write("x")
        raise ImportError("no such library")

    with Worker(load, timeout=30, memory=1e5) as worker:
        reasons = {worker.call().reason for _ in range(3)}
    assert reasons == {"While loading: ImportError: no such library"}
    assert (tmp_path / "tries").read_text() == "x"
