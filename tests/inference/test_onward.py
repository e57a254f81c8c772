import io
import json
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from hiddencause.datasets.synthetic import simulate
from hiddencause.network import Confounder, Edge, Network
from hiddencause.output.drawing import COLORS, picture
from hiddencause.output.graph_files import to_dagitty, to_dot
from hiddencause.output.heat_map import answer_picture
from hiddencause.output.lavaan import r_names

ODD = ("body mass", "a:b", 'say "x"', "node", "<i>", "é")


def test_dagitty_marks_hidden_causes_and_keeps_minor_loadings():
    cause = Confounder(("a", "b"), minor_loadings={"c d": 0.1})
    text = to_dagitty(Network(("a", "b", "c d"), (Edge("a", "b", "---"),), (cause,)))
    assert text.splitlines() == [
        *("pdag {", '"a"', '"b"', '"c d"', '"H1" [latent]', '"a" -- "b"'),
        *('"H1" -> "a"', '"H1" -> "b"', '"H1" -> "c d"', "}"),
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_the_columns_as_node_names():
    network = Network(ODD, tuple(map(Edge, ODD, ODD[1:])))
    run = subprocess.run(["dot", "-Tjson0"], input=to_dot(network).encode(), capture_output=True)
    assert tuple(node["name"] for node in json.loads(run.stdout)["objects"]) == ODD


def test_names_are_spelt_as_r_reads_a_header():
    assert r_names(["a b", "a.b", "2nd", "if", "_x"]) == ["a.b.1", "a.b", "X2nd", "if.", "X_x"]


def test_a_node_has_the_colour_of_its_strongest_cause():
    causes = (
        Confounder(("a", "b"), {"a": 0.3, "b": 1}),
        Confounder(("a", "c"), {"a": -0.6, "c": 1}),
    )
    figure = picture(Network(tuple("abc"), (), causes), deviations=dict.fromkeys("abc", 1))
    color = figure.axes[0].texts[0].get_bbox_patch().get_edgecolor()
    assert "#" + bytes(round(255 * each) for each in color[:3]).hex().upper() == COLORS[1]


def test_the_heat_map_of_seventy_columns_names_each_without_overlap():
    names = tuple(f"item {number}" for number in range(70))
    causes = tuple(Confounder(names[at::7], dict.fromkeys(names[at::7], 0.7)) for at in range(7))
    figure = answer_picture(Network(names, (), causes), dict.fromkeys(names, 1))
    figure.savefig(io.BytesIO(), format="raw", dpi=100)
    labels = figure.axes[1].get_yticklabels()
    assert [label.get_text() for label in labels][:10] == list(names[::7])
    boxes = [label.get_window_extent() for label in labels]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_a_summary_of_25_columns_fits_a_screen(given):
    dataset = simulate("related", 0, variables=25, confounders=5)
    lines = str(given(dataset.table, dataset.truth)).splitlines()
    assert lines[0].startswith("cdhc found 5 hidden") and len(lines) <= 45
    assert max(map(len, lines)) <= 100


def test_the_report_is_one_page_in_which_names_stay_text(given, tmp_path):
    h, *noise = np.random.default_rng(0).standard_normal((7, 200))
    table = pd.DataFrame(h[:, None] + np.transpose(noise), columns=ODD)
    network = Network(ODD, (), (replace(Confounder(ODD), name="<b>"),), hidden_values=h[:, None])
    dates = pd.date_range("2020-01-01", periods=200)
    others = pd.DataFrame(
        {"$\\x$": np.where(h > 0, "$\\y$", None), "day": dates, "age": h, "k": h > 1}
    )
    given(table, network, others=others).save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == 2 == page.count("src=")
    assert "<td>&lt;i&gt;</td>" in page and "<b>" not in page and "RMSEA" in page
