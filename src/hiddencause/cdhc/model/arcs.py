"""The edges of a model, and which of their directions the data decide."""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import Model, observed_dag
from hiddencause.inference.equivalence import equivalence_class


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
    size = m + len(model.links)
    dag = np.zeros((size, size), bool)
    dag[:m, :m], dag[m:, :m] = observed, model.weights[:, model.data.visible :].T != 0
    equivalent = equivalence_class(dag, np.arange(size) >= m)
    return [
        Arc(cause, effect, model.weights[effect, cause], equivalent[effect, cause])
        for cause, effect in np.argwhere(observed & np.outer(nodes, nodes)).tolist()
    ]
