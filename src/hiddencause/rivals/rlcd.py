"""RLCD (Dong and others 2024), which finds hidden variables by rank tests, from causal-learn."""

import os
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
from causallearn.search.HiddenCausal.RLCD import RLCD

from hiddencause.errors import InputError
from hiddencause.network import Confounder, Network
from hiddencause.rivals.inputs import check_between, standard_scores
from hiddencause.rivals.marks import TAIL


def discover(table: pd.DataFrame, seed: int, alpha: float = 0.01, max_rank: int = 3) -> Network:
    check_between("alpha", alpha, 0, 1)
    check_between("max_rank", max_rank, 0)
    values, names = standard_scores(table), list(table)
    levels = dict.fromkeys(range(max_rank + 1), alpha)
    try:
        # It asks joblib for every core; told of one, joblib starts no process.
        with patch.dict(os.environ, LOKY_MAX_CPU_COUNT="1"):
            found = RLCD(values, alpha_dict=levels, maxk=max_rank)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(
            f"RLCD's rank test failed on nearly collinear columns ({error}). Use cdhc."
        ) from error
    arcs, size = found.G.graph == TAIL, len(names)
    # A network has no edges into a hidden variable, so each keeps only its observed children.
    confounders = tuple(
        Confounder(tuple(names[child] for child in np.flatnonzero(children)))
        for children in arcs[size:, :size]
        if children.sum() >= 2
    )
    return replace(Network.from_matrix(names, arcs[:size, :size]), confounders=confounders)
