"""LRpS-GES, RCD and the reference line."""

import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause.errors import InputError
from hiddencause.network import Confounder
from hiddencause.rivals import lrps_ges, one_cause, rcd


def test_lrps_ges_tells_a_broad_causes_children_from_their_own_effects():
    random = np.random.default_rng(0)
    cause = random.normal(size=4000)
    table = pd.DataFrame(random.normal(size=(4000, 16))).add_prefix("v")
    children = list(table)[:13]
    table[children] += cause[:, None]
    table["v13"] += table.v0 + table.v14
    network = lrps_ges.discover(10 * table, 0)
    (found,) = network.confounders
    assert list(found.children) == children
    assert np.allclose(list(found.loadings.values()), 10, rtol=0.15)
    pairs = [{edge.source, edge.target} for edge in network.edges]
    assert {"v0", "v13"} in pairs and {"v14", "v13"} in pairs
    assert not any(pair <= set(children) for pair in pairs)
    assert np.corrcoef(network.hidden_values[:, 0], cause)[0, 1] > 0.95


def test_rcd_directs_a_lone_edge_and_marks_a_confounded_pair():
    table = pd.DataFrame(np.random.default_rng(0).uniform(size=(500, 5)), columns=list("bacdz"))
    table["b"] = 100 * (table.b + table.a)
    table[["c", "d"]] += table.pop("z").to_numpy()[:, None] ** 3 * 1.5
    arrow, pair = rcd.discover(table, 0).edges
    assert (arrow.source, arrow.kind, arrow.target) == ("a", "-->", "b")
    assert arrow.weight == pytest.approx(100, rel=0.1)
    assert (pair.source, pair.kind, pair.target) == ("c", "<->", "d")
    with pytest.raises(InputError, match="at most 5,000 rows"):
        rcd.discover(pd.concat([table] * 11), 0)


def test_one_cause_takes_every_column_and_the_first_component():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["a", "b"])
    table["b"] = 100 * (table.a + table.b)
    network = one_cause.discover(table, 0)
    assert (network.confounders, network.edges) == ((Confounder(("a", "b")),), ())
    total = (table / table.std()).sum(axis=1)
    assert np.allclose(network.hidden_values[:, 0], (total - total.mean()) / total.std(ddof=0))
    assert hiddencause.discover(table, method="one-cause").hidden_values.shape == (50, 1)
