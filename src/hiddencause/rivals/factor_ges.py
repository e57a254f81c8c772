"""What a practitioner would try first: factor analysis, then GES on what the factors leave."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hiddencause.learners.equivalence import cpdag
from hiddencause.learners.ges import ges
from hiddencause.learners.moments import Moments
from hiddencause.network import Network
from hiddencause.rivals.factor_analysis import Factors, varimax_factors
from hiddencause.rivals.inputs import check_between, checked_moments
from hiddencause.rivals.ranking import with_normal_scores


@with_normal_scores(default=False)
def discover(table: pd.DataFrame, seed: int, salient: float = 0.4) -> Network:
    """`salient` is the least standardised loading that makes a column a factor's child."""
    check_between("salient", salient, 0, 1)
    moments, names = checked_moments(table), list(table)
    factors = varimax_factors(moments.standardised(), seed)
    children = factors.salient(salient)
    dag = ges(_residual_moments(moments.standardised(), factors, children))
    rows = ((table - table.mean()) / moments.deviations).to_numpy()
    return replace(
        Network.from_matrix(names, cpdag(dag)),
        confounders=factors.confounders(children, names, moments.deviations),
        hidden_values=factors.scores(rows)[:, children.any(axis=1)],
    )


def _residual_moments(moments: Moments, factors: Factors, children: np.ndarray) -> Moments:
    """The expected moments of the columns less the factors' effects on their children.

    Subtracting estimated factor scores alone would correlate the children negatively, and GES
    would join them all; the scores' posterior variance makes up for that.
    """
    effects = factors.loadings * children
    spread = np.linalg.cholesky(factors.posterior_covariance).T @ effects
    stacked = np.vstack([moments.root - factors.scores(moments.root) @ effects, spread])
    return Moments(np.asarray(np.linalg.qr(stacked, mode="r")), moments.rows)
