"""Shortcuts for large tables give what the long way gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause import InputError, discover
from hiddencause.tables.categories import determines
from hiddencause.tables.spelling import is_number, to_number


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.from_regex(r"-?[0-9]{0,5}[.,]?[0-9]{0,4}([eE]-?[0-9]{0,2})?", fullmatch=True))
def test_a_bare_number_is_read_as_a_padded_one_is(cell):
    assert is_number(cell) == is_number(f" {cell} ")
    for mark in ".,":
        np.testing.assert_equal(to_number(cell, mark), to_number(f" {cell} ", mark))


def test_one_late_row_keeps_a_column_from_determining_another():
    districts = np.arange(1000.0) % 6
    regions = districts // 2
    assert determines(districts, regions)
    regions[-1] += 1
    assert not determines(districts, regions)


def test_too_many_variables_are_refused_before_their_relations_are_sought():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2001))).add_prefix("x")
    with pytest.raises(InputError, match="at most 2,000 variables"):
        discover(table.assign(x1=table["x0"]))
