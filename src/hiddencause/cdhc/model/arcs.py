"""The edges of a model, and which of their directions the data decide."""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import Model, observed_dag
from hiddencause.learners.equivalence import cpdag


class Arc(NamedTuple):
    """An edge between standardised nodes, in the direction in which it was fitted."""

    cause: int
    effect: int
    #: 0 for a curve with no straight part.
    weight: float
    #: Whether an equivalent graph, with the confounders still roots, has it the other way round.
    reversible: bool


def arcs_among(model: Model, nodes: np.ndarray) -> list[Arc]:
    m, observed = len(model.order), observed_dag(model)
    size = m + len(model.links) + 2
    dag = np.zeros((size, size), bool)
    dag[:m, :m], dag[m:-2, :m] = observed, model.weights[:, model.data.visible :].T != 0
    # Two made-up parents compel every edge out of a confounder, and nothing else.
    dag[-2:, m:-2] = True
    equivalent = cpdag(dag)
    return [
        Arc(cause, effect, model.weights[effect, cause], equivalent[effect, cause])
        for cause, effect in np.argwhere(observed & np.outer(nodes, nodes)).tolist()
    ]
