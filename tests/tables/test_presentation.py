import csv
import io
from itertools import combinations

import networkx
import numpy as np
import pandas as pd
import pytest

from hiddencause.datasets.synthetic import simulate
from hiddencause.network import CauseLink, Confounder, Edge, Network
from hiddencause.output.drawing import MAX_DRAWN, picture
from hiddencause.result import Result
from hiddencause.stability import tally

NAMES = ('a"b\\', "$\\frac$", "<b>x</b> &amp;", "H1", "c:d\x1b[2J")


@pytest.fixture
def awkward():
    edges = (Edge(NAMES[0], NAMES[1], "-->", 2.5), Edge(NAMES[3], NAMES[4], "---", 0.5))
    confounder = Confounder(NAMES[:3], dict.fromkeys(NAMES[:3], 1.5), 20.0, edges[:1])
    doubt = Confounder(NAMES[2:], evidence=-1.0, reason="too few children")
    network = Network(NAMES, edges, (confounder,), (doubt,), hidden_values=np.array([[-1.0], [1]]))
    annotations = pd.DataFrame({"@site": ["+1+1", "north"]}, pd.Index(["=1+1", "b"], name="id"))
    return Result(network, "cdhc", np.ones(2, bool), annotations)


def test_the_summary_has_every_finding_and_no_control_character(awkward):
    text = " ".join(str(awkward).split())
    assert "Hidden1 is a hidden common cause" in text and "20.0 nats" in text
    assert 'without Hidden1 draws a"b\\ --> $\\frac$' in text and "too few children" in text
    assert "\x1b" not in text


def test_a_notebook_shows_names_as_text(awkward):
    page = awkward._repr_html_()
    assert "<b>" not in page and "&lt;b&gt;" in page and "data:image/png" in page


def test_dot_shows_names_as_text(awkward):
    dot = awkward.to_dot()
    assert r'"a\"b\\";' in dot and '"<b>x</b> &amp;" [label="<b>x</b> &amp;amp;"]' in dot
    assert r'"H1" -> "c:d\\x1b[2J" [label="0.5", dir="none"]' in dot


def test_graphml_reads_back(awkward, tmp_path):
    awkward.save_graph(tmp_path / "graph.graphml")
    graph = networkx.read_graphml(tmp_path / "graph.graphml")
    assert set(graph["Hidden1"]) == set(NAMES[:3]) and graph.nodes["Hidden1"]["hidden"]
    assert graph.edges[NAMES[:2]] == {"kind": "-->", "weight": 2.5}
    assert not graph.has_edge(NAMES[1], NAMES[0]) and graph.in_degree("H1") == 1


def test_saved_text_is_never_a_formula_and_numbers_stay_numbers(awkward, tmp_path):
    awkward.save_hidden_values(tmp_path / "hidden.csv")
    rows = list(csv.reader((tmp_path / "hidden.csv").read_text().splitlines()))
    assert rows == [["id", "'@site", "Hidden1"], ["'=1+1", "'+1+1", "-1.0"], ["b", "north", "1.0"]]


@pytest.mark.parametrize("pattern", ["{}", "mean concave points of {}"])
def test_fifty_labels_do_not_overlap(pattern):
    truth = simulate("hubs", 0).truth
    figure = picture(truth.renamed({name: pattern.format(name) for name in truth.variables}))
    figure.savefig(io.BytesIO())
    boxes = [text.get_bbox_patch().get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 51
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_a_huge_network_is_cut_down_around_its_confounders():
    names = tuple(f"g{number}" for number in range(999))
    (axes,) = picture(Network(names, (), (Confounder(names[-3:]),))).axes
    labels = {text.get_text() for text in axes.texts}
    assert len(labels) == MAX_DRAWN + 1 and labels >= set(names[-3:])


def test_stability_counts_links_directions_and_members():
    def network(edge, children):
        return Network(tuple("abcdef"), (edge,), (Confounder(tuple(children)),))

    answers = [
        network(Edge("a", "b"), "abc"),
        network(Edge("b", "a"), "abcd"),
        network(Edge("a", "b", "---"), "abd"),
        network(Edge("a", "c"), "cef"),
    ]
    stability = tally(answers[0], answers)
    assert (stability.linked, stability.same_kind) == ((0.75,), (0.25,))
    assert stability.confounders[0].found == 0.75
    assert stability.confounders[0].members == {"a": 0.75, "b": 0.75, "c": 0.5, "d": 0.5}


def test_plot_gives_a_pyplot_figure_or_draws_on_given_axes(awkward):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    figure = awkward.plot()
    assert figure is pyplot.gcf()
    assert awkward.plot(figure.add_subplot()) is figure and len(figure.axes[1].texts) == 6
    pyplot.close(figure)


def test_related_causes_and_the_runner_up_appear_everywhere(awkward):
    causes = (Confounder(tuple("abc"), collapsed_onto="a"), Confounder(tuple("def")))
    runner_up = tuple(Confounder(tuple(each), reason="a tie") for each in ("ab", "bc", "cd", "ef"))
    network = Network(
        tuple("abcdef"),
        confounders=causes,
        undecided=runner_up,
        undecided_values=np.array([[1.0, 2, 3, 4]]),
        cause_links=(CauseLink(0, 1, "---", 0.4),),
        cause_correlations=((1, 0.4), (0.4, 1)),
        effective_rows=0.5,
        measurement_error={"b": 0.1},
    )
    result = Result(network, "cdhc", np.array([False, True]), pd.DataFrame(index=["x", "y"]))
    assert result.cause_correlations.loc["H1", "H2"] == 0.4
    assert awkward.cause_correlations.to_dict() == {"Hidden1": {"Hidden1": 1}}
    assert result.undecided_values["U4"].dropna().to_dict() == {"y": 4}
    for phrase in ("H1 --- H2", "0.40", "distinct from a", "U4: e and f", "10%", "effective rows"):
        assert phrase in str(result)
    assert result.to_networkx().edges["H1", "H2"] == {"kind": "---", "weight": 0.4}
    assert result.to_dot().count("->") == 7 == len(picture(network).axes[0].patches)


def test_an_accepted_cause_that_returns_does_not_count_for_a_similar_candidate():
    cause, candidate = Confounder(tuple("abcd")), Confounder(tuple("bcde"))
    network = Network(tuple("abcde"), confounders=(cause,), undecided=(candidate,))
    both = Network(tuple("abcde"), confounders=(cause, candidate))
    assert tally(network, [network, both]).undecided[0].found == 0.5
