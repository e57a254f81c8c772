"""LRpS-GES (Frot, Nandy and Maathuis 2019): the latent graphical lasso, then GES.

The lasso writes the precision matrix as sparse minus low rank. The sparse part is the precision
given the hidden causes, and GES runs on its inverse.
"""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from gglasso.solver.single_admm_solver import ADMM_SGL

from hiddencause.errors import InputError
from hiddencause.learners.equivalence import cpdag
from hiddencause.learners.ges import ges
from hiddencause.learners.moments import Moments
from hiddencause.network import Network
from hiddencause.rivals.factor_analysis import Factors
from hiddencause.rivals.inputs import check_between, checked_moments, standard_scores
from hiddencause.rivals.ranking import with_normal_scores

#: The penalties on the sparse part that are tried, each from the solution before it.
_PENALTIES = 0.2 / 2 ** np.arange(8)


@dataclass(frozen=True)
class _Split:
    sparse: np.ndarray
    low_rank: np.ndarray

    @property
    def rank(self) -> int:
        return int(np.linalg.matrix_rank(self.low_rank, tol=1e-6, hermitian=True))

    def extended_bic(self, moments: Moments) -> float:
        """Foygel and Drton's (2010) at γ = ½, with the low-rank part's parameters counted too."""
        precision, size, rank = self.sparse - self.low_rank, moments.size, self.rank
        deviance = (moments.covariance * precision).sum() - np.linalg.slogdet(precision)[1]
        edges = np.count_nonzero(np.triu(self.sparse, 1))
        parameters = edges + rank * size - rank * (rank - 1) / 2
        return (
            moments.rows * deviance + parameters * np.log(moments.rows) + 2 * edges * np.log(size)
        )


@with_normal_scores(default=True)
def discover(
    table: pd.DataFrame, seed: int, rank_penalty: float = 1.2, salient: float = 0.3
) -> Network:
    """`rank_penalty`·√m is the penalty on the low-rank part, relative to the sparse part's."""
    check_between("rank_penalty", rank_penalty, 0)
    check_between("salient", salient, 0, 1)
    original, names = checked_moments(table), list(table)
    moments = original.standardised()
    splits = _splits(moments, rank_penalty * np.sqrt(moments.size))
    split = min(splits, key=lambda each: each.extended_bic(moments), default=None)
    if split is None:
        raise InputError("The latent graphical lasso failed on nearly collinear columns. Use cdhc.")
    given_causes = np.linalg.inv(split.sparse)
    dag = ges(Moments(np.linalg.cholesky(given_causes).T, moments.rows))
    factors, to_residuals = _direct_effects(split, given_causes, dag)
    children = factors.salient(salient)
    residuals = standard_scores(table) @ to_residuals
    units = original.deviations / to_residuals.diagonal()
    return replace(
        Network.from_matrix(names, cpdag(dag)),
        confounders=factors.confounders(children, names, units),
        hidden_values=factors.scores(residuals)[:, children.any(axis=1)],
    )


def _splits(moments: Moments, ratio: float) -> Iterator[_Split]:
    identity = np.eye(moments.size)
    state = {"Omega": identity, "Theta": identity, "X": np.zeros_like(identity)}
    for penalty in _PENALTIES:
        with redirect_stdout(io.StringIO()):  # It prints its status whatever its settings.
            state, _ = ADMM_SGL(
                moments.covariance,
                penalty,
                state["Omega"],
                state["Theta"],
                state["X"],
                tol=1e-5,
                latent=True,
                mu1=ratio * penalty,
            )
        if np.linalg.eigvalsh(state["Theta"] - state["L"])[0] > 0:
            yield _Split(state["Theta"], state["L"])


def _direct_effects(
    split: _Split, given_causes: np.ndarray, dag: np.ndarray
) -> tuple[Factors, np.ndarray]:
    """The hidden causes as factors of what the parents leave of each column, standardised.

    The second result turns standardised rows into those residuals.
    """
    size = len(dag)
    to_residuals = np.eye(size)
    for child, parents in enumerate(dag.T):
        among_parents = given_causes[np.ix_(parents, parents)]
        to_residuals[parents, child] = -np.linalg.solve(among_parents, given_causes[parents, child])
    covariance = np.linalg.inv(split.sparse - split.low_rank)
    to_residuals /= np.sqrt((to_residuals.T @ covariance @ to_residuals).diagonal())
    variances, directions = np.linalg.eigh(covariance - given_causes)
    leading = slice(size - split.rank, size)
    loadings = (directions[:, leading] * np.sqrt(variances[leading])).T @ to_residuals
    noise = 1 - (loadings**2).sum(axis=0)
    return Factors(loadings, noise, np.eye(split.rank)).varimax(), to_residuals
