"""The learners on sampled data."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.errors import InputError
from hiddencause.noisy_or import fit
from hiddencause.noisy_or.covering import sufficient_design
from hiddencause.noisy_or.learning import METHODS
from hiddencause.noisy_or.model import Graph
from hiddencause.noisy_or.simulation import (
    HiddenCauses,
    InteractiveOr,
    as_table,
    run_experiments,
    single_interventions,
)
from hiddencause.suite.execution.noisy_or_studies import link_errors


def drawn(size, seed, rows=10_000, design=None):
    random = np.random.default_rng([size, seed])
    truth = HiddenCauses.draw(size, random)
    return truth, run_experiments(truth, rows, random, design)


def errors(truth, model):
    found = np.zeros_like(truth.graph.links)
    for link in model.links.itertuples():
        found[int(link.source[1:]) - 1, int(link.target[1:]) - 1] = link.sign * link.strength
    scores = link_errors(truth.graph.links, found)
    return scores | {
        "wrong": scores["missing_links"] + scores["extra_links"] + scores["wrong_signs"]
    }


def mean_errors(size, seeds, method=None, **options):
    cases = (drawn(size, seed, **options) for seed in range(seeds))
    return pd.DataFrame(errors(truth, fit(data, method)) for truth, data in cases).mean()


def by_rule(rule, names="ABC", rows=2000):
    """Single interventions on a system where `rule(name, values, coins)` gives each column."""
    random, blocks = np.random.default_rng(0), []
    for chosen in ["", *names]:
        values = {"intervened": chosen}
        for name in names:
            coins = random.random(rows)
            values[name] = coins < 0.5 if name == chosen else rule(name, values, coins)
        blocks.append(pd.DataFrame(values))
    return pd.concat(blocks)


@pytest.mark.parametrize(
    ("method", "limit"), [("id", 0.06), ("ec", 0.04), ("em", 0.015), ("pairwise", 0.015)]
)
def test_link_error_at_six_variables(method, limit):
    assert mean_errors(6, 20, method)["link_rmse"] < limit


@pytest.mark.parametrize(
    ("size", "rows", "method"),
    [(5, 5000, "em"), (10, 2000, "pairwise"), (6, 20, "ec"), (21, 500, "ec")],
)
def test_the_default_follows_the_rows_and_says_why(size, rows, method):
    model = fit(drawn(size, 0, rows)[1])
    assert model.method == method
    assert f"Method: {method}. {model.reason}" in str(model)


def test_the_default_lists_true_links_with_intervals_that_cover():
    inside, extra, rejected = [], 0, 0
    for seed in range(40):
        truth, data = drawn(6, seed, 3000)
        model = fit(data)
        extra += errors(truth, model)["extra_links"]
        rejected += not model.adequacy.fits
        for link in model.links.itertuples():
            true = truth.graph.links[int(link.source[1:]) - 1, int(link.target[1:]) - 1]
            inside.append(link.low < link.sign * true < link.high)
    assert extra <= 2
    assert rejected <= 2
    assert 0.9 < np.mean(inside) < 0.99


def test_confounding_that_pairs_cannot_describe_invents_no_links():
    random = np.random.default_rng(0)
    extra = 0
    for _ in range(3):
        shared = InteractiveOr.draw(11, 0.5, 0, random).disturbances
        truth = replace(HiddenCauses.draw(11, random).tabulated(), disturbances=shared)
        extra += errors(truth, fit(run_experiments(truth, 10_000, random)))["extra_links"]
    assert extra <= 1


@pytest.mark.parametrize("method", [None, "ec"])
def test_confounded_pairs_and_their_correlation(method):
    links = np.diag([0.5, -0.5, 0.5], k=1)
    reach = np.array([[0.8, 0, 0.8, 0]])
    truth = HiddenCauses(Graph(np.arange(4), links), np.full(4, 0.1), np.array([0.3]), reach)
    pairs = fit(run_experiments(truth, 50_000, np.random.default_rng(0)), method).confounding
    off, both_off = 0.9 * (0.7 + 0.3 * 0.2), 0.81 * (0.7 + 0.3 * 0.04)
    assert pairs[["first", "second"]].to_numpy().tolist() == [["X1", "X3"]]
    assert pairs["correlation"][0] == pytest.approx((both_off - off**2) / (off - off**2), abs=0.03)


@pytest.mark.parametrize("method", [None, "ec"])
def test_an_and_gate_is_not_noisy_or(method, caplog):
    def rule(name, values, coins):
        return coins < (0.1 + 0.8 * (values["A"] & values["B"]) if name == "C" else 0.5)

    model = fit(by_rule(rule), method)
    assert model.adequacy.fits is False
    assert "The effect of A on C depends on B." in model.adequacy.findings
    assert "does not fit" in caplog.text


def test_a_rate_that_drifts_between_experiments_is_reported():
    model = fit(
        by_rule(lambda name, values, coins: coins < 0.2 + 0.2 * (values["intervened"] == ""))
    )
    assert any("rate of C differs" in finding for finding in model.adequacy.findings)


@pytest.mark.parametrize("method", [None, "ec", "em", "pairwise"])
def test_links_that_always_fire(method):
    def rule(name, values, coins):
        return coins < 0.3 if name == "A" else values["A"] if name == "B" else ~values["B"]

    model = fit(by_rule(rule), method)
    assert model.links[["source", "target", "sign"]].to_numpy().tolist() == [
        ["A", "B", 1],
        ["B", "C", -1],
    ]
    assert model.probability({"C": 1}, do={"A": 0}) == pytest.approx(1, abs=0.03)
    assert model.adequacy.fits is not False
    assert model.confounding.empty


def test_a_variable_that_is_always_on_leaves_its_pairs_untested():
    model = fit(by_rule(lambda name, values, coins: coins < (1 if name == "B" else 0.3)))
    assert model.links.empty
    assert sorted(model.untested) == [("A", "B"), ("C", "B")]


def test_a_cycle_is_named():
    random, blocks = np.random.default_rng(0), []
    for cause, effect, other in ("ABC", "BCA", "CAB"):
        values = {cause: random.random(500) < 0.5, other: random.random(500) < 0.3}
        values[effect] = random.random(500) < 0.2 + 0.6 * values[cause]
        blocks.append(pd.DataFrame(values).assign(intervened=cause))
    with pytest.raises(
        InputError, match="cycle: (A -> B -> C -> A|B -> C -> A -> B|C -> A -> B -> C)"
    ):
        fit(pd.concat(blocks))


def test_unfair_coins_change_nothing():
    truth, data = drawn(5, 1, 30_000)
    table = as_table(data)
    is_on = sum((table["intervened"] == name) * table[name] for name in data.variables)
    model = fit(table[(is_on == 0) | (table.index % 4 == 0)])
    assert errors(truth, model)["link_rmse"] < 0.015
    assert model.adequacy.fits


def test_the_order_of_rows_and_columns_changes_nothing():
    table = as_table(drawn(6, 2, 2000)[1])
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    first, second = (
        fit(each).links.set_index(["source", "target"]).sort_index() for each in (table, shuffled)
    )
    pd.testing.assert_frame_equal(first, second, atol=2e-3)


def test_a_planned_design_identifies_the_model():
    design = [(), *map(tuple, sufficient_design(30, 10))]
    assert mean_errors(30, 3, design=design)["wrong"] <= 3


def test_without_passive_rows_there_are_links_but_no_predictions():
    truth, data = drawn(5, 0, design=single_interventions(5)[1:])
    model = fit(data)
    assert errors(truth, model)["link_rmse"] < 0.03
    assert "passive rows" in str(model)
    with pytest.raises(InputError, match="passive rows"):
        model.probability({"X1": 1})


def test_a_large_model_predicts_from_the_ancestors_alone():
    truth, data = drawn(40, 0)
    model = fit(data)
    link = model.links.iloc[5]
    source, target = (data.variables.index(name) for name in (link.source, link.target))
    values = truth.sample(200_000, [source], np.random.default_rng(0))
    expected = values[target, values[source]].mean()
    assert model.probability({link.target: 1}, {link.source: 1}) == pytest.approx(
        expected, abs=0.03
    )
    with pytest.raises(InputError, match="too large for memory"):
        model.probability(dict.fromkeys(data.variables, 1))
    for method in ("id", "em", "pairwise"):
        with pytest.raises(InputError, match="too large for memory.*Use 'ec'"):
            fit(data, method)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 5), st.sampled_from([30, 400]), st.sampled_from(METHODS), st.integers(0, 999))
def test_degenerate_systems_still_give_finite_answers(size, rows, method, seed):
    random = np.random.default_rng(seed)
    truth = HiddenCauses.draw(size, random)
    truth.graph.links[:] = np.round(truth.graph.links)
    truth.leaks[:] = random.choice([0, 0.5, 1], size)
    model = fit(run_experiments(truth, rows, random), method)
    json.dumps(model.to_dict(), allow_nan=False)
    chances = [model.probability({"X1": value}, do={"X2": 0}) for value in (0, 1)]
    assert sum(chances) == pytest.approx(1)


@pytest.mark.slow
def test_the_default_at_sixteen_variables():
    assert mean_errors(16, 3)["link_rmse"] < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("size", [100, 200])
def test_ec_on_large_models(size):
    assert mean_errors(size, 3, "ec")["wrong"] <= 5
