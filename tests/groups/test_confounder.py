import numpy as np
import pandas as pd
import pytest

import hiddencause
from hiddencause.network import Network

ROWS = 600
SHIFTS = np.array([[0, 3, -3, 0, 2], [3, 0, 3, -3, 0], [-3, -3, 0, 3, -3]])


def batches(labels, seed=0):
    """The groups shift v0 to v4, a normal cause drives v5 to v9, and v0 causes v10."""
    random = np.random.default_rng(seed)
    values, cause = random.normal(size=(len(labels), 12)), random.normal(size=len(labels))
    values[:, :5] += SHIFTS[labels]
    values[:, 5:10] += cause[:, None]
    values[:, 10] += values[:, 0]
    return pd.DataFrame(values).add_prefix("v"), cause


def test_groups_stand_beside_a_normal_cause():
    labels = np.random.default_rng(1).integers(3, size=ROWS)
    table, cause = batches(labels)
    result = hiddencause.discover(table.assign(plate=labels), drop="plate")
    normal, groups = result.confounders
    assert (normal.kind, normal.children) == ("normal", tuple(table.columns[5:10]))
    assert (groups.kind, groups.groups, groups.children) == ("groups", 3, tuple(table.columns[:5]))
    assert result.edges[["source", "target"]].to_numpy().tolist() == [["v0", "v10"]]
    found = result.hidden_values.H2
    assert found.dtype.kind == "i" and abs(result.hidden_values.H1.corr(pd.Series(cause))) > 0.85
    true_group = pd.Series(labels).groupby(found).median().astype(int)
    np.testing.assert_allclose(pd.DataFrame(groups.group_means), SHIFTS[true_group], atol=0.3)
    assert [(each.cause, each.column) for each in result.follows] == [(1, "plate")]
    assert "3 groups" in str(result) and "follows plate" in " ".join(str(result).split())
    assert Network.from_dict(result.to_dict()).confounders[1].group_means == groups.group_means


def test_a_small_group_is_a_group_and_not_wild_rows(caplog):
    labels = (np.arange(ROWS) < 30).astype(int)
    result = hiddencause.discover(batches(labels)[0])
    assert result.confounders[-1].kind == "groups" and "far from the rest" not in caplog.text
    assert (result.hidden_values.iloc[:, -1] == labels).mean() > 0.99


def test_a_recorded_group_is_a_variable_and_not_hidden():
    labels = np.random.default_rng(1).integers(3, size=ROWS)
    result = hiddencause.discover(batches(labels)[0].assign(site=np.array(list("abc"))[labels]))
    assert [each.kind for each in result.confounders] == ["normal"]
    assert set(result.edges.query("source == 'site'").target) == {f"v{at}" for at in range(5)}


def test_one_column_with_two_humps_is_no_hidden_cause():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(ROWS, 6))).add_prefix("v")
    table["v0"] += 7 * random.integers(2, size=ROWS)
    table.iloc[:, 1:5] += 0.5 * table[["v0"]].to_numpy()
    assert not hiddencause.discover(table).confounders


@pytest.mark.parametrize("key", ["day", "patient"])
def test_groups_are_labelled_in_every_row_of_a_table_of_dependent_rows(key):
    random = np.random.default_rng(2)
    labels = random.integers(3, size=ROWS)
    keys = np.arange(ROWS) // (1 if key == "day" else 30)
    drift = np.outer(keys / ROWS, random.normal(0, 9, 12))
    lasting = drift if key == "day" else random.normal(0, 2, (20, 12))[keys]
    result = hiddencause.discover((batches(labels)[0] + lasting).assign(**{key: keys}))
    counts = pd.crosstab(result.hidden_values.iloc[:, -1], labels)
    assert counts.shape == (3, 3) and counts.max().sum() > 0.97 * ROWS
