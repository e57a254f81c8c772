from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from causallearn.utils.cit import FisherZ
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.datasets.synthetic import simulate
from hiddencause.learners.least_squares import unit_columns
from hiddencause.learners.moments import Moments
from hiddencause.rivals import gfci
from hiddencause.rivals.gfci.fci_rules import pag_of
from hiddencause.rivals.gfci.pag import _separating_set
from hiddencause.rivals.marks import HEAD, TAIL, network_of_marks
from hiddencause.rivals.three_off_two.search import three_off_two

seeded = settings(derandomize=True, deadline=None, max_examples=40)
seeds = st.integers(0, 10**6)


def true_marks(graph, observed):
    def separator(a, b):
        given = (nx.ancestors(graph, a) | nx.ancestors(graph, b)) & set(range(observed)) - {a, b}
        return given if nx.is_d_separator(graph, a, b, given) else None

    skeleton = np.zeros((observed, observed), bool)
    for a, b in combinations(range(observed), 2):
        skeleton[a, b] = skeleton[b, a] = separator(a, b) is None
    return pag_of(skeleton, separator)


@settings(seeded, max_examples=200)
@given(seeds, st.floats(0.2, 0.5))
def test_with_an_oracle_every_mark_agrees_with_ancestry(random_model, seed, density):
    graph = nx.DiGraph(random_model(seed, 10, density, rows=1)[0])
    marks = true_marks(graph, 8)
    assert all(nx.has_path(graph, a, b) for a, b in np.argwhere(marks == TAIL))
    assert not any(nx.has_path(graph, a, b) for a, b in np.argwhere(marks == HEAD))


def test_a_discriminating_path_finds_a_shielded_collider():
    graph = nx.DiGraph([(0, 1), (1, 3), (4, 1), (4, 2), (5, 2), (5, 3)])
    edges = network_of_marks("abcd", true_marks(graph, 4)).edges
    assert {f"{e.source}{e.kind}{e.target}" for e in edges} == {"ao->b", "b<->c", "c<->d", "b-->d"}


@seeded
@given(seeds)
def test_the_separating_set_is_the_first_that_fishers_z_accepts(random_model, seed):
    _, values = random_model(seed, 7, 0.6, rows=100)
    test = FisherZ(values)
    subsets = (given for size in range(6) for given in combinations(range(2, 7), size))
    expected = next((set(given) for given in subsets if test(0, 1, given) > 0.05), None)
    columns = unit_columns(Moments.of(values))
    assert _separating_set(columns, 100, 1.959964, ~np.eye(7, dtype=bool), 0, 1) == expected


def test_3off2_agrees_with_miics_skeletons(originals):
    agreements = []
    for case in originals.values():
        ours, theirs = three_off_two(case.moments) != 0, np.any(list(case.miic.values()), axis=0)
        theirs |= theirs.T
        agreements.append(2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()))
    assert np.mean(agreements) >= 0.8


@pytest.mark.parametrize("search", ["ges", "boss"])
def test_our_gfci_has_nearly_the_ports_skeleton(search):
    pytest.importorskip("tetrad_port")
    table = simulate("sparse", 0, variables=20, children=5).table.add_prefix("gene ")
    ours, theirs = (
        {frozenset((edge.source, edge.target)) for edge in answer.edges}
        for answer in (
            gfci.discover(table, 0, search),
            gfci.discover(table, 0, search, implementation="tetrad-port"),
        )
    )
    assert len(ours & theirs) >= 0.85 * len(ours | theirs)


@pytest.mark.parametrize("implementation", ["hiddencause", "tetrad-port"])
def test_gfci_lets_a_hub_have_more_than_ln_n_edges(implementation):
    if implementation == "tetrad-port":
        pytest.importorskip("tetrad_port")
    values = np.random.default_rng(0).normal(size=(1000, 13))
    values[:, 1:] += values[:, :1]
    answer = gfci.discover(pd.DataFrame(values).add_prefix("v"), 0, implementation=implementation)
    assert sum("v0" in (edge.source, edge.target) for edge in answer.edges) == 12
