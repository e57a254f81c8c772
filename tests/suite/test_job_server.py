"""A script does the same whether the server runs it or not."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from hiddencause.suite import job_server
from hiddencause.suite.memo import remembered

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the server runs only on Linux")

_SESSION = """
import os, sys
from hiddencause.suite.job_server import start_server
start_server({"PYTHONPATH": os.pathsep.join([os.getcwd(), *sys.path])})
print(os.environ["HIDDENCAUSE_JOB_SERVER"], flush=True)
sys.stdin.read()
"""


class Session:
    """Stands in for Snakemake."""

    def __init__(self, folder):
        self.folder = folder
        self.process = subprocess.Popen(
            [sys.executable, "-c", _SESSION], cwd=folder, stdin=-1, stdout=-1, text=True
        )
        self.address = Path(self.process.stdout.readline().strip())

    def start(self, body, *modules, cwd=None, **environment):
        script = self.folder / "script.py"
        opening = f"import os, sys, time\nimport {job_server.__name__} as server\n"
        script.write_text(f"{opening}server.hand_over(*{modules})\n{textwrap.dedent(body)}")
        return subprocess.Popen(
            [sys.executable, script, "a word"],
            cwd=cwd or self.folder,
            env=os.environ | environment | {"HIDDENCAUSE_JOB_SERVER": str(self.address)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments, **options):
        job = self.start(*arguments, **options)
        return job.communicate(timeout=60)[0].strip(), job.returncode


@pytest.fixture
def session(tmp_path):
    session = Session(tmp_path)
    yield session
    session.process.communicate(timeout=60)


def test_a_job_has_its_own_imports_which_are_made_once(session):
    for name in ("first", "second"):
        (session.folder / f"{name}.py").write_text(f"open('imported', 'a').write('{name} ')")
    body = "print(sorted({'first', 'second'} & set(sys.modules)))"
    for modules in (["first", "second"], ["first"], [], ["first", "second"]):
        assert session.run(body, *modules) == (str(modules), 0)
    assert (session.folder / "imported").read_text() == "first second "


def test_a_job_has_its_own_arguments_folder_and_environment(session):
    body = "print(sys.argv[1], os.getcwd(), os.environ.get('OWN')); os.environ['OWN'] = 'left'"
    assert session.run(body, cwd="/", OWN="mine") == ("a word / mine", 0)
    assert session.run(body) == (f"a word {session.folder} None", 0)


@pytest.mark.parametrize(
    ("body", "said", "status"),
    [("sys.exit(2)", "", 2), ("1 / 0", "ZeroDivisionError", 1), ("os._exit(0)", "crashed", 1)],
)
def test_a_failed_job_fails(session, body, said, status):
    output, returned = session.run(body)
    assert said in output and returned == status


def test_a_job_runs_by_itself_if_the_server_cannot_import_or_is_gone(session):
    body, own = "print(os.getppid())", (str(os.getpid()), 0)
    assert session.run(body) != own
    assert session.run(body, "no_such_module") == session.run(body, "no_such_module") == own
    session.address.unlink()
    assert session.run(body) == own


def test_the_server_can_ready_numba(session):
    body = "print('numba.np.linalg' in sys.modules)"
    assert session.run(body, "hiddencause.suite.execution.compiler") == ("True", 0)


def test_killing_the_process_that_snakemake_knows_ends_the_job(session):
    job = session.start("print('started', flush=True); time.sleep(30); print('survived')")
    assert job.stdout.readline() == "started\n"
    job.kill()
    assert job.communicate()[0] == ""


def test_the_server_clears_up_after_a_killed_snakemake(session):
    assert session.run("", "json") == ("", 0)
    session.process.kill()
    deadline = time.monotonic() + 30
    while session.address.parent.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_memo_computes_once_and_is_not_needed(tmp_path, monkeypatch):
    def results(folder):
        monkeypatch.setenv(job_server.SCRATCH, str(folder))
        numbers = iter(range(3))
        return [remembered(key, lambda: next(numbers)) for key in ("a", "b", "a")]

    assert results(tmp_path) == [0, 1, 0]
    assert results(tmp_path / "gone") == results("") == [0, 1, 2]
