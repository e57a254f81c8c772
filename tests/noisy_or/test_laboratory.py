"""Tables as laboratories keep them: counts, gaps, knock-outs, outcomes and covariates."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hiddencause.cli import main
from hiddencause.errors import InputError
from hiddencause.noisy_or import fit
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.information import information_matrix, terms_up_to
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.reading import read_experiments
from hiddencause.noisy_or.runs import Run
from hiddencause.noisy_or.simulation import (
    HiddenCauses,
    as_table,
    knock_outs,
    random_graph,
    run_experiments,
)
from hiddencause.noisy_or.transforms import reorder

CASES = Path(__file__).parent / "cases"
TRUE_LINKS = {
    ("geneA", "geneB"): 0.6,
    ("geneB", "geneD"): 0.5,
    ("geneC", "geneD"): 0.4,
    ("geneD", "death"): 0.6,
}


def case(name):
    return pd.read_csv(CASES / f"experiments-{name}.csv")


def simulated(size, rows, seed=0):
    random = np.random.default_rng(seed)
    return as_table(run_experiments(HiddenCauses.draw(size, random), rows, random))


def patterns(table, name="mice"):
    return table.value_counts(dropna=False).rename(name).reset_index()


def assert_true_links(model):
    assert set(zip(model.links["source"], model.links["target"], strict=True)) == set(TRUE_LINKS)
    for link in model.links.itertuples():
        assert link.low < link.sign * TRUE_LINKS[link.source, link.target] < link.high
    assert not model.open_pairs


@pytest.mark.parametrize("outcomes", [None, ["death"]])
@pytest.mark.parametrize("name", ["counted", "outcome", "knockouts", "gap"])
def test_the_examples_give_the_true_links(name, outcomes):
    assert_true_links(fit(CASES / f"experiments-{name}.csv", outcomes=outcomes))


@pytest.mark.parametrize("method", [None, "ec"])
@pytest.mark.parametrize("counts", [None, "plants"])
def test_counts_give_the_answer_of_the_expanded_rows(counts, method):
    table = case("counted")
    expanded = table.loc[table.index.repeat(table["plants"])].drop(columns="plants")
    ours, theirs = fit(table, method, counts=counts), fit(expanded, method)
    pd.testing.assert_frame_equal(ours.links, theirs.links, atol=1e-6)
    assert ours.missable_confounding == pytest.approx(theirs.missable_confounding)
    question = {"death": 1}, {"geneB": 0}
    assert ours.interval(*question) == pytest.approx(theirs.interval(*question), abs=1e-6)


@pytest.mark.parametrize(("size", "rows"), [(2, 50), (4, 30), (8, 200), (12, 200)])
def test_counts_are_known_by_content(size, rows):
    table = simulated(size, rows)
    listed = patterns(table, "total")
    assert read_experiments(listed).rows == len(table)
    assert read_experiments(listed.assign(percent=listed["total"] / 7, note="ok")).rows == len(
        table
    )
    with pytest.raises(InputError, match="needs a column that says how often"):
        read_experiments(listed.drop(columns="total"))
    with pytest.raises(InputError, match="could be 'total' and 'other'"):
        read_experiments(listed.assign(other=listed["total"] * 2))
    assert read_experiments(table.assign(count=table.index % 7 + 2)).rows == len(table)


def test_counts_by_batch_or_of_rare_patterns_are_never_single_rows():
    table = simulated(5, 300)
    for batches in (["spring", "summer", "autumn"], [1, 2, 3]):
        by_batch = patterns(table.assign(batch=np.resize(batches, len(table))))
        assert read_experiments(by_batch).rows == len(table)
    with pytest.raises(InputError, match="'mice' may say how often"):
        read_experiments(by_batch.drop(columns="batch"))
    wide = simulated(40, 50)
    with pytest.raises(InputError, match="'mice' may say how often"):
        read_experiments(patterns(pd.concat([wide, wide[::9]])))
    assert read_experiments(wide.assign(tray=wide.index % 12 + 1)).rows == len(wide)


@pytest.mark.parametrize(
    ("cell", "message"), [(-1, "holds '-1"), (None, "is empty"), ("few", "'few'"), (0.5, "shares")]
)
def test_bad_counts(cell, message):
    table = case("counted").astype({"plants": object})
    table.loc[3, "plants"] = cell
    with pytest.raises(InputError, match=message):
        fit(table, counts="plants")


def test_counts_are_not_expanded(capsys):
    table = case("counted")
    assert read_experiments(table.assign(plants=table["plants"] * 10**9)).rows == 1200 * 10**9
    line = ["noisy-or", str(CASES / "experiments-counted.csv"), "--counts", "plants", "--json"]
    assert main(line) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 1200


def test_gaps_are_summed_out_of_the_likelihood_and_of_its_scores():
    random = np.random.default_rng(0)
    model = NoisyOr(random_graph(4, 1, random), random.dirichlet(np.ones(16)))
    runs, expected = [], 0.0
    for chosen, values, weights, _ in run_experiments(model, 40, random):
        known = (random.random(values.shape) < 0.7) | chosen[:, None]
        runs.append(Run(chosen, values & known, weights, known))
        table, bits = model.distribution(np.flatnonzero(chosen)), 1 << np.arange(4)
        for state, mask in zip(bits @ (values & known), bits @ known, strict=True):
            expected += np.log(table[np.arange(16) & mask == state].sum())
    likelihood = Likelihood(Experiments.from_runs("abcd", runs), model.graph.order)
    strengths = model.graph.strengths()
    found = likelihood.expect(strengths, reorder(model.disturbances, model.graph.order))
    assert found.log_likelihood == pytest.approx(expected)
    by_rate = ((found.hits - found.trials) * (strengths > 0)).sum(axis=0)[likelihood.pairs]
    slope = information_matrix(likelihood, model, terms_up_to(4, 4))[1]
    np.testing.assert_allclose(slope[16:], by_rate, atol=1e-5)


@pytest.mark.parametrize("method", [None, "ec"])
def test_many_gaps_bias_nothing(method, caplog):
    table = simulated(5, 20_000)
    whole = fit(table, method)
    emptied = np.random.default_rng(0).random((len(table), 5)) < 0.2
    model = fit(table.iloc[:, :5].mask(emptied).assign(intervened=table["intervened"]), method)
    ours, theirs = (each.links.set_index(["source", "target"]) for each in (model, whole))
    assert ours["strength"].sub(theirs["strength"], fill_value=0).abs().max() < 0.06
    assert model.adequacy.fits
    assert set(model.confounding["first"]) <= set(whole.confounding["first"])
    assert "the variable that was set is empty" in caplog.text


def test_gaps_that_follow_the_outcome_are_suspected():
    graph, random = Graph(np.arange(2), np.array([[0, 0.5], [0, 0]])), np.random.default_rng(0)
    table = as_table(run_experiments(NoisyOr(graph, np.full(4, 0.25)), 4000, random))
    lost = (table["X2"] == 1) & (table.index % 2 == 0) & (table["intervened"] != "X1")
    model = fit(table.assign(X1=table["X1"].mask(lost)))
    assert model.links["strength"].item() == pytest.approx(0.5, abs=0.05)
    assert "empty cells may be to blame" in model.adequacy.findings[-1]


def test_a_variable_that_an_experiment_did_not_measure_stays_open():
    table = case("gap").astype({"geneC": float})
    table.loc[table["intervened"] == "geneA", "geneC"] = np.nan
    assert ("geneA", "geneC") in fit(table).open_pairs


def test_a_knock_out_that_once_failed_is_still_a_knock_out():
    table = case("knockouts")
    table.loc[(table["intervened"] == "geneB").idxmax(), "geneB"] = 1
    assert_true_links(fit(table))


def test_knocking_out_what_is_rarely_on_says_little_and_that_is_said():
    graph, random = Graph(np.arange(2), np.zeros((2, 2))), np.random.default_rng(0)
    for rate, uncertain in ((0.1, [("X1", "X2")]), (0.6, [])):
        truth = HiddenCauses(graph, np.array([rate, 0.4]), np.empty(0), np.empty((0, 2)))
        model = fit(run_experiments(truth, 200, random, [(), {0: 0}]), outcomes="X2")
        assert model.uncertain == uncertain
        assert ("rule out a link of 0.5: X1 -> X2" in str(model)) == bool(uncertain)


def test_an_and_gate_shows_in_knock_outs_too():
    random, blocks = np.random.default_rng(0), []
    for chosen in ["", "A", "B"]:
        a, b = ((random.random(1000) < 0.5) & (name != chosen) for name in "AB")
        c = random.random(1000) < 0.1 + 0.8 * (a & b)
        blocks.append(pd.DataFrame({"A": a, "B": b, "C": c, "intervened": chosen}))
    assert fit(pd.concat(blocks), outcomes="C").adequacy.fits is False


@pytest.mark.parametrize("method", [None, "ec", "pairwise"])
def test_a_sex_ratio_that_differs_between_experiments_misleads_nothing(method):
    links = np.array([[0, 0.3, 0.5], [0, 0, 0.4], [0, 0, 0]])
    random, runs = np.random.default_rng(0), []
    for chosen, males in (((), 0.3), ({1: 0}, 0.7)):
        disturbances = random.random((3, 20_000)) < np.array([[males], [0.3], [0.1]])
        runs.append((chosen, Graph(np.arange(3), links).respond(disturbances, chosen, random)))
    table = as_table(Experiments.from_values(["sex", "gene", "death"], runs))
    table["sex"] = table["sex"].map({0: "F", 1: "M"})
    model = fit(table, method, exogenous="sex", outcomes="death")
    np.testing.assert_allclose(model.links["strength"], [0.3, 0.5, 0.4], atol=0.04)
    assert model.adequacy.fits and model.confounding.empty and not model.open_pairs
    for given, truth in (({"sex": 1}, 1 - 0.9 * 0.5 * 0.6), ({}, 1 - 0.9 * 0.75 * 0.6)):
        low, high = model.interval({"death": 1}, {"gene": 1}, given)
        assert low < truth < high < low + 0.05


def test_knowledge_is_obeyed_or_contradicted_aloud():
    model = fit(case("gap"), require=[("geneA", "geneC")], forbid=[("geneA", "geneD")])
    assert ["geneA", "geneC"] in model.links[["source", "target"]].to_numpy().tolist()
    with pytest.raises(InputError, match="setting geneA clearly changes geneB"):
        fit(case("gap"), outcomes="geneA")
    with pytest.raises(InputError, match="Unknown option 'outcome'.*'outcomes'"):
        fit(case("gap"), outcome="death")


def test_passive_rows_alone_point_to_discover():
    table = case("gap")
    for passive in (table[table["intervened"].isna()], table.drop(columns="intervened")):
        with pytest.raises(InputError, match="Nothing causal follows.*hiddencause discover"):
            fit(passive)


def test_the_summary_bounds_the_confounding_that_it_missed():
    model = fit(case("gap"))
    assert model.confounding.empty
    assert 0.26 < (bound := model.missable_confounding["correlation"]) < 1
    assert f"a correlation of up to {bound:.2f} could have been missed" in str(model)


def test_an_interval_without_links_is_wilsons():
    table = pd.DataFrame({"a": [0, 1] * 200, "b": [1, 1, 0, 0, 0, 0, 0, 0] * 50})
    model = fit(
        table.assign(intervened=[""] * 200 + ["a"] * 200), outcomes="b", forbid=[("a", "b")]
    )
    assert model.interval({"b": 1}) == pytest.approx((0.210, 0.295), abs=0.002)
    assert model.interval({"a": 1}, do={"a": 0}) == (0, 0)


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("structured", [False, True])
def test_intervals_cover_at_200_rows(structured, held):
    random, links, predictions = np.random.default_rng(0), [], []
    for _ in range(40):
        truth = HiddenCauses.draw(5, random).tabulated()
        if not structured:
            truth = replace(truth, disturbances=random.dirichlet(np.full(32, 0.5)))
        model = fit(run_experiments(truth, 200, random, knock_outs(5) if held else None))
        for link in model.links.itertuples():
            if true := truth.graph.links[int(link.source[1:]) - 1, int(link.target[1:]) - 1]:
                links.append(link.low <= link.sign * true <= link.high)
        first, last = truth.graph.order[[1, 4]]
        chance = truth.distribution({first: 1})[np.arange(32) >> last & 1 == 1].sum()
        low, high = model.interval({f"X{last + 1}": 1}, {f"X{first + 1}": 1})
        predictions.append((low <= chance <= high, high - low))
    covered, width = np.mean(predictions, axis=0)
    assert np.mean(links) >= 0.9
    # Forty trials of a 95% interval fall below this once in 300 times.
    assert covered >= 0.85
    # Setting a variable to 1 is far from any knock-out of it.
    assert width < (0.5 if held else 0.25)
