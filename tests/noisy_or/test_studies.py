"""The studies, from their jobs to their figures, and the poster's findings."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hiddencause.suite.config.noisy_or_settings import NoisyOrSettings
from hiddencause.suite.execution.noisy_or_learners import read_answer
from hiddencause.suite.execution.noisy_or_studies import run_batch
from hiddencause.suite.figures.contract import Runs
from hiddencause.suite.scores.files import read_scores


def run(tmp_path, study, numbers, timeout=60, learners=None, **sizes):
    run_batch(tmp_path / "scores.csv", study, numbers, sizes, timeout, 4000, learners)
    return read_scores(tmp_path / "scores.csv")


def drawn_means(study, scores, metric, by):
    rendered = import_module(f"hiddencause.suite.figures.studies.noisy_or_{study}").figure(
        Runs(scores)
    )
    assert "No run failed" in rendered.caption
    return rendered.numbers.query("metric == @metric").set_index(by)["mean"]


def test_em_beats_ec_which_beats_id(tmp_path):
    scores = run(tmp_path, "accuracy", [0, 15], variables=6, rows=[1000])
    for metric in ("link_rmse", "total_variation"):
        means = drawn_means("accuracy", scores, metric, "method")
        assert means["em"] < means["ec"] < means["id"]


def test_more_rows_leave_ec_fewer_missing_links(tmp_path):
    scores = run(tmp_path, "scaling", [0, 3], variables=[30], rows=[500, 10_000])
    missing = drawn_means("scaling", scores, "missing_links", "rows")
    assert missing[10_000] < 3 < missing[500]


def test_confounding_hurts_the_bayesian_network_and_interaction_hurts_em(tmp_path):
    sizes = {"variables": 5, "rows": 5000, "confounding": [0, 1], "interaction": [0, 1]}
    scores = run(tmp_path, "robustness", [0, 5], **sizes)
    error = drawn_means(
        "robustness", scores, "total_variation", ["method", "confounding", "interaction"]
    )
    assert max(error["bn", 0, 1], error["em", 1, 0]) < 0.02
    assert min(error["bn", 1, 0], error["em", 0, 1]) > 0.05


def test_knock_outs_need_more_rows_than_coins_do(tmp_path):
    scores = run(tmp_path, "designs", [0, 6], variables=6, rows=[5000])
    error = drawn_means("designs", scores, "link_rmse", "design")
    assert error["knock out each"] > 2 * max(error["randomise each"], error["planned"])


@pytest.mark.parametrize(
    ("study", "sizes"),
    [
        ("accuracy", {"variables": 5, "rows": [5000]}),
        ("scaling", {"variables": [8], "rows": [5000]}),
        ("robustness", {"variables": 5, "rows": 5000, "confounding": [1], "interaction": [0]}),
    ],
)
def test_a_users_learner_joins_the_study(tmp_path, study, sizes):
    example = Path(__file__).parents[2] / "examples/suite/my_noisy_or_learner.py"
    scores = run(tmp_path, study, [0, 3], learners={"mine": str(example)}, **sizes)
    metric = "extra_links" if study == "scaling" else "total_variation"
    error = drawn_means(study, scores, metric, "method")
    # It takes indirect effects for links.
    assert error["mine"] > error["ec" if study == "scaling" else "em"]


def test_the_forms_of_a_users_answer():
    table = np.array([[0.4, 0.1], [0.3, 0.2]])
    model = read_answer({"links": [("b", "a", -0.5)], "disturbances": table}, ("a", "b"))
    # Both are 0 if neither is disturbed and the link, which is then active, does not fire.
    assert model.distribution()[[0, 2]] == pytest.approx([0.4 * 0.5, 0.1])
    frame = pd.DataFrame({"source": ["b"], "target": ["a"], "strength": [0.5], "sign": [-1]})
    assert (read_answer(frame, ("a", "b")).links == model.graph.links).all()


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ("return [('X1', 'X2', 0.5), ('X2', 'X1', 0.5)]", "invalid", "cycle"),
        ("return [('X1', 'Y', 0.5)]", "invalid", "not two columns"),
        ("return {'edges': []}", "invalid", "lacks 'links'"),
        ("return 1 / 0", "error", "ZeroDivisionError"),
    ],
)
def test_a_users_failure_is_a_row(tmp_path, body, status, reason):
    (tmp_path / "mine.py").write_text(f"def discover(table, seed):\n    {body}")
    learners = {"mine": str(tmp_path / "mine.py")}
    scores = run(tmp_path, "scaling", [0, 1], learners=learners, variables=[4], rows=[50])
    assert scores["status"].tolist() == ["ok", status]
    assert reason in scores["reason"][1]


def test_a_model_does_not_depend_on_its_batch(tmp_path):
    whole = run(tmp_path, "scaling", [0, 3], variables=[5, 8], rows=[300])
    part = run(tmp_path, "scaling", [2, 3], variables=[8], rows=[300])
    assert (
        part["link_rmse"].item() == whole.set_index("dataset")["link_rmse"][part["dataset"].item()]
    )


def test_a_failed_run_is_a_row_scored_as_no_links(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "hiddencause.suite.execution.noisy_or_studies.load_ours", lambda: lambda *arguments: 1 / 0
    )
    scores = run(tmp_path, "accuracy", [0, 1], variables=4, rows=[50])
    assert set(scores["status"]) == {"error"}
    assert scores["missing_links"].tolist() == scores["true_links"].tolist()


def test_batches_cover_the_models_once():
    settings = NoisyOrSettings(scaling={"models": 25, "batch": 10})
    assert settings.batches("scaling") == ["0-10", "10-20", "20-25"]
    with pytest.raises(ValueError, match="Did you mean 'models'"):
        NoisyOrSettings(scaling={"modles": 3})
