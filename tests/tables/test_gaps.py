import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.tables.gaps import complete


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
