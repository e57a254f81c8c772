"""DCD: directed edges and pairs with correlated noise, by continuous optimisation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hiddencause.network import Edge, Network
from hiddencause.rivals.answers import in_table_units, refuse_if_units_hid_edges
from hiddencause.rivals.dcd.optimisation import dcd
from hiddencause.rivals.inputs import check_between, check_choice, checked_moments
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=True)
def discover(
    table: pd.DataFrame,
    seed: int,
    standardise: bool = False,
    graphs: str = "bow-free",
    restarts: int = 0,
    l0: float = 0.05,
    threshold: float = 0.05,
) -> Network:
    original, names = checked_moments(table), list(table)
    check_choice("graphs", graphs, ("bow-free", "ancestral"))
    restarts = restarts or default_restarts(len(names))
    check_between("restarts", restarts, 0)
    check_between("l0", l0, 0)
    moments = original.standardised() if standardise else original
    fit = dcd(moments, seed, restarts, graphs == "ancestral", l0, threshold)
    if not standardise and not fit.weights.any() and not fit.confounded.any():
        refuse_if_units_hid_edges("DCD", original)
    weights = in_table_units(fit.weights, original, moments)
    network = Network.from_matrix(names, weights != 0, weights)
    pairs = [Edge(names[a], names[b], "<->") for a, b in np.argwhere(np.triu(fit.confounded))]
    return replace(network, edges=(*network.edges, *pairs))


def default_restarts(variables: int) -> int:
    """One restart is erratic. The authors take five; small tables can afford more."""
    return min(30, max(5, 300 // variables))
