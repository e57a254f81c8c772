"""Tables at the edge of what the model assumes still get a sound answer."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.metrics.scores import score

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sound_answer(table, **params):
    """The result, once it is known to be acyclic and free of NaN and infinity."""
    result = hiddencause.discover(table, **params)
    json.dumps(result.to_dict(), allow_nan=False)
    arcs = nx.DiGraph([(edge.source, edge.target) for edge in result.network.edges])
    assert nx.is_directed_acyclic_graph(arcs)
    assert np.isfinite(result.hidden_values.to_numpy()).all()
    assert all(len(each.children) >= 3 for each in result.confounders)
    return result


def pairs(network):
    return {frozenset((edge.source, edge.target)) for edge in network.edges}


def children(result):
    return [set(each.children) for each in result.confounders]


def one_factor(linear, m, size, rows, seed=0):
    """Independent columns, of which the first `size` share a confounder."""
    weights = np.zeros((m, m + 1))
    weights[:size, m] = 1.5
    table, _ = linear.draw(weights, rows, np.random.default_rng(seed))
    return table, set(table.columns[:size])


@pytest.mark.parametrize("method", ["cdhc", "cdhc-paper", "cdhc-ggsl", "cdhc-notears"])
def test_two_columns_get_their_regression_line(linear, method):
    table, _ = one_factor(linear, 2, 2, 300)
    result = sound_answer(table, method=method)
    (edge,) = result.network.edges
    assert edge.kind == "---"
    assert edge.weight == pytest.approx(np.polyfit(table[edge.source], table[edge.target], 1)[0])
    assert not result.confounders


def test_three_children_alone_are_no_evidence_of_a_confounder(linear):
    result = sound_answer(one_factor(linear, 3, 3, 5000)[0])
    assert not result.confounders
    assert list(result.edges.kind) == ["---"] * 3


def test_independent_columns_give_an_empty_graph(linear):
    result = sound_answer(one_factor(linear, 12, 0, 1000)[0])
    assert len(result.edges) <= 1
    assert not result.confounders and result.confidence == 0


def test_a_confounder_of_every_column_is_found(linear):
    table, everything = one_factor(linear, 30, 30, 500)
    assert children(sound_answer(table)) == [everything]


@pytest.mark.parametrize("rows", [2, 3, 5, 8, 10, 12, 20, 30])
def test_very_few_rows_are_refused_by_name_or_invent_little(rows):
    alarms = 0
    for number in range(10):
        table = simulate("sparse", number, variables=8, rows=rows, confounders=0).table
        try:
            alarms += bool(sound_answer(table).confounders)
        except InputError as error:
            assert rows < 20 and "rows" in str(error)
    assert alarms <= 2


def test_a_wide_table_shows_its_confounder(linear):
    table, true = one_factor(linear, 80, 12, 60)
    (found,) = children(sound_answer(table))
    assert len(found & true) >= 10 and len(found - true) <= 3


def test_wide_noise_has_no_confounder(linear):
    tables = [one_factor(linear, 60, 0, 30, seed)[0] for seed in range(4)]
    assert [children(sound_answer(table)) for table in tables] == [[]] * 4


@pytest.mark.parametrize("kind", ["binary", "ratings", "counts"])
def test_discrete_columns_show_their_confounder(linear, kind):
    table, true = one_factor(linear, 10, 6, 1500)
    coarse = {
        "binary": lambda: table > 0.5,
        "ratings": lambda: table.round().clip(-2, 2).astype(int),
        "counts": lambda: np.random.default_rng(0).poisson(np.exp(1 + table / 2)),
    }[kind]()
    assert children(sound_answer(pd.DataFrame(coarse, columns=table.columns))) == [true]


@pytest.mark.parametrize("levels, effect", [(2, 1.0), (2, 3.0), (2, 8.0), (3, 5.0)])
def test_an_observed_treatment_is_not_taken_for_a_hidden_cause(linear, levels, effect):
    table, _ = one_factor(linear, 7, 0, 1000)
    treated = np.random.default_rng(1).integers(levels, size=1000)
    table = table.add(effect * treated, axis=0).assign(treated=treated)
    result = sound_answer(table)
    assert not result.confounders
    assert pairs(result.network) == {frozenset(("treated", name)) for name in table.columns[:7]}


def test_a_column_with_one_odd_value_does_no_harm(linear):
    table, true = one_factor(linear, 8, 5, 500)
    assert children(sound_answer(table.assign(rare=np.arange(500) == 7))) == [true]


@pytest.mark.parametrize("noise", [1e-2, 1e-4, 1e-6])
def test_a_nearly_exact_sum_is_fitted_and_spares_the_confounder(linear, noise):
    table, true = one_factor(linear, 9, 6, 1000)
    table["8"] = table["6"] + 2 * table["7"] + noise * table["8"]
    result = sound_answer(table)
    assert children(result) == [true]
    assert {frozenset("68"), frozenset("78")} <= pairs(result.network)


def test_the_nearly_singular_dense_generator_is_mostly_recovered():
    data = simulate("dense", 0, variables=40)
    assert np.linalg.cond(data.table.corr()) > 1e8
    found, true = pairs(sound_answer(data.table).network), pairs(data.truth)
    assert 2 * len(found & true) / (len(found) + len(true)) > 0.8


@pytest.mark.parametrize("number", range(4))
def test_copied_rows_prove_nothing_new(number):
    table = simulate("sparse", number, variables=15, rows=100, confounders=0).table
    copied = sound_answer(pd.concat([table] * 10, ignore_index=True))
    assert not copied.confounders
    assert pairs(copied.network) == pairs(sound_answer(table).network)


def test_a_few_rows_on_another_scale_add_no_edges():
    data = simulate("standardised", 0, variables=20, confounders=0)
    wild = data.table.mul(np.where(np.arange(1000) % 50, 1, 8), axis=0)
    assert len(pairs(sound_answer(wild).network) ^ pairs(data.truth)) <= 3


def test_a_long_table_is_no_harder_than_a_short_one():
    tasks = (simulate("sparse", number, variables=30, rows=100_000) for number in range(4))
    scores = [score(data.truth, sound_answer(data.table).network)["f1_conf"] for data in tasks]
    assert np.mean(scores) >= 0.95


@pytest.mark.parametrize("number", [21, 24])
def test_a_childs_own_parent_is_not_taken_for_the_child(number):
    data = simulate("example", number)
    assert [set(each.children) for each in sound_answer(data.table).confounders] == [
        {"X1", "X2", "X3"}
    ]
