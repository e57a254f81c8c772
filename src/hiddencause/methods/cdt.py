"""The learners of the Causal Discovery Toolbox that need neither R nor training data."""

import sys
from contextlib import redirect_stdout
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.learners.ges import ges
from hiddencause.methods.inputs import checked_moments, standard_scores
from hiddencause.network import Network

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
    size = table.shape[1]
    numbered = pd.DataFrame(standard_scores(table))
    cdt.SETTINGS.NJOBS = 1
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed)
    with redirect_stdout(sys.stderr):
        if hasattr(cdt.causality.pairwise, learner):
            skeleton = nx.Graph(ges(checked_moments(table)))
            model = getattr(cdt.causality.pairwise, learner)(**settings)
            graph = model.orient_graph(numbered, skeleton)
            arcs = nx.to_numpy_array(graph, range(size), weight=None) > 0
            # cdt drops an edge whose directions tie; it is still an edge.
            arcs |= (nx.to_numpy_array(skeleton, range(size)) > 0) & ~arcs.T
        else:
            graph = getattr(cdt.causality.graph, learner)(**settings).predict(numbered)
            arcs = nx.to_numpy_array(graph, range(size)) > threshold
    np.fill_diagonal(arcs, False)
    return Network.from_matrix(list(table), arcs)
