import itertools

import numpy as np
import pandas as pd
import pytest
from baycomp import SignedRankTest
from scipy.stats import sem

from hiddencause.metrics.aggregation import finished_by_all, method_curve, shared_runs, summarise
from hiddencause.metrics.decision_rate import at_fractions, decision_rate
from hiddencause.metrics.signed_rank import largest_shares, posterior


def test_decision_rate_is_the_running_mean_by_confidence():
    curve = decision_rate([0.2, 1.0, 0.6, 0.0], [1, 9, 5, np.nan])
    assert curve["mean"].tolist() == pytest.approx([1, 0.8, 0.6, 0.45])
    assert curve["fraction"].tolist() == [0.25, 0.5, 0.75, 1]
    assert curve["standard_error"].iloc[2] == pytest.approx(sem([1, 0.6, 0.2]))


def test_ties_give_the_mean_over_all_their_orders():
    values, confidences = np.array([0.1, 0.9, 0.4, 0.7, 0.2]), np.array([1, 2, 1, 2, 1])
    curves = []
    for order in map(list, itertools.permutations(range(5))):
        ranked = values[order][np.argsort(-confidences[order], kind="stable")]
        curves.append(ranked.cumsum() / np.arange(1, 6))
    assert np.allclose(decision_rate(values, confidences)["mean"], np.mean(curves, axis=0))


def test_fractions_round_up_to_whole_data_sets():
    curve = decision_rate(np.ones(100), np.arange(100))
    assert at_fractions(curve, [0.001, 0.07, 0.505, 1])["datasets"].tolist() == [1, 7, 51, 100]


@pytest.mark.parametrize(("count", "shift"), [(1, 0.2), (8, -0.06), (40, 0.04)])
def test_signed_rank_agrees_with_baycomp(count, shift):
    z = np.random.default_rng(count).normal(shift, 0.12, count)
    ropes = (0.01, 0.05, 0.15)
    ours = posterior(z, ropes, draws=20_000)
    for rope, theta, shares in zip(ropes, ours, largest_shares(ours), strict=True):
        theirs = SignedRankTest(np.zeros(count), z, rope, nsamples=8000, random_state=0)
        assert np.allclose(shares, theirs.probs(), atol=0.02)
        assert np.allclose(theta.mean(axis=0), theirs.sample.mean(axis=0), atol=0.012)
        assert np.allclose(theta.std(axis=0), theirs.sample.std(axis=0), atol=0.012)


def test_a_difference_of_exactly_the_rope_is_equivalence():
    assert np.allclose(posterior([0.8 - 0.75, 0.75 - 0.8], draws=10), [0, 1, 0])


@pytest.fixture
def scores():
    return pd.DataFrame(
        [
            ("d1", "a", "ok", 0.9, 0.8, 2, 1.0),
            ("d2", "a", "timeout", None, 0.0, 10, 60.0),
            ("d3", "a", "ok", 0.1, 1.0, 0, 3.0),
            ("d1", "b", "ok", None, 0.2, 7, 1.0),
            ("d2", "b", "ok", None, 0.6, 3, 1.0),
        ],
        columns=["dataset", "method", "status", "confidence", "f1_conf", "shd", "seconds"],
    ).assign(confounders=1)


def test_a_failed_run_counts_except_on_null_data_and_in_times(scores):
    summary = summarise(scores, ["f1_conf", "seconds"]).set_index(["method", "metric"])
    assert summary.loc["a", "f1_conf"].tolist() == pytest.approx([0.6, sem([0.8, 0, 1]), 3, 1])
    assert summary.loc[("a", "seconds"), "mean"] == 2
    assert summarise(scores.assign(confounders=0), ["f1_conf"])["mean"][0] == pytest.approx(0.9)


def test_only_a_method_without_confidence_gets_its_best_case(scores):
    confident = method_curve(scores[scores["method"] == "a"], "f1_conf")
    assert confident["mean"].tolist() == pytest.approx([0.8, 0.9, 0.6])
    assert not confident["best_case"].any()
    other = scores[scores["method"] == "b"]
    assert method_curve(other, "f1_conf")["mean"].tolist() == pytest.approx([0.6, 0.4])
    assert method_curve(other, "shd")["mean"].tolist() == [3, 5]


def test_paired_subsets(scores):
    assert set(shared_runs(scores)["dataset"]) == {"d1", "d2"}
    assert set(finished_by_all(shared_runs(scores))["dataset"]) == {"d1"}
