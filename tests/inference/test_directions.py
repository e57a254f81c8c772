import networkx as nx
import numpy as np
import pandas as pd
import pytest

from hiddencause import discover
from hiddencause.cdhc import answer
from hiddencause.datasets.synthetic import simulate


def arrows(table, **options):
    edges = discover(table, **options).network.edges
    return {(edge.source, edge.target) for edge in edges if edge.kind == "-->"}


@pytest.fixture(scope="module")
def crowded():
    """Many weak edges in few rows, so that other orders are nearly as short."""
    return simulate("modular", 0, variables=20, rows=300, confounders=0).table


def test_a_strong_collider_keeps_its_arrows():
    a, b, noise = np.random.default_rng(0).standard_normal((3, 500))
    assert arrows(pd.DataFrame({"a": a, "b": b, "c": a + b + noise})) == {("a", "c"), ("b", "c")}


def test_the_arrows_that_go_are_wrong_more_often_than_those_that_stay(monkeypatch):
    datasets = [simulate("modular", n, variables=20, rows=500, confounders=0) for n in range(12)]
    clear = [arrows(each.table) for each in datasets]
    monkeypatch.setattr(answer, "with_clear_arrows", lambda network, *_: network)
    kept, lost = [], []
    for dataset, stayed in zip(datasets, clear, strict=True):
        true = {(edge.source, edge.target) for edge in dataset.truth.edges}
        for arrow in arrows(dataset.table):
            (kept if arrow in stayed else lost).append(arrow in true)
    assert len(lost) >= 5 and np.mean(lost) < np.mean(kept) - 0.15


def test_signs_and_the_order_of_columns_do_not_change_the_arrows(crowded):
    signs = np.random.default_rng(0).choice([-1, 1], crowded.shape[1])
    assert arrows((crowded * signs).iloc[:, ::-1]) == arrows(crowded)


@pytest.mark.parametrize("premise", ["tiers", "equal_noise"])
def test_arrows_that_a_premise_decides_stay(crowded, premise):
    truth = simulate("modular", 0, variables=20, rows=300, confounders=0).truth
    graph = nx.DiGraph([(edge.source, edge.target) for edge in truth.edges])
    value = {"tiers": [[name] for name in nx.topological_sort(graph)], "equal_noise": True}[premise]
    assert set(discover(crowded, **{premise: value}).edges["kind"]) == {"-->"}


def test_required_edges_keep_their_arrows(crowded):
    loose = [(e.source, e.target) for e in discover(crowded).network.edges if e.kind == "---"]
    assert loose and arrows(crowded, require=loose) >= set(loose)
