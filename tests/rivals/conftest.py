import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hiddencause.learners.moments import Moments


def read_originals():
    """The stored cases by name, each with its moments; see reference/README.md."""
    cases = json.loads((Path(__file__).parent / "reference/originals.json").read_text())
    for case in cases.values():
        root = np.zeros((len(case["root"]),) * 2)
        root[np.triu_indices_from(root)] = np.concatenate(case["root"])
        case["moments"] = Moments(root, case["rows"])
        for method in {"notears", "dcd", "miic"}.intersection(case):
            arcs = {kind: np.zeros(root.shape, bool) for kind in ("-->", "<->", "---")}
            for source, kind, target in case[method]:
                arcs[kind][source, target] = True
                arcs[kind][target, source] |= kind != "-->"
            case[method] = arcs
    return {name: SimpleNamespace(**case) for name, case in cases.items()}


@pytest.fixture(scope="session")
def originals():
    return read_originals()


@pytest.fixture(scope="session")
def random_model():
    """From a seed to a DAG, whose columns are in no causal order, and a sample of it."""

    def draw(seed, size, density=0.4, rows=500):
        random = np.random.default_rng(seed)
        order = random.permutation(size)
        dag = np.triu(random.random((size, size)) < density, 1)[np.ix_(order, order)]
        weights = dag * random.uniform(0.5, 1.5, dag.shape) * random.choice([-1, 1], dag.shape)
        return dag, random.normal(size=(rows, size)) @ np.linalg.inv(np.eye(size) - weights)

    return draw
