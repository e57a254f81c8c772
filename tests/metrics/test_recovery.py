import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.errors import InputError
from hiddencause.metrics.recovery import recovery


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 5))
def test_labels_give_the_correlation_ratio_and_numbers_the_correlation(seed, levels):
    random = np.random.default_rng(seed)
    codes = pd.Series(random.integers(levels, size=60))
    values = pd.DataFrame(random.normal(size=(60, 3))).sub(codes**2, axis=0)
    ratios = values.groupby(codes).transform("mean").std() / values.std()
    assert recovery(codes.astype(str), values.to_numpy()) == pytest.approx(ratios.max())
    assert recovery(codes, values.to_numpy()) == pytest.approx(values.corrwith(codes).abs().max())


@pytest.mark.parametrize(
    "values", [None, np.empty((3, 0)), np.ones((3, 1)), np.full((3, 1), np.nan)]
)
def test_no_cause_recovers_nothing(values):
    assert recovery(pd.Series(list("aab")), values) == 0


def test_rows_with_a_gap_on_either_side_are_left_out():
    values = np.array([[1.0], [1], [5], [np.nan], [9]])
    assert recovery(pd.Series(["a", "a", "b", "b", None]), values) == pytest.approx(1)
    with pytest.raises(InputError, match="5 hidden values for 2 rows"):
        recovery(pd.Series([1, 2]), values)
