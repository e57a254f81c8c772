"""How a table is laid out, named and measured must not change the answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hiddencause
from hiddencause.datasets.synthetic import simulate

KINDS = ["sparse", "hubs", "dense", "tangled", "skewed", "curved", "gappy", "rounded"]


def table_of(kind, number):
    generator = "sparse" if kind in ("gappy", "rounded") else kind
    sizes = {"variables": 14, "rows": 400, "children": 5, "confounders": 1 + (kind == "tangled")}
    table = simulate(generator, number, **sizes).table
    if kind == "gappy":
        return table.mask(np.random.default_rng(number).random(table.shape) < 0.05)
    return table.round() if kind == "rounded" else table


def claims(network, units):
    """Every statement of an answer with its number, for columns divided by `units`."""
    said = {("rescaled", name): 0.0 for name in network.transforms}
    for edge in network.edges:
        slope = (edge.weight or 0.0) * units[edge.source] / units[edge.target]
        said[edge.source, edge.kind, edge.target] = slope
    for status in ("confounders", "undecided"):
        for each in getattr(network, status):
            said[status, frozenset(each.children)] = each.evidence
            # Z and -Z are the same confounder.
            loadings = {name: value / units[name] for name, value in each.loadings.items()}
            sign = np.sign(loadings[min(loadings)])
            said |= {(frozenset(loadings), name): sign * value for name, value in loadings.items()}
    return said | {"confidence": network.confidence}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=6, deadline=None, derandomize=True, phases=[Phase.generate])
@given(number=st.integers(0, 10**6))
def test_order_names_units_signs_and_offsets_do_not_matter(kind, number):
    check_invariance(kind, number)


@pytest.mark.parametrize(
    ("kind", "number"),
    [
        pytest.param("hubs", 61, id="two regressors that save the same"),
        pytest.param("curved", 55, id="a hidden regressor in the span of others"),
        pytest.param("gappy", 273, id="gaps in a column without skewness"),
    ],
)
def test_rounding_breaks_no_tie(kind, number):
    check_invariance(kind, number)


def check_invariance(kind, number):
    table, random = table_of(kind, number), np.random.default_rng(number)
    m = table.shape[1]
    units = pd.Series(random.choice([-1, 1], m) * 10 ** random.uniform(-6, 6, m), table.columns)
    names = {old: f"column {new}" for old, new in zip(table, random.permutation(m), strict=True)}
    moved = (table + random.normal(0, 100, m) * table.std()) * units
    moved = moved.iloc[random.permutation(len(table)), random.permutation(m)].rename(columns=names)

    before, after = hiddencause.discover(table), hiddencause.discover(moved)
    restored = after.network.renamed({new: old for old, new in names.items()})
    expected = claims(before.network, dict.fromkeys(table, 1))
    assert claims(restored, units) == pytest.approx(expected, rel=1e-3, abs=1e-6)
    np.testing.assert_allclose(
        after.hidden_values.sort_index().abs(), before.hidden_values.abs(), atol=1e-3
    )


@pytest.mark.parametrize("generator", ["sparse", "tangled", "curved"])
@settings(max_examples=3, deadline=None, derandomize=True, phases=[Phase.generate])
@given(number=st.integers(0, 10**6))
def test_a_repeat_gives_the_very_same_answer(generator, number):
    table = simulate(generator, number, variables=24, confounders=2, children=6).table
    alone = hiddencause.discover(table, seed=number).network
    assert hiddencause.discover(table, seed=number).network == alone


@pytest.mark.parametrize("kind", ["sparse", "skewed", "gappy"])
def test_the_callers_table_is_left_alone(kind):
    table = table_of(kind, 0)
    hiddencause.discover(table)
    pd.testing.assert_frame_equal(table, table_of(kind, 0))
