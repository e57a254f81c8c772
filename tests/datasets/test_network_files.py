import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.cli import main
from hiddencause.datasets.network_files import read_network
from hiddencause.errors import InputError
from hiddencause.network import Edge, Network


@pytest.fixture
def read(tmp_path):
    def of(text):
        (tmp_path / "graph.txt").write_bytes(text.encode())
        return read_network(tmp_path / "graph.txt")

    return of


@pytest.mark.parametrize(
    "text",
    [
        "source,target,kind\na,b,-->\nb,c,---\n",
        "\ufeffTo;From\r\nb;a\r\nb;c\r\nc;b\r\n",
        '"","from","to"\n"1","a","b"\n"2","c","b"\n"3","b","c"\n',
        "a b\nb c\nc b\n\n",
        "a\tb\t0.5\nb\tc\t1\nc\tb\t1\na\tc\t0\n",
        "a --> b\nb --- c\n",
        "Graph Nodes:\na;b;c\n\nGraph Edges:\n1. a --> b dd nl\n2. b --- c\n\nGraph Attributes:\n",
        ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,1,0\n",
        '"a" "b" "c"\n"c" 0 1 0\n"a" 0 -.7 0\n"b" 0 0 1\n',
        "a,b,c\n0,1,0\n0,0,1\n0,1,0\n",
    ],
)
def test_one_graph_as_people_save_it(read, text):
    assert set(read(text).edges) == {Edge("a", "b"), Edge("b", "c", "---")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n0,-1\n1,0\n", "mark at each end"),
        ("0,1,0\n0,0,1\n0,0,0\n", "names"),
        ("0,1\n0,0\n", "names"),
        ("a,b,c,d\n0,1,0,0\n", "no edge"),
        ("a,b,causes\n", "Unknown edge kind"),
    ],
)
def test_what_could_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(2, 6), st.integers(0, 1000), st.booleans())
def test_a_matrix_from_pandas(tmp_path_factory, size, seed, numbered):
    arcs = np.triu(np.random.default_rng(seed).random((size, size)) < 0.5, 1)
    names = [str(at) if numbered else f"gene, {at}" for at in range(size)]
    file = tmp_path_factory.mktemp("matrix") / "graph.csv"
    pd.DataFrame(arcs.astype(int), names, names).to_csv(file)
    assert read_network(file) == Network.from_matrix(names, arcs)


def test_the_command_scores_an_edge_list_with_hidden_nodes(tmp_path, capsys):
    truth, estimate = tmp_path / "truth.csv", tmp_path / "estimate.csv"
    truth.write_text("Z,a\nZ,b\nZ,c\n")
    estimate.write_text("L,a\nL,b\nc,d\n")
    assert main(["score", str(truth), str(estimate), "--json", "--hidden", "Z", "L"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["f1_conf"], scores["shd"]) == (0.8, 2)
