import os
from pathlib import Path
from unittest import mock

import pytest

from hiddencause.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples" / "suite"


@pytest.fixture(autouse=True)
def thread_limits_are_undone():
    with mock.patch.dict(os.environ):
        yield


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return 1 / 0", "line 4, in discover\n            return 1 / 0"),
        ("return {'edges': [('a', 'b')]}", "FAIL  well formed: invalid"),
        ("return {'edges': [('X1', 'X2')]}", "FAIL  unchanged by column order"),
        (
            "discover.calls = getattr(discover, 'calls', 0) + 1\n"
            "return {'edges': [('X1', f'X{1 + discover.calls}')]}",
            "FAIL  repeatable",
        ),
    ],
)
def test_check_names_the_fault(project, monkeypatch, capsys, body, complaint):
    project.add_method("mine", body)
    monkeypatch.chdir(project.folder)
    assert main(["check", "mine_method.py"]) == 1
    assert complaint in capsys.readouterr().out


@pytest.mark.parametrize("name", ["cliques", "closest"])
def test_the_shipped_examples_pass(name, capsys):
    assert main(["check", name, "--configfile", str(EXAMPLES / "mine.yaml")]) == 0
    assert "ok    unchanged by column order" in capsys.readouterr().out
