"""A user's own generator and folder, and comparison with a published run."""

import json
import subprocess
import textwrap

import pandas as pd
import pytest

from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.suite.config.settings import load_settings
from hiddencause.suite.data.own import own_datasets
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.scores.files import read_scores
from hiddencause.suite.scores.published import published_rows, table_hash

GENERATOR = """\
import networkx as nx, numpy as np, pandas as pd

def generate(seed, rows=40, strength=1):
    values = np.random.default_rng(seed).normal(size=(rows, 5))
    values[:, 1:4] += strength * values[:, :1]
    array = values[:, 1:]
    table = pd.DataFrame(array, columns=list("abcd"))
"""
RIGHT = "return table, {'confounders': [['a', 'b', 'c']]}"
FIRST_THREE = "return {'confounders': [['X1', 'X2', 'X3']]}"
NOTHING = "return {'edges': []}"


def write_generator(folder, ending, name="draw.py"):
    (folder / name).write_text(GENERATOR + textwrap.indent(ending, "    ") + "\n")


@pytest.fixture
def drawn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def draw(ending, **entry):
        write_generator(tmp_path, ending)
        config = {"extra_datasets": {"own": {"python": "draw.py", "count": 2, **entry}}}
        return own_datasets(**Plan(load_settings(config)).own_source("own"))

    return draw


@pytest.mark.parametrize(
    ("ending", "children"),
    [
        (RIGHT, ("a", "b", "c")),
        ("return array, {'confounders': [np.arange(3)]}", ("X1", "X2", "X3")),
        ("return array, {'confounders': [['X1', 'X2']]}", ("X1", "X2")),
        ("return pd.DataFrame(array), {'confounders': [[0, 3]]}", ("0", "3")),
        (
            "graph = nx.DiGraph(['za', 'zb']); graph.nodes['z']['hidden'] = True\n"
            "return table, graph",
            ("a", "b"),
        ),
    ],
)
def test_a_truth_in_each_form(drawn, ending, children):
    first, second = drawn(ending)
    assert [each.children for each in first.truth.confounders] == [children]
    assert first.truth.variables == tuple(first.table)
    assert not first.table.equals(second.table)


def test_a_sweep_takes_its_points_in_turn(drawn):
    datasets = drawn(RIGHT, params={"rows": [10, 20], "strength": 2})
    assert [len(each.table) for each in datasets] == [10, 20, 10, 20]
    assert len({each.name for each in datasets}) == 4


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("1 / 0", "generate(0) of draw.py failed: ZeroDivisionError"),
        ("import os; os._exit(3)", "failed: The process"),
        ("return table", "a table and its truth, not DataFrame"),
        ("return table, 'a causes b'", "the truth is not a network"),
        ("return table, {'edges': [('a', 'q')]}", "unknown variables: ['q']"),
        ("return table.assign(d='x'), None", "the table has text in: 'd'"),
        ("return 3, None", "rows and columns"),
        ("return (", "While loading: SyntaxError"),
    ],
)
def test_a_faulty_generator_is_told_in_one_line(drawn, ending, message):
    with pytest.raises(InputError) as refusal:
        drawn(ending)
    assert message in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_misnamed_truth_in_a_folder_is_no_missing_truth(tmp_path):
    for name in ("a.csv", "a_truth.json"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="'a' have no truth, and the truths 'a_truth' no table"):
        Plan(load_settings({"extra_datasets": {"own": {"folder": str(tmp_path)}}}))


def test_published_scores_hold_only_for_the_same_table(tmp_path, caplog):
    same, other = (simulate("example", number) for number in (0, 1))
    theirs = {"dataset": ["a", "b"], "method": "ges", "f1_net": 0.5, "table_hash": table_hash(same)}
    pd.DataFrame(theirs).to_csv(tmp_path / "scores.csv", index=False)
    ours = pd.DataFrame({"dataset": ["a", "b"], "table_hash": map(table_hash, (same, other))})
    rows = published_rows(ours, "study", str(tmp_path / "scores.csv"), ["ges"])
    assert rows[["dataset", "f1_net"]].to_numpy().tolist() == [["a", 0.5]]
    assert "1 table(s) differ" in caplog.text


@pytest.mark.slow
def test_own_studies_reach_the_report_beside_a_failing_generator(project):
    write_generator(project.folder, RIGHT)
    write_generator(project.folder, "raise KeyError('no luck')", "broken.py")
    for folder in ("known", "bare"):
        (project.folder / folder).mkdir()
        for number in range(2):
            dataset = simulate("example", number, rows=50)
            dataset.table.to_csv(project.folder / folder / f"t {number}.csv", index=False)
            if folder == "known":
                truth = json.dumps(dataset.truth.to_dict())
                (project.folder / folder / f"t {number}.json").write_text(truth)
    own = {
        "swept": {"python": "draw.py", "params": {"rows": [30, 60]}, "count": 8},
        "broken": {"python": "broken.py"},
        "known": {"folder": "known"},
        "bare": {"folder": "bare"},
    }
    project.add_method("three", FIRST_THREE)
    project.add_method("nothing", NOTHING)
    project.config |= {"extra_datasets": own, "targets": list(own), "method_under_test": "three"}
    output = project.run(status=1)

    message = "generate(0) of broken.py failed: KeyError: 'no luck'."
    assert output.count(message) == 1 and "Traceback" not in output
    log = (project.results / "logs/prepare_data/broken.log").read_text()
    assert "Traceback" in log and "broken.py" in log
    assert "no luck" in (project.results / "report.html").read_text()

    numbers = pd.read_csv(project.results / "figures/swept.csv").query("metric == 'f1_conf'")
    means = numbers.set_index(["param_rows", "method"])["mean"].to_dict()
    assert means == {(30, "three"): 1, (60, "three"): 1, (30, "nothing"): 0, (60, "nothing"): 0}
    assert numbers.query("method == 'nothing'")["better"].min() > 0.99
    agreement = pd.read_csv(project.results / "figures/bare.csv").groupby("metric")["mean"].max()
    assert (agreement["f1_pairs"], agreement["f1_skeleton"]) == (0, 1)
    assert (project.results / "figures/bare/bare-t 1.png").exists()

    # A generator that breaks and is mended costs no stored answer.
    write_generator(project.folder, "1 / 0")
    project.run("swept", status=1)
    write_generator(project.folder, RIGHT)
    project.run("swept")
    log = (project.results / "logs/run_batch/three/swept/0-16.log").read_text()
    assert log.count(": kept") == 16


@pytest.mark.slow
def test_a_method_meets_a_published_run_without_running_its_methods(new_project):
    data = {"main": {"generator": "example", "count": 3}, "small": {"count": 0}}
    shared = {"targets": ["significance"], "datasets": data, "extra_datasets": {}}
    theirs, ours = new_project(), new_project()
    theirs.config |= shared | {"methods": ["3off2"], "first_table": 50}
    theirs.run()
    subprocess.run(theirs.command("publish", "results/quick")[:-2], cwd=theirs.folder, check=True)

    ours.add_method("mine", NOTHING)
    ours.config |= shared | {"compare_with": str(theirs.folder / "results/published")}
    del ours.config["methods"]
    ours.run()
    assert [folder.name for folder in (ours.results / "runs").iterdir()] == ["mine"]
    columns = ["dataset", "method", "f1_net", "shd"]
    taken = ours.scores().query("source == 'published'")[columns].reset_index(drop=True)
    original = read_scores(theirs.results / "scores.csv")[columns]
    pd.testing.assert_frame_equal(taken, original, atol=1e-5)
    assert original["dataset"].iloc[0].endswith("-50")
