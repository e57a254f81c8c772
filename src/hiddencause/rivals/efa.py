"""Factor analysis as psychologists run it: parallel analysis, then an oblique rotation."""

import numpy as np
import pandas as pd

from hiddencause.network import Network
from hiddencause.rivals.factor_analysis import varimax_factors
from hiddencause.rivals.inputs import check_between, checked_moments
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=False)
def discover(table: pd.DataFrame, seed: int, salient: float = 0.3) -> Network:
    """`salient` is the least standardised loading that makes a column a factor's child."""
    check_between("salient", salient, 0, 1)
    moments, names = checked_moments(table), list(table)
    factors = varimax_factors(moments.standardised(), seed).promax()
    children = factors.salient(salient)
    kept = children.any(axis=1)
    rows = ((table - table.mean()) / moments.deviations).to_numpy()
    correlations = factors.correlations[np.ix_(kept, kept)].tolist() if kept.sum() > 1 else []
    return Network(
        tuple(names),
        confounders=factors.confounders(children, names, moments.deviations),
        hidden_values=factors.scores(rows)[:, kept],
        cause_correlations=tuple(map(tuple, correlations)),
    )
