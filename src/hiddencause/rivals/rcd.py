"""RCD (Maeda and Shimizu 2020), which needs noise that is not normal, from causal-learn."""

import numpy as np
import pandas as pd
from causallearn.search.FCMBased.lingam import RCD

from hiddencause.errors import InputError
from hiddencause.network import Edge, Network
from hiddencause.rivals.answers import in_table_units
from hiddencause.rivals.inputs import check_between, checked_moments, standard_scores

#: Each of its many tests builds matrices of rows × rows.
MAX_ROWS = 5000


def discover(
    table: pd.DataFrame, seed: int, alpha: float = 0.01, max_explanatory: int = 2
) -> Network:
    """`alpha` is the level of its tests of correlation, independence and normality."""
    check_between("alpha", alpha, 0, 1)
    check_between("max_explanatory", max_explanatory, 0)
    moments, names = checked_moments(table), list(table)
    if len(table) > MAX_ROWS:
        raise InputError(
            f"RCD takes at most {MAX_ROWS:,} rows, and the table has {len(table):,}. "
            "Give it a random sample of them."
        )
    model = RCD(max_explanatory, cor_alpha=alpha, ind_alpha=alpha, shapiro_alpha=alpha)
    # It marks a confounded pair by NaN in both directions.
    found = model.fit(standard_scores(table)).adjacency_matrix_.T
    weights = in_table_units(np.nan_to_num(found), moments, moments.standardised())
    arrows = [
        Edge(names[cause], names[effect], weight=float(weights[cause, effect]))
        for cause, effect in np.argwhere(weights)
    ]
    pairs = [Edge(names[a], names[b], "<->") for a, b in np.argwhere(np.triu(np.isnan(found)))]
    return Network(tuple(names), (*arrows, *pairs))
