"""What `discover` reports, against the model that generated the table."""

import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.registry import METHODS

CHILDREN = {"1", "2", "3", "4", "5", "6"}
UNITS = 10.0 ** np.array([0, 3, -2, 1, 0, -4, 2, 5, -1])


@pytest.fixture(scope="module")
def truth():
    """A confounder of six, one edge between its children, and edges into and out of them."""
    weights = np.zeros((9, 10))
    weights[1:7, 9] = 1.2, -0.9, 1.0, 0.8, -1.1, 1.5
    weights[[1, 3, 7, 8, 8], [0, 2, 5, 6, 7]] = 0.8, 0.7, -0.9, 0.6, 0.5
    return weights


@pytest.fixture(scope="module")
def measured(linear, truth):
    """The answer on a long table in assorted units, and that table's hidden values."""
    table, hidden = linear.draw(truth, 20_000, np.random.default_rng(0))
    return hiddencause.discover((table + 50) * UNITS), table.to_numpy(), hidden[:, 0]


def test_weights_are_in_the_users_units_and_adjusted_for_the_confounder(measured, truth):
    found = np.zeros((9, 9))
    for edge in measured[0].network.edges:
        source, target = int(edge.source), int(edge.target)
        found[target, source] = edge.weight * UNITS[source] / UNITS[target]
    # The data cannot tell the direction between two children that have no other parents.
    decided = np.ones((9, 9), bool)
    decided[2, 3] = decided[3, 2] = False
    np.testing.assert_allclose(found[decided], truth[:, :9][decided], atol=0.03)
    assert np.count_nonzero(found[~decided]) == 1


def test_loadings_are_in_the_users_units(linear, truth):
    weights = truth.copy()
    weights[3, 0] = -0.6  # This decides the direction of 2 -> 3, on which their loadings depend.
    table, _ = linear.draw(weights, 20_000, np.random.default_rng(1))
    result = hiddencause.discover(table * UNITS)
    (confounder,) = result.confounders
    loadings = np.array([confounder.loadings.get(name, 0) for name in table]) / UNITS
    np.testing.assert_allclose(loadings * np.sign(loadings[1]), weights[:, 9], atol=0.05)
    between = result.edges.set_index(["source", "target"]).loc["2", "3"]
    assert between.weight * UNITS[2] / UNITS[3] == pytest.approx(0.7, abs=0.03)


def test_hidden_values_are_the_posterior_means_with_the_loadings_sign(measured, linear, truth):
    result, values, hidden = measured
    shared = np.linalg.solve(np.eye(9) - truth[:, :9], truth[:, 9])
    ideal = values @ np.linalg.solve(linear.covariance(truth, np.ones(9)), shared)
    found = result.hidden_values.iloc[:, 0] * np.sign(result.confounders[0].loadings["1"])
    assert np.sqrt(np.mean((found - ideal) ** 2)) < 0.03
    assert np.corrcoef(found, hidden)[0, 1] > 0.9


def test_each_confounder_has_its_own_column_of_hidden_values(linear):
    weights = np.zeros((11, 13))
    weights[:5, 11], weights[5:, 12] = 1.0, -1.5
    table, hidden = linear.draw(weights, 1000, np.random.default_rng(0))
    result = hiddencause.discover(table)
    assert [len(each.children) for each in result.confounders] == [6, 5], "strongest first"
    for confounder, name in zip(result.confounders, result.hidden_values, strict=True):
        child = confounder.children[0]
        source = int(child) >= 5
        sign = np.sign(confounder.loadings[child] * weights[int(child), 11 + source])
        assert sign * np.corrcoef(result.hidden_values[name], hidden[:, int(source)])[0, 1] > 0.85


def test_a_curved_edge_has_a_slope_or_no_weight_but_never_zero():
    tables = (simulate("curved", number, variables=10, confounders=0).table for number in range(5))
    weights = pd.concat([hiddencause.discover(table).edges for table in tables]).weight
    assert len(weights) > 30
    assert (weights != 0).all()


@pytest.mark.parametrize("method", [name for name in METHODS if name.startswith("cdhc")])
def test_every_variant_finds_a_clear_confounder(linear, method):
    weights = np.zeros((9, 10))
    weights[1:7, 9], weights[[1, 7, 8], [0, 5, 7]] = (1.2, -0.9, 1.0, 0.8, -1.1, 1.5), 0.8
    table, _ = linear.draw(weights, 1000, np.random.default_rng(0))
    result = hiddencause.discover(table, method)
    (confounder,) = result.confounders
    # The published search stops at a local optimum more readily than the default.
    assert len(CHILDREN ^ set(confounder.children)) <= (method == "cdhc-paper")
    assert confounder.evidence > 10
    assert 0 < result.confidence < 1


def test_equal_noise_orients_every_edge_rightly():
    right = found = true = 0
    for number in range(6):
        data = simulate("identifiable", number, variables=20, children=6, rows=3000)
        edges = hiddencause.discover(data.table, equal_noise=True).network.edges
        assert {edge.kind for edge in edges} == {"-->"}
        arcs = {(edge.source, edge.target) for edge in data.truth.edges}
        assert not any((edge.target, edge.source) in arcs for edge in edges)
        right += sum((edge.source, edge.target) in arcs for edge in edges)
        found, true = found + len(edges), true + len(arcs)
    assert right >= 0.95 * max(found, true)


@pytest.mark.parametrize(
    "generator", ["sparse", "hubs", "standardised", "curved", "skewed", "modular", "dense"]
)
def test_null_tables_seldom_get_a_confounder(generator):
    """At the promised 5%, three false alarms in ten tables have a chance of about 1%."""
    tables = [simulate(generator, n, variables=20, confounders=0).table for n in range(10)]
    assert sum(bool(hiddencause.discover(table).confounders) for table in tables) <= 2


@pytest.mark.parametrize("generator", ["sparse", "curved", "skewed"])
def test_the_guards_against_false_confounders_spare_real_ones(generator):
    scores = []
    for number in range(60):
        data = simulate(generator, number, variables=20, children=6)
        true = set(data.truth.confounders[0].children)
        found = {n for each in hiddencause.discover(data.table).confounders for n in each.children}
        scores.append(2 * len(true & found) / (len(true) + len(found)))
    assert np.mean(scores) >= 0.7
