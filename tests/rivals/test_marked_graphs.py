from itertools import combinations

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
from hiddencause.rivals.gfci.pag import _separating_set
from hiddencause.rivals.three_off_two.search import three_off_two

seeded = settings(derandomize=True, deadline=None, max_examples=40)
seeds = st.integers(0, 10**6)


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
