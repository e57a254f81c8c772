import os
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.reged import hub_tasks, reged_tasks, whole_reged
from hiddencause.datasets.sos import sos_experiments, whole_experiment
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.network import Confounder, Edge, Network

needs_data = pytest.mark.skipif(
    not os.environ.get("HIDDENCAUSE_DATA"),
    reason="set HIDDENCAUSE_DATA to a folder with the REGED and SOS files",
)


def check_tasks(whole, tasks):
    arcs = {(edge.source, edge.target) for edge in whole.truth.edges}
    for task in tasks:
        hub = task.name.rsplit("-", 1)[1]
        children = {effect for cause, effect in arcs if cause == hub}
        kept = set(task.table.columns)
        others = kept - children
        boundary = {cause for cause, effect in arcs if effect in children | {hub}} | children
        assert [set(each.children) for each in task.truth.confounders] == [children]
        assert len(others) == len(children) >= 5
        assert others.isdisjoint(boundary)
        kept_children = Counter(cause for cause, effect in arcs if effect in kept)
        assert all(kept_children[cause] == 1 for cause, effect in arcs if effect in others)
        induced = {arc for arc in arcs if set(arc) <= kept}
        assert {(edge.source, edge.target) for edge in task.truth.edges} == induced
        assert task.table.equals(whole.table[list(task.truth.variables)])


def test_hub_tasks_on_a_simulated_network():
    whole = simulate("hidden-hub", 0, variables=400, rows=10, confounders=0)
    tasks = hub_tasks(whole)
    assert len(tasks) > 5
    check_tasks(whole, tasks)


def test_hiding_turns_a_variable_into_a_confounder():
    edges = (Edge("a", "h"), Edge("h", "b"), Edge("h", "c"), Edge("c", "d"))
    names = tuple("ahbcd")
    whole = Dataset("toy", pd.DataFrame(np.eye(5), columns=names), Network(names, edges))
    task = whole.hiding(["h"])
    assert task.truth == Network(tuple("abcd"), (Edge("c", "d"),), (Confounder(("b", "c")),))
    assert list(task.table) == list("abcd")
    with pytest.raises(InputError, match="no variable 'z'"):
        whole.hiding(["z"])


@needs_data
def test_reged():
    whole, tasks = whole_reged(), reged_tasks()
    assert whole.table.shape == (500, 1000)
    assert len(whole.truth.edges) == 1148
    assert len({task.name for task in tasks}) == 66
    assert [task.table.shape[1] for task in tasks] == sorted(t.table.shape[1] for t in tasks)
    check_tasks(whole, tasks)


@needs_data
def test_sos():
    experiments = sos_experiments()
    assert [each.table.shape for each in experiments] == [(50, 7)] * 4
    for each in experiments:
        assert each.truth.confounders == (Confounder(tuple(each.table.columns)),)
        assert not each.truth.edges
    assert whole_experiment(1).table.corr().loc["lexA", "recA"] == pytest.approx(0.95, abs=0.01)
