"""causal-learn's FCI with Fisher's z test."""

import io
from contextlib import redirect_stdout

import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci

from hiddencause.errors import InputError
from hiddencause.methods.inputs import check_between, standard_scores
from hiddencause.network import Network
from hiddencause.rivals.marks import network_of_marks


def discover(table: pd.DataFrame, seed: int, alpha: float = 0.05, depth: int = -1) -> Network:
    check_between("alpha", alpha, 0, 1)
    values = standard_scores(table)
    try:
        with redirect_stdout(io.StringIO()):  # It prints some edges whatever its settings.
            graph, _ = fci(values, "fisherz", alpha, depth, show_progress=False)
    except ValueError as error:
        raise InputError(
            f"FCI's test failed: too few rows, or nearly collinear columns ({error}). Use gfci."
        ) from error
    return network_of_marks(list(table), graph.graph)
