"""The learners of the Causal Discovery Toolbox that need neither R nor training data."""

import sys
from contextlib import redirect_stdout
from inspect import signature
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.learners.ges import ges
from hiddencause.network import Network
from hiddencause.rivals.inputs import check_choice, checked_moments, standard_scores

try:
    import cdt
    import torch
except ImportError as error:
    raise InputError(
        'The cdt methods need an optional extra. In the project folder: pip install ".[cdt]"'
    ) from error


def discover(
    table: pd.DataFrame, seed: int, learner: str, threshold: float = 0.5, **settings: Any
) -> Network:
    """`settings` go to the learner's constructor; `threshold` applies to SAM's edge scores."""
    numbered = pd.DataFrame(standard_scores(table))
    cdt.SETTINGS.NJOBS = 1
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed)
    with redirect_stdout(sys.stderr):
        if learner == "SAM":
            scores = _build(cdt.causality.graph.SAM, settings).predict(numbered)
            arcs = nx.to_numpy_array(scores, list(numbered)) > threshold
            np.fill_diagonal(arcs, False)
        else:
            dag = ges(checked_moments(table))
            oriented = _oriented(learner, settings, numbered, nx.Graph(dag))
            directed = nx.to_numpy_array(oriented, list(numbered), weight=None) > 0
            # cdt drops an edge whose two directions tie; here it stays, undirected.
            arcs = (dag | dag.T) & ~directed.T
    return Network.from_matrix(list(table), arcs)


def _oriented(
    learner: str, settings: dict[str, Any], table: pd.DataFrame, skeleton: nx.Graph
) -> nx.DiGraph:
    if learner == "CGNN":
        # The pinned cdt calls this function by a name that networkx has dropped.
        nx.adj_matrix = nx.adjacency_matrix
        return _build(cdt.causality.graph.CGNN, settings).predict(table, skeleton)
    model = _ANM if learner == "ANM" else getattr(cdt.causality.pairwise, learner)
    return _build(model, settings).orient_graph(table, skeleton)


def _build(model: type, settings: dict[str, Any]) -> Any:
    for setting in settings:
        check_choice("setting", setting, [*signature(model).parameters, "threshold"])
    return model(**settings)


class _ANM(cdt.causality.pairwise.ANM):
    def anm_score(self, x: np.ndarray, y: np.ndarray) -> float:
        """cdt subtracts a column from flat predictions, which makes both directions tie."""
        return super().anm_score(x, y.ravel())
