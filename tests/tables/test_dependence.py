import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hiddencause
from hiddencause import InputError
from hiddencause.tables.dependence import independent_rows
from hiddencause.tables.row_keys import RowKeys

ROWS = 300
DAYS = pd.date_range("2021-01-01", periods=ROWS)


def noise(rows=ROWS, columns=10, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("v")


def links(result):
    return {frozenset(pair) for pair in result.edges[["source", "target"]].to_numpy()}


def by_subject(subjects=60, repeats=8, seed=0):
    lasting = noise(subjects, seed=seed + 1).loc[np.repeat(range(subjects), repeats)]
    table = 1.5 * lasting.reset_index(drop=True) + noise(subjects * repeats, seed=seed)
    return table.assign(subject_id=100 + lasting.index)


@pytest.mark.parametrize(
    "time",
    [
        {"day": range(1, ROWS + 1)},
        {"taken": DAYS},
        {"taken": DAYS.strftime("%d/%m/%Y")},
        {"time": np.arange(ROWS) * 0.25},
    ],
)
def test_random_walks_keep_only_their_true_edge_in_any_row_order(time):
    walks = noise().cumsum()
    table = walks.assign(v1=walks.v1 + 0.8 * walks.v0, **time).sample(frac=1, random_state=0)
    result = hiddencause.discover(table)
    assert links(result) == {frozenset({"v0", "v1"})} and not result.confounders


def test_trends_and_seasons_are_no_cause():
    random, steps = np.random.default_rng(1), np.arange(ROWS)[:, None]
    trends = (steps / ROWS) ** random.uniform(0.5, 2, 10) * random.normal(0, 6, 10)
    seasons = 2 * np.sin(steps * 2 * np.pi / 7 + random.uniform(0, 6, 10))
    result = hiddencause.discover((noise() + trends + seasons).set_axis(DAYS))
    assert len(result.edges) <= 1 and not result.confounders


def test_a_cause_in_a_time_series_has_a_value_in_every_row():
    cause = noise(columns=1, seed=5).v0.ewm(alpha=0.3).mean()
    table = noise().ewm(alpha=0.5).mean()
    table.iloc[:, :6] += 3 * cause.to_numpy()[:, None]
    table.iloc[5:50:4, 2] = np.nan
    result = hiddencause.discover(table, time="row")
    assert result.confounders[0].children == tuple(table.columns[:6])
    assert result.hidden_values.H1.notna().all() and result.hidden_values.H1.corr(cause) > 0.9


def test_a_date_that_predicts_nothing_changes_nothing():
    table = noise().assign(v1=lambda t: t.v1 + t.v0)
    assert (
        hiddencause.discover(table.assign(date=DAYS)).network == hiddencause.discover(table).network
    )


def test_serial_rows_without_a_time_get_a_notice(caplog):
    hiddencause.discover(noise(columns=3))
    assert "Neighbouring" not in caplog.text
    hiddencause.discover(noise(columns=3).cumsum())
    assert "Neighbouring rows" in caplog.text and "--time" in caplog.text


def test_a_measured_time_stays_a_variable():
    table = noise(columns=3).assign(time=lambda t: np.exp(t.v0 / 3 + t.v1 / 3))
    assert "time" in hiddencause.discover(table).variables


@pytest.mark.parametrize(("subjects", "repeats"), [(60, 8), (100, 2), (6, 50)])
def test_repeated_measures_keep_only_their_true_edge(subjects, repeats):
    table = by_subject(subjects, repeats).assign(v1=lambda t: t.v1 + t.v0)
    found = links(hiddencause.discover(table))
    assert frozenset({"v0", "v1"}) in found and len(found) <= 2


def test_what_never_varies_within_a_subject_is_judged_on_the_subjects():
    table = by_subject().rename(columns={"subject_id": "who"})
    table["age"] = np.random.default_rng(3).normal(40, 8, 60)[table.who - 100]
    table["v0"] += 0.3 * table.age
    result = hiddencause.discover(table, subject="who", bootstrap=2, jobs=1)
    assert links(result) == {frozenset({"age", "v0"})} and result.edges.stability[0] == 1


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_rows_within_subjects_have_the_pooled_scatter_in_any_order(seed):
    table = by_subject(12, 7, seed).sample(frac=0.8, random_state=seed)

    def rows(table):
        keys = RowKeys(subject="s", subjects=pd.factorize(table.subject_id)[0])
        (part,) = independent_rows(table.iloc[:, :10].reset_index(drop=True), keys, ())
        return part.table.sort_values("v0").to_numpy()

    deviations = table.iloc[:, :10] - table.groupby("subject_id").transform("mean")
    reflected = rows(table)
    assert len(reflected) == len(table) - table.subject_id.nunique()
    np.testing.assert_allclose(rows(table[::-1]), reflected, atol=1e-9)
    # Centring the reflected rows costs one more degree of freedom.
    scatter = np.cov(reflected, rowvar=False) * (len(reflected) - 1)
    lost = np.linalg.eigvalsh(deviations.T @ deviations - scatter)
    assert lost[:-1] == pytest.approx(0, abs=1e-7) and lost[-1] >= 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "dya"}, "Unknown column 'dya'.*'day'"),
        ({"time": "note"}, "must hold numbers, dates"),
        ({"time": "day", "subject": "day"}, "both"),
        ({"subject": ["v0", "v1"]}, "one column"),
    ],
)
def test_a_wrong_time_or_subject_is_named(options, message):
    with pytest.raises(InputError, match=message):
        hiddencause.discover(noise().assign(day=DAYS, note="fine"), **options)
