import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from hiddencause.datasets.synthetic import simulate
from hiddencause.errors import InputError
from hiddencause.methods.registry import METHODS, find_method

RIVALS = [
    name
    for name, method in METHODS.items()
    if "cdhc" not in name and name != "one-cause" and not method.extra
]


def run(name, table, **params):
    cheap = {"restarts": 3} if name == "dcd" else {}
    return find_method(name).load()(table, 0, **cheap | params)


def drawn(network):
    return {f"{edge.source} {edge.kind} {edge.target}" for edge in network.edges}


def noise(columns, rows=2000):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(rows, len(columns))), None, columns)


@pytest.fixture
def collider():
    table = noise(["Left", "b b", "c", "d"])
    table["c"] += table["Left"] + table["b b"]
    table["d"] += table["c"]
    return table


@pytest.mark.parametrize(
    "name", [name for name in RIVALS if name not in ("factor-ges", "efa", "rcd")]
)
def test_a_collider_and_its_child_are_found_under_their_names(name, collider):
    pairs = {(edge.source, edge.target) for edge in run(name, collider).edges}
    assert pairs == {("Left", "c"), ("b b", "c"), ("c", "d")}


@pytest.mark.parametrize("name", ["gfci", "boss-fci", "fci", "3off2", "dcd"])
def test_a_pair_with_a_hidden_cause_and_outside_parents_is_marked(name):
    table = noise(list("abcdz"))
    table["b"] += table["a"] + table["z"]
    table["c"] += table["d"] + table.pop("z")
    assert "b <-> c" in drawn(find_method(name).load()(table, 0))


@pytest.mark.parametrize("name", ["efa", "factor-ges", "rlcd"])
def test_one_factor_is_found_and_leaves_no_edges(name):
    table = noise(list("abcdefz"))
    table[list("abcde")] += np.outer(table.pop("z"), [1, -1.5, 1, 2, 1.2])
    network = run(name, table)
    assert [confounder.children for confounder in network.confounders] == [tuple("abcde")]
    assert not network.edges


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.assign(e=1.0), "'e', with one value"),
        (lambda t: t.assign(e=t.c - 2 * t.d), "'e' can be computed exactly from 'c' and 'd'"),
        (lambda t: t.assign(d=t.d.where(t.d > 0)), "'d', with missing"),
        (lambda t: t.assign(d=t.d.where(t.d > 0, np.inf)), "'d', with missing or infinite"),
        (lambda t: t.assign(d=t.d * 1e200), "'d', with a range"),
        (lambda t: t[:4], "at least 6 rows"),
        (lambda t: t[["c"]], "at least 2 columns"),
    ],
)
def test_an_unusable_table_is_refused_with_its_cause(name, spoil, message, collider):
    with pytest.raises(InputError, match=message):
        run(name, spoil(collider))


@pytest.mark.parametrize("name", RIVALS)
def test_a_nearly_singular_table_gets_edges_or_a_reason(name, collider):
    table = collider.assign(e=collider.c + collider.d + 1e-8 * noise(["e"]).e)
    try:
        network = run(name, table)
        assert network.confounders if name == "efa" else network.edges
    except InputError as error:
        assert name in ("flop", "fci", "rlcd", "dcd")
        assert "collinear" in str(error) or "singular" in str(error)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(RIVALS) - {"efa", "fci", "rlcd"}))
def test_the_dense_generator_gets_an_answer(name):
    cheap = {"notears": {"solver": "scaled"}, "dcd": {"restarts": 1}}.get(name, {})
    assert run(name, simulate("dense", 0).table, **cheap).edges


def test_fci_gives_up_with_a_reason_where_it_would_never_end():
    with pytest.raises(InputError, match="too dense"):
        run("fci", simulate("dense", 0).table, max_tests=2000)


@pytest.mark.parametrize("name", ["notears", "dcd"])
def test_units_that_hide_every_edge_are_named_and_standardising_cures_it(name, collider):
    with pytest.raises(InputError, match="Standardise"):
        run(name, collider * 1e-6)
    pair = collider[["c", "d"]] * [1e-6, 1e-3]
    (edge,) = run(name, pair, standardise=True).edges
    slope = np.polyfit(pair[edge.source], pair[edge.target], 1)[0]
    assert edge.kind == "<->" or edge.weight == pytest.approx(slope, rel=0.15)


@pytest.mark.parametrize("name", ["ges", "ggsl", "notears"])
def test_confidence_is_zero_without_edges_and_grows_with_the_signal(name, collider):
    weak = collider + 2 * noise(list(collider))[::-1].to_numpy()
    none, some, most = (run(name, t).confidence for t in (noise(list("abcd")), weak, collider))
    assert 0 == none < some < most < 1


@pytest.mark.parametrize(
    ("name", "params"),
    [("dcd", {"graphs": "arid"}), ("notears", {"solver": "x"}), ("gfci", {"alpha": 5})],
)
def test_a_bad_setting_is_named(name, params, collider):
    with pytest.raises(InputError, match=next(iter(params))):
        run(name, collider, **params)


def test_missing_packages_say_how_to_get_them(monkeypatch, collider):
    monkeypatch.delitem(sys.modules, "hiddencause.rivals.cdt", raising=False)
    monkeypatch.setitem(sys.modules, "cdt", None)
    monkeypatch.setitem(sys.modules, "tetrad_port", None)
    with pytest.raises(InputError, match=r"pip install .*\[cdt\]"):
        find_method("cdt:sam").load()
    with pytest.raises(InputError, match="Python 3.12"):
        run("gfci", collider, implementation="tetrad-port")


@pytest.mark.slow
def test_repeatable_methods_answer_alike_in_every_process():
    script = f"""
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.registry import METHODS
for method in map(METHODS.get, {RIVALS}):
    for number in range(3 * method.repeatable):
        print(method.load()(simulate("sparse", number, variables=10, children=5).table, 0))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | hashing)
        for hashing in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second
