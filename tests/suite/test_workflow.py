"""The real command, on tiny tables."""

import copy
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

from hiddencause.cli import main
from hiddencause.datasets.real_tables import real_table
from hiddencause.datasets.synthetic import simulate
from hiddencause.suite.scores.files import read_scores

GUESS = "return {'edges': [('X1', f'X{2 + seed % 4}')], 'confidence': table.X1.mean()}"
AFTER_RUNS = {
    "Scoring tiny",
    "Drawing tiny",
    "Gathering results/quick/scores.csv",
    "Writing results/quick/report.html",
}


@pytest.fixture(scope="module")
def finished(new_project):
    project = new_project("with a space")
    project.add_method("guess", GUESS)
    project.add_method("broken", "raise ValueError('no luck')")
    project.config["targets"].append("sos")
    project.output = project.run()
    return project


@pytest.fixture
def again(finished, project):
    """A copy of the finished project, to change."""
    shutil.copytree(finished.folder, project.folder, dirs_exist_ok=True)
    project.config = copy.deepcopy(finished.config)
    project.environment = finished.environment
    return project


def test_a_run_writes_scores_figures_and_says_where_the_report_is(finished):
    scores = finished.scores().set_index("method")
    assert list(scores.loc["guess", "status"]) == ["ok", "ok"]
    assert list(scores.loc["broken", "reason"]) == ["ValueError: no luck"] * 2
    # As the empty graph, a failed run misses every true edge and the three confounded ones.
    truth = simulate("sparse", 0, variables=6, children=3, rows=60).truth
    assert scores.loc["broken", "shd"].iloc[0] == len(truth.edges) + 3
    figures = {file.name for file in (finished.results / "figures").iterdir()}
    assert figures == {"tiny.png", "tiny.pdf", "tiny.csv"}
    assert f"The report is {finished.results / 'report.html'}" in finished.output
    assert "Left out sos. The SOS data are not available" in finished.output


def test_a_misspelt_target_is_answered_with_the_nearest_one(project):
    assert "There is no study 'tinny'. Did you mean 'tiny'?" in project.run("tinny", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["all", "write_report", "results/quick/figures/tiny.png"])
def test_rules_and_files_are_targets_too(finished, target):
    assert not finished.planned(target)


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()


def test_a_deleted_figure_is_all_that_is_rebuilt(again):
    (again.results / "figures" / "tiny.png").unlink()
    assert again.planned() == {"Drawing tiny"}


def test_only_new_and_edited_methods_run(again):
    again.add_method("third", GUESS)
    again.add_method("broken", GUESS)
    again.config["methods"] = ["3off2"]
    runs = {f"Running {name} on tiny 0-2" for name in ("third", "broken", "3off2")}
    assert again.planned() == runs | AFTER_RUNS | {"Warming up 3off2"}


def test_a_changed_figure_reaches_the_report_and_reruns_no_method(again):
    (again.results / "figures" / "tiny.png").unlink()
    again.config["label"] = "draft"
    assert again.planned() == AFTER_RUNS - {"Scoring tiny"}


def test_deleted_runs_are_redone(again):
    shutil.rmtree(again.results / "runs" / "broken")
    assert again.planned() == AFTER_RUNS | {"Running broken on tiny 0-2"}


def test_more_data_sets_keep_the_finished_batches(again):
    again.config["count"] = 5
    assert again.planned() - AFTER_RUNS == {f"Running {m} on tiny 2-5" for m in ("guess", "broken")}


def test_a_truncated_batch_is_named_and_computed_again(again):
    batch = again.results / "runs/guess/tiny/0-2.jsonl.gz"
    os.truncate(batch, batch.stat().st_size - 9)
    before = again.untimed_scores()
    output = again.run("results/quick/scores.csv")
    assert "runs/guess/tiny/0-2.jsonl.gz is damaged" in output and "Traceback" not in output
    pd.testing.assert_frame_equal(again.untimed_scores(), before)


@pytest.mark.slow
def test_stored_runs_are_kept_unless_forced_or_on_other_tables(again):
    def log_after(*words):
        again.run("results/quick/runs/guess/tiny/0-2.jsonl.gz", *words)
        return (again.results / "logs/run_batch/guess/tiny/0-2.log").read_text()

    # Another way to write the same collection.
    again.config["extra_datasets"]["tiny"]["confounders"] = 1
    assert log_after().count(": kept") == 2
    assert log_after("-R", "run_batch").count(": ok") == 2
    assert "Running guess on tiny 0-2" not in again.planned()
    again.config["extra_datasets"]["tiny"]["rows"] = 70
    assert log_after().count(": ok") == 2


def test_a_failed_runs_traceback_is_in_the_log(finished):
    log = (finished.results / "logs/run_batch/broken/tiny/0-2.log").read_text()
    assert "broken_method.py" in log and "runner.py" not in log


def test_the_workflow_passes_snakemakes_lint(project):
    assert "in a good condition" in project.run("--lint")


@pytest.mark.slow
def test_workers_may_be_spawned_as_on_macos(project):
    (project.folder / "site").mkdir()
    (project.folder / "site" / "sitecustomize.py").write_text(
        "import multiprocessing; multiprocessing.set_start_method('spawn')"
    )
    paths = [str(project.folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    project.environment["PYTHONPATH"] = os.pathsep.join(paths)
    is_spawned = "import sys; assert 'spawn' in str(sys.orig_argv)"
    project.add_method("guess", f"{is_spawned}; {GUESS}")
    project.add_method("aborts", "os.abort()")
    project.add_method("hangs", "time.sleep(100)", timeout=0.5)
    project.config |= {"methods": ["3off2"], "targets": ["tiny", "noisy_or_accuracy"]}
    project.config["noisy_or"] = {"accuracy": {"models": 1, "variables": 3, "rows": [100]}}
    project.run("results/quick/scores.csv")
    scores = project.scores()
    failures = scores[scores["status"] != "ok"].groupby("method")["status"].agg(set).to_dict()
    assert failures == {"aborts": {"error"}, "hangs": {"timeout"}}
    assert {"3off2", "guess", "em"} <= set(scores["method"])


@pytest.mark.slow
def test_real_tables_from_real_runs(project):
    if "HIDDENCAUSE_DATA" not in os.environ:
        pytest.skip("needs the real data in HIDDENCAUSE_DATA")
    project.environment["HIDDENCAUSE_DATA"] = str(Path(os.environ["HIDDENCAUSE_DATA"]).absolute())
    project.add_method("first", "return {'confounders': [['X1', 'X2']], 'hidden_values': table.X1}")
    project.add_method("mute", "return {'confounders': [['X1', 'X2']]}")
    project.add_method("nothing", "return {'edges': []}")
    project.config |= {"targets": ["real_tables"], "datasets": {"gene_networks": {"count": 0}}}
    project.run()
    numbers = pd.read_csv(project.results / "figures/real_tables.csv")
    means = numbers.set_index(["truth", "task", "method"])["mean"].sort_index()
    abalone = real_table("abalone")
    expected = abalone.table.iloc[:, 0].corr(abalone.recorded)
    assert means["recorded", "abalone"].tolist() == pytest.approx(
        [expected, float("nan"), 0], abs=1e-5, nan_ok=True
    )
    assert means["none", "mean"].to_dict() == {"first": 1, "mute": 1, "nothing": 0}
    assert "mute" not in means["recorded", "mean"]


def test_a_study_without_its_data_fails_by_name(finished):
    output = finished.run("sos", status=2)
    assert "Cannot build sos. The SOS data are not available" in output
    assert "Traceback" not in output


def test_publishing_keeps_figures_tables_and_provenance(again, monkeypatch, capsys):
    monkeypatch.chdir(again.folder)
    assert main(["publish"]) == main(["publish", "results/quick"]) == 2
    refusals = capsys.readouterr().err
    assert "no finished run" in refusals and "left out sos" in refusals

    file = again.results / "provenance.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"left_out": {}}))
    assert main(["publish", "results/quick", "--to", "results/quick"]) == 2
    assert main(["publish", "results/quick"]) == main(["publish", "results/quick"]) == 0
    published = again.folder / "results" / "published"
    names = {file.name for file in published.rglob("*.*")}
    boards = {"leaderboard.csv", "leaderboards.csv", "scores.csv.gz"}
    assert names == {"README.md", "provenance.json", "tiny.png", "tiny.csv", *boards}
    assert json.loads((published / "provenance.json").read_text())["failed_runs"] == 2


@pytest.mark.slow
def test_misbehaving_methods_become_rows(project):
    bodies = {
        "aborts": ("os.abort()", "error"),
        "hangs": ("time.sleep(1000)", "timeout"),
        "eats": ("kept = b'x' * 10**9; time.sleep(1000)", "memory"),
        "floods": (f"print('x' * 10**8); {GUESS}", "ok"),
        "litters": (f"os.system('sleep 1000 &'); {GUESS}", "ok"),
        "invents": ("return {'edges': [('X1', 'Q')]}", "invalid"),
        "unparsed": ("return (", "error"),
    }
    for name, (body, _) in bodies.items():
        project.add_method(name, body, timeout=1 if name == "hangs" else 60, memory=800)
    # With no built-in method and little success, every figure has an awkward case.
    project.config["targets"] += ["example", "decision_rates", "significance", "false_alarms"]
    project.config["count"] = 1
    project.config["datasets"] = {
        name: {"generator": "sparse"} for name in ("main", "unconfounded")
    } | {"untidy_unconfounded": {"count": 0}}
    assert len(project.run()) < 100_000
    statuses = project.scores().groupby("method")["status"].agg(set).to_dict()
    assert statuses == {name: {status} for name, (_, status) in bodies.items()}
    assert len(list(project.results.glob("figures/*.png"))) == 5


@pytest.mark.slow
def test_kills_and_cores_do_not_change_the_scores(new_project):
    calm, killed = new_project(), new_project()
    for project in (calm, killed):
        body = f"print(seed, file=open('calls', 'a'), flush=True); time.sleep(0.3); {GUESS}"
        project.add_method("guess", body, batch=2)
        project.config |= {"count": 8, "methods": ["cdhc", "3off2"]}
    calm.run()

    def batches():
        return {file: file.stat().st_mtime for file in killed.results.glob("runs/guess/*/*.gz")}

    def calls():
        return len((killed.folder / "calls").read_text().split())

    (killed.folder / "calls").touch()
    moments = [
        lambda: (killed.results / ".lock").exists(),
        lambda: calls() >= 1,
        lambda: calls() >= 7,
        lambda: (killed.results / "scores" / "tiny.csv").exists(),
        lambda: any(killed.results.glob("figures/.draft*")),
    ]
    command = killed.command("run", "--cores", "2")
    for has_come in moments:
        with subprocess.Popen(
            command, cwd=killed.folder, env=killed.environment, start_new_session=True
        ) as run:
            while not has_come():
                assert run.poll() is None
                time.sleep(0.01)
            os.killpg(run.pid, signal.SIGKILL)
    before = batches()
    killed.hiddencause("run", "--cores", "2")

    assert batches() == before
    # Two kills fell among the batches, and each can cost two of them.
    assert calls() <= 8 + 2 * 2 * 2
    assert not list(killed.results.rglob(".draft*"))
    pd.testing.assert_frame_equal(killed.untimed_scores(), calm.untimed_scores())


@pytest.mark.slow
def test_a_job_that_outlives_snakemake_does_not_spoil_the_resumed_run(project):
    body = """
        first = not os.path.exists('started')
        open('started' if first else 'resumed', 'w')
        while not os.path.exists('resumed'):
            time.sleep(0.05)
        time.sleep(0 if first else 2)
        return {'edges': []}
    """
    project.add_method("waits", body, timeout=120)
    project.config["count"] = 1
    with subprocess.Popen(
        project.command("run"), cwd=project.folder, env=project.environment
    ) as run:
        while not (project.folder / "started").exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.kill()
    project.run()
    assert list(project.scores()["status"]) == ["ok"]


@pytest.mark.slow
def test_two_runs_cannot_share_a_folder(project):
    project.add_method("waits", "open('started', 'w'); time.sleep(100)")
    command = project.command("run")
    with subprocess.Popen(
        command, cwd=project.folder, env=project.environment, start_new_session=True
    ) as first:
        try:
            while not (project.folder / "started").exists():
                assert first.poll() is None
                time.sleep(0.05)
            assert "Another run is writing" in project.run(status=2)
        finally:
            os.killpg(first.pid, signal.SIGKILL)


@pytest.mark.slow
def test_own_data_export_and_import(project):
    dataset = simulate("sparse", 3, variables=6, children=3, rows=200)
    names = {name: f"gène ${name}$" for name in dataset.table}
    table = dataset.table.rename(columns=names).iloc[:, ::-1]
    table.iloc[::20, 0] = None
    table.to_csv(project.folder / "own.csv", sep=";", decimal=",", index=False)
    (project.folder / "own.json").write_text(json.dumps(dataset.truth.renamed(names).to_dict()))
    project.config["extra_datasets"]["own"] = {"table": "own.csv", "truth": "own.json"}
    project.config |= {"targets": ["tiny", "own"], "methods": ["3off2"]}
    project.hiddencause("export", "out")

    # The truths, handed back as answers, must be perfect.
    index = pd.read_csv(project.folder / "out" / "index.csv")
    assert list(index["collection"]) == ["tiny", "tiny", "own"]
    (project.folder / "out" / index["truth"][1]).unlink()
    project.config["extra_methods"]["oracle"] = {"answers": "out/truths"}
    project.run("tiny", "own")
    scores = read_scores(project.results / "scores.csv").set_index("method")
    assert list(scores.loc["oracle", "f1_net"]) == [1, 0, 1]
    assert list(scores.loc["oracle", "status"]) == ["ok", "invalid", "ok"]
    assert set(scores.loc["3off2", "status"]) == {"ok"}

    table.iloc[:, 1:].to_csv(project.folder / "own.csv", index=False)
    assert "own.csv lacks these variables of own.json" in project.run("own", status=1)
