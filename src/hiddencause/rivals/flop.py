"""FLOP (Wienöbst, Henckel and Weichwald 2025), from its authors' package."""

import pandas as pd
from flopsearch import flop

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.rivals.inputs import check_between, standard_scores
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=True)
def discover(table: pd.DataFrame, seed: int, penalty: float = 2.0, restarts: int = 10) -> Network:
    check_between("penalty", penalty, 0)
    check_between("restarts", restarts, -1)
    values = standard_scores(table)
    try:
        marks = flop(values, penalty, restarts=restarts)
    except RuntimeError as error:
        raise InputError(
            f"FLOP cannot factor these nearly collinear columns ({error}). Use ges or cdhc."
        ) from error
    return Network.from_matrix(list(table), marks != 0)
