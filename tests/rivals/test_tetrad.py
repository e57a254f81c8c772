"""GFCI and BOSS-FCI against the answers of Java Tetrad; see reference/README.md."""

import json
from pathlib import Path

import numpy as np
import pytest

from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.registry import find_method

CASES = json.loads((Path(__file__).parent / "reference/tetrad.json").read_text())


def ends(edges):
    marks = {}
    for source, kind, target in edges:
        marks[source, target], marks[target, source] = kind[0].replace("<", ">"), kind[-1]
    return marks


# Tetrad's GFCI starts from FGES, and both its methods also copy shielded colliders from the DAG.
@pytest.mark.parametrize(
    ("method", "least_skeleton_f1", "least_equal_marks"),
    [("boss-fci", 1, 0.9), ("gfci", 0.95, 0.85)],
)
def test_at_tetrads_defaults_we_nearly_draw_its_graphs(
    method, least_skeleton_f1, least_equal_marks
):
    skeletons, marks = [], []
    for case in CASES:
        answer = find_method(f"{method}-strict").load()(simulate(**case["table"]).table, 0)
        ours = ends((edge.source, edge.kind, edge.target) for edge in answer.edges)
        theirs = ends(edge.split() for edge in case[method].split(", "))
        shared = ours.keys() & theirs.keys()
        skeletons.append(2 * len(shared) / (len(ours) + len(theirs)))
        marks.append(np.mean([ours[end] == theirs[end] for end in shared]))
    assert np.mean(skeletons) >= least_skeleton_f1
    assert np.mean(marks) >= least_equal_marks
