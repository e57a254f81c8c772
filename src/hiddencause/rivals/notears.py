"""Linear NOTEARS."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.learners.notears import L1, THRESHOLD, notears_weights, pruned, score
from hiddencause.learners.quasi_newton import minimise, minimise_by_l_bfgs_b
from hiddencause.network import Network
from hiddencause.rivals.answers import in_table_units, refuse_if_units_hid_edges
from hiddencause.rivals.inputs import check_choice, checked_moments
from hiddencause.rivals.ranking import with_normal_scores

_SOLVERS = {"l-bfgs-b": minimise_by_l_bfgs_b, "scaled": minimise}


@with_normal_scores(default=True)
def discover(
    table: pd.DataFrame,
    seed: int,
    standardise: bool = False,
    solver: str = "l-bfgs-b",
    l1: float = L1,
    threshold: float = THRESHOLD,
) -> Network:
    check_choice("solver", solver, _SOLVERS)
    if min(l1, threshold) < 0:
        raise InputError("Neither l1 nor threshold can be negative.")
    original = checked_moments(table)
    moments = original.standardised() if standardise else original
    solution = notears_weights(moments, l1=l1, minimiser=_SOLVERS[solver])
    weights = in_table_units(pruned(solution, threshold), original, moments)
    if not standardise and not weights.any():
        refuse_if_units_hid_edges("NOTEARS", original)
    gain = 1 - score(moments, solution, l1) / score(moments, np.zeros_like(solution), l1)
    return replace(Network.from_matrix(list(table), weights != 0, weights), confidence=gain)
