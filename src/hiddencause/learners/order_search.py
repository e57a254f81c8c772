"""The default base learner: iterated local search over causal orders."""

import numpy as np

from hiddencause.learners.families import new_families
from hiddencause.learners.moments import Moments
from hiddencause.learners.regression import Regressors
from hiddencause.learners.reinsertion import search_orders


def order_search(moments: Moments, seed: int = 0, restarts: int = 10) -> np.ndarray:
    """The DAG of least BIC that it finds; a restart kicks about a fifth of the nodes."""
    data = regressors_of(moments, moments.size)
    m, order = moments.size, np.argsort(shared_variance(moments), kind="stable")
    empty, everywhere, kicks = np.zeros((m, m)), np.ones(m, bool), restarts * m // 5
    return search_orders(data, new_families(data), order, empty, everywhere, kicks, seed).T != 0


def regressors_of(
    moments: Moments, nodes: int, curve_owners: np.ndarray | None = None
) -> Regressors:
    """The standardised columns of `moments`: `nodes` variables, then curves of `curve_owners`.

    Each is priced as the BIC prices it.
    """
    vectors = np.ascontiguousarray(moments.standardised().root.T)
    owner = np.arange(nodes) if curve_owners is None else np.r_[np.arange(nodes), curve_owners]
    owned = np.full((nodes, np.bincount(owner).max()), -1)
    owned[:, 0] = np.arange(nodes)
    for column in range(nodes, len(owner)):
        owned[owner[column], np.argmin(owned[owner[column]])] = column
    no_hidden, free_noise = np.zeros((0, 0)), np.zeros(nodes)
    gram, rows, prices = (
        vectors @ vectors.T,
        float(moments.rows),
        np.full((nodes, len(owner)), np.log(moments.rows) / 2),
    )
    return Regressors(
        vectors, gram, no_hidden, owner, owned, free_noise, rows, prices, True, len(owner)
    )


def least_predictable_first(data: Regressors) -> np.ndarray:
    """A first order for dense graphs, in which the others pin a late node down almost exactly."""
    m = len(data.owned)
    # With few rows they pin every node down, unless the regressions are damped.
    damping = np.eye(m) * (1e-9 if data.rows > 2 * m else 0.3)
    root = np.linalg.qr(np.vstack([data.vectors[:m].T, damping]), mode="r")
    precisions = np.square(np.linalg.inv(root)).sum(axis=1)
    return np.argsort(np.log(precisions).round(6), kind="stable")


def shared_variance(moments: Moments) -> np.ndarray:
    """Each column's summed squared correlations: a first order, as effects gather signal."""
    return np.square(moments.standardised().covariance).sum(axis=0).round(9)
