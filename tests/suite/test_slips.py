"""Slips on the command line end in one message, and cost the user no file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from hiddencause.cli import main
from hiddencause.errors import InputError
from hiddencause.suite.report.publishing import publish


@pytest.mark.parametrize("content", [None, "targets: [sos\n", "- a list\n"])
def test_a_config_file_that_cannot_be_read(content, tmp_path, capsys):
    file = tmp_path / "mine.yaml"
    if content:
        file.write_text(content)
    assert main(["run", "--dry-run", "--configfile", str(file)]) == 2
    assert f"config file {file}" in capsys.readouterr().err


@pytest.mark.parametrize("option", [["--config", "count=3"], ["--configfile"]])
def test_a_target_after_an_option(option, capsys):
    assert main(["run", *option, "sos"]) == 2
    assert "name it before the options" in capsys.readouterr().err


def test_a_folder_that_cannot_be_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # Permissions would not stop root.
    (tmp_path / ".snakemake").touch()
    assert main(["run"]) == 2
    assert capsys.readouterr().err == f"hiddencause: Cannot write to {tmp_path}: File exists.\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_ends_a_job_with_one_line(tmp_path):
    script = (
        "from hiddencause.suite.job import job\n"
        "with job(['scores.csv'], '/dev/full') as (draft,):\n"
        "    draft.symlink_to('/dev/full')\n"
        "    draft.write_text('a row')\n"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (2, "hiddencause: No space left on device.\n")
    assert not list(tmp_path.iterdir())


def test_publishing_replaces_only_what_it_wrote(tmp_path):
    run, folder = tmp_path / "reference", tmp_path / "published"
    run.mkdir()
    facts = dict.fromkeys(("commit", "date", "machine", "left_out", "studies"), "")
    facts |= dict.fromkeys(("runs", "failed_runs", "method_cpu_seconds"), 0)
    (run / "provenance.json").write_text(json.dumps(facts | {"settings": {"preset": "reference"}}))
    (run / "leaderboard.csv").touch()
    (run / "leaderboards.csv").touch()
    (run / "scores.csv").write_text("study,dataset,method")
    publish(run, folder)
    (folder / "notes.txt").touch()
    (folder / "figures/stale.png").touch()
    publish(run, folder)
    assert (folder / "notes.txt").exists() and not (folder / "figures/stale.png").exists()

    (folder / "README.md").write_text("# My project")
    with pytest.raises(InputError, match="holds other files"):
        publish(run, folder)
