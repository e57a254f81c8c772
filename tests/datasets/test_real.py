import hashlib
import json
import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hiddencause.datasets import gene_networks
from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.download import GENE_NETWORKS
from hiddencause.datasets.gene_networks import gene_network_tasks
from hiddencause.datasets.real_index import TASKS
from hiddencause.datasets.real_tables import real_table, real_tables
from hiddencause.datasets.reged import hub_tasks, reged_tasks, whole_reged
from hiddencause.datasets.sos import sos_experiments, whole_experiment
from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.network import Confounder, Edge, Network

needs_data = pytest.mark.skipif(
    not os.environ.get("HIDDENCAUSE_DATA"),
    reason="set HIDDENCAUSE_DATA to a folder with the published files",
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


@needs_data
def test_real_tables():
    tables = {each.name: each for each in real_tables()}
    assert Counter(task.truth for task in TASKS.values()) == {"key": 8, "recorded": 8, "none": 3}
    for name, each in tables.items():
        assert tuple(each.table) == each.truth.variables
        assert bool(each.truth.confounders) == (TASKS[name].truth != "none")
        assert (each.recorded is not None) == (TASKS[name].truth == "recorded")
        assert each.recorded is None or each.recorded.index.equals(each.table.index)
    assert tables["thurstone"].table.corr().loc["Suffixes", "Pedigrees"] == pytest.approx(0.32)
    assert tables["big-five"].table.shape == (2800, 25)
    assert tables["big-five"].table.isna().sum().sum() == 508
    assert tables["penguins"].recorded.value_counts().tolist() == [151, 123, 68]
    assert tables["stations"].recorded[:7].tolist() == [False] * 5 + [True] * 2
    assert len(tables["stations"].truth.confounders[0].children) == 20
    (pkc,) = tables["sachs-pkc"].truth.confounders
    assert set(pkc.children) == {"jnk", "mek", "p38", "pka", "raf"}
    assert len(tables["sachs-pkc"].truth.edges) == 20 - 5 - 2


def test_an_unknown_real_table_is_named():
    with pytest.raises(InputError, match="Did you mean 'iris'"):
        real_table("irsi")


def test_a_gene_network_is_simulated_without_its_root(tmp_path, monkeypatch):
    arcs = [*(("root", child) for child in "abcde"), ("e", "f")]
    equations = {"root": {"coefficients": {}, "variance": [4]}} | {
        child: {"coefficients": {parent: [0.5]}, "variance": [0.25]} for parent, child in arcs
    }
    content = json.dumps({"nodes": list(equations), "arcs": arcs, "cpds": equations}).encode()
    (tmp_path / "toy.json").write_bytes(content)
    source = replace(GENE_NETWORKS, checksums={"toy.json": hashlib.sha256(content).hexdigest()})
    monkeypatch.setenv("HIDDENCAUSE_DATA", str(tmp_path))
    monkeypatch.setattr(gene_networks, "GENE_NETWORKS", source)
    (task,) = gene_network_tasks(rows=20_000)
    assert task.truth == Network(tuple("abcdef"), (Edge("e", "f"),), (Confounder(tuple("abcde")),))
    assert np.allclose(task.table.cov().loc["a"], [1.25, 1, 1, 1, 1, 0.5], atol=0.05)
