import json
from math import ceil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.cli import main
from hiddencause.errors import InputError
from hiddencause.noisy_or import fit, plan, plan_after
from hiddencause.noisy_or.covering import further_experiments, sufficient_design

quickly = settings(max_examples=60, deadline=None, derandomize=True)


def covered(design, size):
    return {(i, j) for each in design for i in each for j in range(size) if j not in each}


def coin_flips(*sets):
    values = np.random.default_rng(0).integers(2, size=(200 * len(sets), 3))
    return pd.DataFrame(values, columns=list("ABC")).assign(intervened=np.repeat(sets, 200))


@quickly
@given(st.integers(2, 40), st.none() | st.integers(1, 25))
def test_a_design_covers_every_pair_within_the_limit(size, at_once):
    design = sufficient_design(size, at_once)
    assert len(covered(design, size)) == size * (size - 1)
    assert max(map(len, design)) <= (at_once or size)


@pytest.mark.parametrize(("size", "fewest"), [(2, 2), (6, 4), (7, 5), (20, 6), (21, 7), (500, 12)])
def test_an_unlimited_design_meets_sperners_bound(size, fewest):
    assert len(sufficient_design(size)) == fewest


@pytest.mark.parametrize(("size", "at_once"), [(30, 3), (100, 7), (1000, 10)])
def test_a_limited_design_uses_each_variable_twice(size, at_once):
    assert len(sufficient_design(size, at_once)) == ceil(2 * size / at_once)


@quickly
@given(st.integers(2, 12), st.floats(0, 1), st.none() | st.integers(1, 6), st.integers(0, 999))
def test_further_experiments_close_every_gap(size, share, at_once, seed):
    gaps = (np.random.default_rng(seed).random((size, size)) < share) & ~np.eye(size, dtype=bool)
    design = further_experiments(gaps, at_once)
    assert set(map(tuple, np.argwhere(gaps).tolist())) <= covered(design, size)
    assert len(design) <= gaps.any(axis=1).sum()
    assert all(len(each) <= (at_once or size) for each in design)


def test_a_missing_pair_is_named_with_its_remedy():
    table = coin_flips("A+B", "B", "C")
    model = fit(table)
    assert model.open_pairs == [("A", "B")]
    assert "A -> B\nTo settle them:\n  only observe\n  randomise A" in str(model)
    assert plan_after(table) == [[], ["A"]]


def test_a_constant_intervention_needs_controls():
    table = coin_flips("", "A", "B", "C")
    table.loc[table["intervened"] == "A", "A"] = 1
    assert not fit(table).open_pairs
    uncontrolled = table[table["intervened"] != ""]
    assert fit(uncontrolled).open_pairs == [("A", "B"), ("A", "C")]
    assert plan_after(uncontrolled) == [[]]
    with pytest.raises(InputError, match="needs controls"):
        fit(table[table["intervened"] == "A"])


def test_two_variables_set_by_one_coin_cover_nothing():
    table = coin_flips("", "A+B", "A+C", "B+C")
    assert plan_after(table) == []
    table.loc[table["intervened"] == "A+B", "A"] = table["B"]
    assert plan_after(table) == [["A", "B"]]


@pytest.mark.parametrize(("names", "at_once"), [("A", None), ("ABA", None), ("AB", 0)])
def test_impossible_requests_are_refused(names, at_once):
    with pytest.raises(InputError):
        plan(names, at_once)


def test_the_command(capsys, tmp_path):
    assert main(["plan", "a", "b", "--at-once", "1"]) == 0
    assert capsys.readouterr().out == "1. only observe\n2. randomise a\n3. randomise b\n"
    coin_flips("", "A", "B").to_csv(tmp_path / "done.csv", index=False)
    assert main(["plan", "--after", str(tmp_path / "done.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["experiments"] == [["C"]]


def test_knowledge_shortens_a_plan(capsys, caplog):
    assert plan("abcd", tiers=[["a"], ["b"], ["c"], ["d"]], exogenous="a") == [[], ["b"], ["c"]]
    assert plan("abc", 1, cannot_set="b") == [[], ["a"], ["c"]]
    assert "Links out of 'b' may stay open" in caplog.text
    line = "plan sex a b death --exogenous sex --outcomes death --knock-out"
    assert main(line.split()) == 0
    assert capsys.readouterr().out == "1. only observe\n2. knock out a\n3. knock out b\n"


def test_a_table_of_knock_outs_gets_more_of_them():
    table = coin_flips("", "A")
    table.loc[table["intervened"] == "A", "A"] = 0
    further = plan_after(table, outcomes="C")
    assert (further, further.knock_out) == ([["B"]], True)
