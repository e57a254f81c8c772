import os
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from hiddencause.methods.anonymous import neutral
from hiddencause.network import Confounder, Edge
from hiddencause.suite.execution.isolation import Outcome
from hiddencause.suite.execution.runner import Runner, checked
from hiddencause.suite.execution.worker import InvalidAnswer, to_json
from hiddencause.suite.planning.method_spec import MethodSpec

COLUMNS = ["lexA", "X1", "c", "d"]
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 4)), list("abcdefghi"), COLUMNS)


def read(answer):
    return checked(Outcome("ok", value=to_json(answer)), pd.DataFrame(columns=list("abcd")))


def run(kind, target, times=1, **more):
    with Runner(MethodSpec("mine", kind, target, 60, 1e5, **more)) as runner:
        return [runner.run(TABLE, 5, "sparse") for _ in range(times)][-1]


@pytest.fixture(params=[False, True], ids=["here", "through the script"])
def run_source(request, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run_it(source, **more):
        (tmp_path / "method.py").write_text(source)
        return run("python", str(tmp_path / "method.py"), conda=request.param, **more)

    return run_it


def test_a_method_sees_exact_numbers_under_neutral_names(run_source, tmp_path):
    (tmp_path / "beside.py").write_text("EDGE = ('X1', 'X2')")
    outcome = run_source(
        "from beside import EDGE\n"
        "def discover(table, seed, alpha):\n"
        "    print('chatter')\n"
        "    assert list(table) == ['X1', 'X2', 'X3', 'X4'] and table.index[0] == 0\n"
        "    assert (seed, alpha) == (5, 0.1)\n"
        "    return {'edges': [EDGE], 'confidence': table.X2[3]}\n",
        params={"alpha": 0.1},
    )
    assert outcome.value.edges == (Edge("lexA", "X1"),)
    assert outcome.value.confidence == TABLE["X1"].iloc[3]


def test_a_method_that_aborts_is_started_again(run_source, tmp_path):
    source = (
        "import os\n"
        "def discover(table, seed):\n"
        f"    if not os.path.exists({str(tmp_path / 'seen')!r}):\n"
        f"        os.mkdir({str(tmp_path / 'seen')!r})\n"
        "        os._exit(9)\n"
        "    return {'edges': []}\n"
    )
    assert run_source(source, times=2).status == "ok"


@pytest.mark.parametrize(("standardise", "scaled"), [(["sparse"], True), (["reged"], False)])
def test_columns_are_standardised_only_where_the_config_says(tmp_path, standardise, scaled):
    source = "def discover(table, seed): return {'edges': [], 'confidence': table.X1.var(ddof=0)}"
    (tmp_path / "method.py").write_text(source)
    answer = run("python", str(tmp_path / "method.py"), standardise=standardise).value
    assert answer.confidence == pytest.approx(1 if scaled else TABLE["lexA"].var(ddof=0))


def test_a_traceback_points_into_the_users_file(run_source):
    outcome = run_source("def discover(table, seed):\n    return table.nonsense\n")
    assert outcome.reason.startswith("AttributeError")
    assert 'method.py", line 2' in outcome.output


@pytest.mark.parametrize(
    ("script", "status", "reason"),
    [
        ("echo broken >&2; exit 4", "error", "exited with status 4. Last output: broken"),
        ("true", "invalid", "was not written"),
        ('echo "{" > "$0"', "invalid", "not JSON"),
        ("""echo '{"edges": [["X1", "Y"]]}' > "$0" """, "invalid", "unknown variables: ['Y']"),
        ("""echo '{"edges": [], "confidence": {seed}{k}}' > "$0" """, "ok", ""),
    ],
)
def test_commands(script, status, reason):
    outcome = run("command", ["sh", "-c", script, "{output}"], params={"k": 2})
    assert outcome.status == status
    assert reason in outcome.reason
    assert status != "ok" or outcome.value.confidence == 52


def test_a_command_is_not_credited_with_its_previous_answer(tmp_path):
    script = f"""mkdir {tmp_path}/once && echo '{{"edges": []}}' > "$0"; true"""
    assert run("command", ["sh", "-c", script, "{output}"], times=2).status == "invalid"


def test_plain_answers_take_numpy_values_and_sets():
    answer = {
        "edges": np.array([["X1", "X2"]]),
        "confounders": [{"X4", "X2", "X3"}],
        "confidence": np.float32(0.5),
    }
    network = read(answer).value
    assert network.edges == (Edge("a", "b"),)
    assert network.confounders == (Confounder(("b", "c", "d")),)
    assert network.confidence == 0.5


def test_networkx_graphs():
    graph = nx.DiGraph([("X1", "X2"), ("X2", "X1"), ("X2", "X3"), ("Z", "X3"), ("Z", "X4")])
    assert read(graph).status == "invalid"
    graph.nodes["Z"]["hidden"] = True
    network = read(graph).value
    assert network.edges == (Edge("a", "b", "---"), Edge("b", "c"))
    assert network.confounders == (Confounder(("c", "d")),)
    assert read(nx.Graph([("X1", "X2")])).value.edges == (Edge("a", "b", "---"),)


def test_causal_learn_graphs_read_as_causal_learn_prints_them():
    from causallearn.graph.Edge import Edge as Link
    from causallearn.graph.Endpoint import Endpoint
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode

    nodes = [GraphNode(f"X{number}") for number in range(1, 5)]
    graph = GeneralGraph(nodes)
    tail, head, circle = Endpoint.TAIL, Endpoint.ARROW, Endpoint.CIRCLE
    for a, b, *marks in [
        (1, 0, tail, head),
        (1, 2, head, head),
        (3, 2, circle, head),
        (0, 3, circle, circle),
        (0, 2, tail, tail),
    ]:
        graph.add_edge(Link(nodes[a], nodes[b], *marks))
    for answer in (graph, {"G": graph}, (graph, [])):
        edges = checked(Outcome("ok", value=to_json(answer)), neutral(TABLE)).value.edges
        ours = {f"{edge.source} {edge.kind} {edge.target}" for edge in edges}
        assert ours == set(map(str, graph.get_graph_edges()))


@pytest.mark.parametrize(
    "answer",
    [
        None,
        [("X1", "X2")],
        np.eye(4),
        {"edges": None},
        {"edges": ["X1"]},
        {"edges": [{"from": "X1"}]},
        {"edges": [], "confounder": [["X1", "X2"]]},
        {"confounders": ["X1", "X2"]},
        {"edges": [], "confidence": float("nan")},
        {"edges": [], "confidence": "high"},
        {"edges": [(object(), "X1")]},
    ],
    ids=lambda answer: type(answer).__name__,
)
def test_answers_of_the_wrong_shape_are_refused(answer):
    with pytest.raises(InvalidAnswer):
        to_json(answer)


@pytest.mark.parametrize(
    "answer",
    [
        {"edges": [(0, 1)]},
        {"edges": [("X1", "X1")]},
        {"edges": [("X1", "X2", "->")]},
        {"edges": [(["X1"], "X2")]},
        {"confounders": [[]]},
        {"confounders": [["X1", "X9"]]},
        {"confounders": [{"children": ["X1", "X2"], "loadings": {"X9": 1}}]},
    ],
)
def test_answers_that_are_no_network_of_the_table_are_invalid(answer):
    assert read(answer).status == "invalid"


@pytest.mark.parametrize(
    ("values", "status"), [("table.X2", "ok"), ("table[['X2']]", "ok"), ("table", "invalid")]
)
def test_hidden_values_come_back_only_when_asked_for(tmp_path, values, status):
    answer = f"{{'confounders': [['X1', 'X2']], 'hidden_values': {values}}}"
    (tmp_path / "method.py").write_text(f"def discover(table, seed): return {answer}")
    with Runner(MethodSpec("mine", "python", str(tmp_path / "method.py"), 60, 1e5)) as runner:
        assert runner.run(TABLE, 0, "sparse").value.hidden_values is None
        outcome = runner.run(TABLE, 0, "sparse", with_values=True)
    assert outcome.status == status
    assert status != "ok" or np.array_equal(outcome.value.hidden_values, TABLE[["X1"]])
