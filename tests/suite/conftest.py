import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from hiddencause.suite.scores.files import read_scores

TINY = {"generator": "sparse", "variables": 6, "children": 3, "rows": 60, "count": 2}


class Project:
    """A user's folder, in which tests drive the real command."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results" / "quick"
        self.config = {
            "targets": ["tiny"],
            "methods": [],
            "extra_datasets": {"tiny": dict(TINY)},
            "extra_methods": {},
        }
        # An empty folder, so that no test reaches for the download.
        self.environment = os.environ | {
            "HIDDENCAUSE_DATA": str(folder / "no-data"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }

    def add_method(self, name, body, **settings):
        """`body` is that of `discover`."""
        file = self.folder / (re.sub(r"\W", "_", name) + "_method.py")
        lines = textwrap.indent(textwrap.dedent(body), "    ")
        file.write_text(f"import os, time\n\ndef discover(table, seed, **params):\n{lines}\n")
        self.config["extra_methods"][name] = {"python": file.name, **settings}

    def command(self, *words):
        (self.folder / "mine.yaml").write_text(json.dumps(self.config))
        return [sys.executable, "-m", "hiddencause", *words, "--configfile", "mine.yaml"]

    def hiddencause(self, *words, status=0):
        done = subprocess.run(
            self.command(*words),
            cwd=self.folder,
            env=self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=1200,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def run(self, *words, status=0):
        return self.hiddencause("run", *words, "--cores", "1", status=status)

    def planned(self, *words):
        """The messages of the jobs that a run would start."""
        messages = re.findall(r"^Job \d+: (.*)", self.run(*words, "--dry-run"), re.MULTILINE)
        return set(messages) - {"Finishing"}

    def scores(self):
        return read_scores(self.results / "scores.csv")

    def untimed_scores(self):
        return self.scores().drop(columns=["seconds", "wall_seconds"])


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda name="project": Project(tmp_path_factory.mktemp(name))


@pytest.fixture
def project(new_project):
    return new_project()
