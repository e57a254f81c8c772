import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hiddencause
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.tables import conditioning
from hiddencause.tables.gaps import complete, condensed, very_gappy


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def simulated(generator="sparse", **sizes):
    return simulate(generator, 0, confounders=0, **sizes).table.to_numpy()


def textbook_em(values):
    mean, covariance = np.nanmean(values, axis=0), np.diag(np.nanvar(values, axis=0))
    for _ in range(60):
        filled, extra = values.copy(), np.zeros_like(covariance)
        for row in filled:
            gap, seen = np.flatnonzero(np.isnan(row)), np.flatnonzero(~np.isnan(row))
            across = covariance[np.ix_(seen, gap)]
            slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], across)
            row[gap] = mean[gap] + (row[seen] - mean[seen]) @ slopes
            extra[np.ix_(gap, gap)] += covariance[np.ix_(gap, gap)] - across.T @ slopes
        mean, covariance = filled.mean(axis=0), np.cov(filled.T, ddof=0) + extra / len(values)
    return mean, covariance


def test_the_filled_table_has_the_moments_of_textbook_em():
    values = with_gaps(simulated("standardised", variables=5, rows=200), 0.2)
    filled, _ = complete(values)
    mean, covariance = textbook_em(values)
    np.testing.assert_array_equal(filled[~np.isnan(values)], values[~np.isnan(values)])
    np.testing.assert_allclose(filled.mean(axis=0), mean, atol=0.005)
    np.testing.assert_allclose(np.cov(filled.T, ddof=0), covariance, atol=0.005)


def test_gaps_that_depend_on_another_column_leave_no_bias():
    cause, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    filled, _ = complete(np.column_stack([cause, np.where(cause > 0.3, np.nan, cause + noise)]))
    np.testing.assert_allclose(np.cov(filled.T), [[1, 1], [1, 2]], atol=0.08)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([12, 150]))
def test_order_units_and_offsets_change_nothing(seed, rows):
    random = np.random.default_rng(seed)
    values = with_gaps(simulated(variables=14, rows=rows), 0.08, seed)
    units = random.choice([-1e3, 1e-4, 7], 14)
    offsets = 100 * units * random.normal(size=14)
    shuffle = np.ix_(random.permutation(rows), random.permutation(14))
    filled, count = complete(values)
    changed, changed_count = complete((values * units + offsets)[shuffle])
    assert changed_count == count
    restored = np.empty_like(values)
    restored[shuffle] = changed
    np.testing.assert_allclose((restored - offsets) / units, filled, atol=1e-5)


def test_unrelated_columns_correlate_no_more_than_the_effective_rows_allow():
    filled, rows = complete(with_gaps(np.random.default_rng(1).normal(size=(1000, 40)), 0.2))
    correlations = np.corrcoef(filled.T)[np.triu_indices(40, 1)]
    assert rows > 550
    assert 0.8 < rows * np.mean(correlations**2) < 1.15


def test_nearly_exact_relations_survive():
    values = simulated("dense")
    filled, _ = complete(with_gaps(values, 0.1))
    before, after = (
        np.linalg.svd((each - each.mean(axis=0)) / each.std(axis=0), compute_uv=False)
        for each in (values, filled)
    )
    assert before[-1] < 1e-4 * before[0]
    np.testing.assert_allclose(after, before, rtol=0.15)


def test_a_table_without_gaps_is_returned_as_it_is():
    values = simulated(variables=4, rows=30)
    filled, rows = complete(values)
    assert filled is values and rows == 30


def test_too_much_work_is_refused():
    with pytest.raises(InputError, match="Keep fewer columns"):
        complete(with_gaps(np.ones((200, 2000)), 0.3))


def test_both_ways_to_condition_give_the_same_table(monkeypatch):
    values = with_gaps(simulated(variables=8, rows=100), 0.2)
    quick, _ = complete(values)
    monkeypatch.setattr(conditioning, "_SHARPEST", 0)
    np.testing.assert_allclose(complete(values)[0], quick, atol=1e-6)


def test_a_wide_table_keeps_its_strong_correlations():
    random = np.random.default_rng(0)
    causes = random.normal(size=(60, 70))
    values = np.hstack([causes, causes + 0.3 * random.normal(size=causes.shape)])
    filled, _ = complete(with_gaps(values, 0.1))
    before, after = (np.corrcoef(each.T).diagonal(70).mean() for each in (values, filled))
    assert after == pytest.approx(before, abs=0.015)


def test_a_condensed_table_has_the_moments_and_the_effective_rows():
    values = with_gaps(simulated(variables=8, rows=300), 0.2)
    filled, rows = complete(values)
    short = condensed(filled, np.isnan(values))
    assert len(short) == rows < 220
    np.testing.assert_allclose(short.mean(axis=0), filled.mean(axis=0), atol=1e-9)
    np.testing.assert_allclose(np.cov(short.T), np.cov(filled.T), atol=1e-9)


def test_a_rival_draws_no_more_false_edges_for_gaps():
    values = np.random.default_rng(0).normal(size=(500, 30))
    full, gappy = (hiddencause.discover(each, "ges") for each in (values, with_gaps(values, 0.3)))
    assert len(gappy.edges) <= 2 * len(full.edges) + 2


def test_gaps_that_fall_evenly_make_no_column_very_gappy():
    assert not very_gappy(with_gaps(np.zeros((60, 30)), 0.2)).any()


def half_seen(table, name):
    return table.assign(**{name: with_gaps(table[name].to_numpy(), 0.47, seed=5)})


@pytest.mark.parametrize("method", ["cdhc", "ges"])
def test_an_unrelated_gappy_column_changes_nothing(method):
    random = np.random.default_rng(1)
    values = random.normal(size=(600, 12))
    values[:, 1::2] += 0.22 * values[:, ::2]
    table = pd.DataFrame(values).add_prefix("v")
    extra = half_seen(table.assign(extra=random.normal(size=600)), "extra")
    alone, beside = (hiddencause.discover(each, method).network for each in (table, extra))
    others = tuple(edge for edge in beside.edges if "extra" not in (edge.source, edge.target))
    assert alone.edges and others == alone.edges and beside.confounders == alone.confounders


def test_a_gappy_column_still_explains_its_effects():
    noise = np.random.default_rng(0).normal(size=(800, 7))
    noise[:, 1:6] += noise[:, :1]
    result = hiddencause.discover(half_seen(pd.DataFrame(noise, columns=list("gabcdez")), "g"))
    pairs = {frozenset(pair) for pair in result.edges[["source", "target"]].to_numpy()}
    assert not result.confounders and pairs == {frozenset(("g", name)) for name in "abcde"}


@pytest.mark.parametrize("method", ["cdhc", "efa"])
def test_a_gappy_column_is_still_a_child_and_every_row_has_a_value(method):
    noise = np.random.default_rng(0).normal(size=(800, 9))
    table = pd.DataFrame(noise[:, 1:], columns=list("gabcdeyz"))
    table.iloc[:, :6] += noise[:, :1]
    gappy = half_seen(table.mask(np.isnan(with_gaps(table, 0.04))).assign(g=table.g), "g")
    result = hiddencause.discover(gappy, method)
    (cause,) = result.confounders
    assert cause.children == tuple("gabcde")
    assert cause.loadings["g"] / cause.loadings["a"] == pytest.approx(1, abs=0.25)
    assert abs(np.corrcoef(result.hidden_values["H1"], noise[:, 0])[0, 1]) > 0.88
