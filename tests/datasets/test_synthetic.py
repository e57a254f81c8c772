import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import skew, spearmanr

from hiddencause.datasets.recipes import GENERATORS, dataset_name
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError

RANDOM_GENERATORS = [name for name in GENERATORS if name != "example"]
EXACT_GENERATORS = [
    name
    for name, recipe in GENERATORS.items()
    if recipe.linear and name not in ("misfit", "repeated", "batches", "varied")
]


def graph_of(truth):
    graph = nx.DiGraph((edge.source, edge.target) for edge in truth.edges)
    graph.add_nodes_from(truth.variables)
    return graph


def truths(generator, count=30, **changes):
    return [simulate(generator, number, rows=5, **changes).truth for number in range(count)]


def inside(truth):
    sets = [set(confounder.children) for confounder in truth.confounders]
    return [e for e in truth.edges if any({e.source, e.target} <= members for members in sets)]


def residuals(dataset):
    """Each column less what its observed parents contribute."""
    left = dataset.table.copy()
    for edge in dataset.truth.edges:
        left[edge.target] -= edge.weight * dataset.table[edge.source]
    return left


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(RANDOM_GENERATORS),
    st.integers(0, 10**6),
    st.integers(0, 3),
    st.integers(2, 5),
    st.integers(0, 6),
)
def test_every_generator_gives_the_sizes_asked_for(generator, number, confounders, children, spare):
    variables = max(2, confounders * children + spare)
    dataset = simulate(
        generator, number, variables=variables, rows=30, confounders=confounders, children=children
    )
    assert dataset.table.shape == (30, variables)
    assert tuple(dataset.table.columns) == dataset.truth.variables
    assert np.isfinite(dataset.table.to_numpy()).all()
    assert nx.is_directed_acyclic_graph(graph_of(dataset.truth))
    sizes = [len(confounder.children) for confounder in dataset.truth.confounders]
    assert len(sizes) == confounders
    assert all(
        size >= children if generator in ("hidden-hub", "varied") else size == children
        for size in sizes
    )
    members = {child for each in dataset.truth.confounders for child in each.children}
    assert generator in ("tangled", "varied") or len(members) == sum(sizes)


@pytest.mark.parametrize("generator", EXACT_GENERATORS)
def test_the_truth_explains_the_covariance(generator):
    changes = {} if generator == "example" else {"variables": 20, "children": 5}
    dataset = simulate(generator, 1, rows=40_000, **changes)
    left = residuals(dataset)
    loadings = np.array(
        [[each.loadings.get(name, 0) for name in left] for each in dataset.truth.confounders]
    )
    correlations = np.array(dataset.truth.cause_correlations or np.eye(len(loadings)))
    unexplained = (left.cov() - loadings.T @ correlations @ loadings) / np.outer(
        left.std(), left.std()
    )
    assert np.abs(unexplained.to_numpy()[~np.eye(len(unexplained), dtype=bool)]).max() < 0.03


@pytest.mark.parametrize(
    ("generator", "edges"),
    [("dense", 0.3 * 1225), ("sparse", 50), ("hubs", 1 + 48 * 1.5), ("modular", 0.5 * 225 + 10)],
)
def test_mean_number_of_edges(generator, edges):
    counts = [len(truth.edges) for truth in truths(generator, confounders=0)]
    assert np.mean(counts) == pytest.approx(edges, rel=0.08)


def test_dense_has_variance_three_not_deviation_three():
    dataset = simulate("dense", 0, confounders=0)
    assert np.var([edge.weight for edge in dataset.truth.edges]) == pytest.approx(3, rel=0.2)
    assert residuals(dataset).var().mean() == pytest.approx(3, rel=0.05)


def test_hubs_has_no_edge_inside_a_confounded_set():
    assert not any(inside(truth) for truth in truths("hubs", confounders=3, children=8))


def test_identifiable_drops_only_what_assumption_two_forbids():
    entering = [
        sum(edge.target in truth.confounders[0].children for edge in truth.edges)
        for truth in truths("identifiable")
    ]
    assert max(entering) == np.median(entering) == 10 - 4


def test_standardised_columns_have_unit_variance():
    assert np.allclose(simulate("standardised", 0).table.std(ddof=0), 1)


def test_skewed_is_the_exponential_of_standardised_columns():
    table = simulate("skewed", 0).table
    assert np.allclose(np.log(table).std(ddof=0), 1)
    assert skew(table).min() > 1


def test_curved_parents_act_through_tanh():
    dataset = simulate("curved", 0, variables=2, degree=1, confounders=0, rows=20_000)
    (edge,) = dataset.truth.edges
    cause, effect = dataset.table[edge.source], dataset.table[edge.target]
    features = np.column_stack([cause, 2 * np.tanh(cause)])
    line, curve = np.linalg.lstsq(features, effect)[0]
    assert abs(line) < 0.1 and 0.45 < abs(curve) < 2.05


def test_tangled_has_weak_edges_overlaps_and_edges_among_children():
    many = truths("tangled")
    for truth in many:
        assert len({child for each in truth.confounders for child in each.children}) == 24 - 4
    assert np.mean([len(inside(truth)) for truth in many]) > 6
    assert np.mean([abs(edge.weight) < 0.3 for truth in many for edge in truth.edges]) > 0.15


def test_hidden_hub_has_heavy_tailed_out_degrees():
    def largest(generator):
        degrees = [dict(graph_of(truth).out_degree) for truth in truths(generator)]
        return np.mean([max(each.values()) for each in degrees])

    assert largest("hidden-hub") > 2 * largest("sparse")
    assert len({len(truth.confounders[0].children) for truth in truths("hidden-hub")}) > 4


def test_example_is_the_seven_node_graph():
    truth = simulate("example", 3).truth
    assert set(graph_of(truth).edges) == {("X4", "X1"), ("X5", "X2"), ("X6", "X3")}
    assert [set(each.children) for each in truth.confounders] == [{"X1", "X2", "X3"}]


@pytest.mark.parametrize("generator", RANDOM_GENERATORS)
def test_neither_names_nor_places_betray_the_order(generator):
    forwards = [
        truth.variables.index(edge.source) < truth.variables.index(edge.target)
        for truth in truths(generator, count=20)
        for edge in truth.edges
    ]
    assert np.mean(forwards) == pytest.approx(0.5, abs=0.1)


def test_a_data_set_is_the_same_in_another_process():
    code = (
        "from hiddencause.datasets.synthetic import simulate;"
        "print(simulate('tangled', 4).table.iloc[7].tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == str(simulate("tangled", 4).table.iloc[7].tolist())


def test_names_tell_data_sets_apart_and_nothing_else():
    plain = dataset_name("sparse", 1)
    assert plain == dataset_name("sparse", 1, rows=1000, degree=2, weights=[0.5, 2])
    assert dataset_name("sparse", 1, confounders=0) == dataset_name(
        "sparse", 1, confounders=0, children=4
    )
    others = [{"rows": 999}, {"degree": 3}, {"weights": [0.5, 3]}, {"standardise": True}]
    assert len({plain, *(dataset_name("sparse", 1, **changes) for changes in others)}) == 5


def test_other_numbers_give_unrelated_data():
    first, second = (simulate("sparse", number).table["X1"] for number in (1, 2))
    assert abs(spearmanr(first, second).statistic) < 0.15


@pytest.mark.parametrize(
    ("generator", "changes", "message"),
    [
        ("spares", {}, "Did you mean 'sparse'"),
        ("sparse", {"childs": 3}, "Did you mean 'children'"),
        ("sparse", {"confounders": 6}, "need 60 variables"),
        ("sparse", {"children": 1}, "at least 2 children"),
        ("sparse", {"noise": [2, 1]}, r"noise must be \[low, high\]"),
        ("sparse", {"rows": "many"}, "rows: "),
        ("sparse", {"rows": 10**9}, "at most"),
        ("sparse", {"block_size": 5}, "block_size has no effect"),
        ("dense", {"degree": 5}, "degree has no effect"),
        ("hubs", {"edge_probability": 0.5}, "edge_probability has no effect"),
        ("sparse", {"groups": 1}, "at least 2 groups"),
        ("sparse", {"intraclass_correlation": 0.2}, "has no effect"),
        ("batches", {"cause_shape": "uniform"}, "cause_shape has no effect"),
        ("related", {"cause_edge_probability": 0.5}, "not both"),
        ("varied", {"misfit": 0.2}, "misfit has no effect"),
        ("example", {"variables": 50}, "6 variables"),
        ("dense", {"exponentiate": True}, "overflow"),
    ],
)
def test_impossible_settings_are_explained(generator, changes, message):
    with pytest.raises(InputError, match=message):
        simulate(generator, 0, **changes)
