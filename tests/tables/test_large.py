"""Shortcuts for large tables give what the long way gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause import InputError, discover
from hiddencause.tables import summaries
from hiddencause.tables.categories import determines
from hiddencause.tables.reading import read_table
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


def test_too_many_levels_in_all_are_refused():
    random = np.random.default_rng(0)
    levels = np.tile(list("abcdefghijklmnopqrst"), 6)
    columns = {f"kind{number}": random.permutation(levels) for number in range(301)}
    with pytest.raises(InputError, match="301 categorical columns have 6,020 levels"):
        discover(pd.DataFrame(columns | {"size": random.normal(size=120)}))


def centred_table(rows=3000):
    values = np.random.default_rng(0).normal(size=(rows, 6))
    return pd.DataFrame(values - values.mean(axis=0)).add_prefix("x").round(5)


@pytest.mark.parametrize(("rows", "most"), [(1000, 9), (3000, 2)])
def test_ordinary_rows_of_a_centred_table_take_few_passes_to_clear(monkeypatch, rows, most):
    passes, statistics = [], summaries.column_statistics
    monkeypatch.setattr(summaries, "column_statistics", lambda v: passes.append(1) or statistics(v))
    assert len(read_table(centred_table(rows))) == rows
    assert len(passes) <= most


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize("summary", [pd.Series.sum, lambda cells: cells.std() / cells.mean()])
def test_an_unlabelled_summary_of_a_long_table_is_left_out(above, summary):
    table = centred_table() + np.arange(1, 7) / 1000
    ends = [table.apply(summary).to_frame().T, table]
    assert len(read_table(pd.concat(ends if above else ends[::-1], ignore_index=True))) == 3000
