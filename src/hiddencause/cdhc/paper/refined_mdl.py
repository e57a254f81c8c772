"""The paper's refined MDL score (equations 3 and 6): the negative log evidence of a graph.

The paper leaves the priors' scales open. Here they follow each node's own scale, so that the score
does not depend on units: on standardised columns a weight has deviation 1, or that of the node's
fitted weights if they are larger, and loadings and noise are about as large as what the node's
observed parents leave unexplained.
"""

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from hiddencause.cdhc.model.code import AMONG_EDGES, edge_density, structure_length
from hiddencause.cdhc.model.posterior import Model, confounders_of
from hiddencause.cdhc.paper.advi import Problem, fit_posterior
from hiddencause.cdhc.search.fitter import with_other_parents

#: Prior deviation of the logarithm of a node's noise deviation.
_LOG_NOISE_DEVIATION = 1.0
#: A normal's central 95% lies within this many deviations.
_NINETY_FIVE = 1.96


def nats_saved(model: Model, rival: Model, seed: int) -> float:
    """The rival's score less the model's. The evidence factorises, so shared parts cancel."""
    nodes = with_other_parents(model.weights, rival.weights)
    first = model.data.visible
    children = np.hstack([model.weights[:, first:], rival.weights[:, first:]]) != 0
    for _ in range(children.shape[1]):
        nodes |= children[:, children[nodes].any(axis=0)].any(axis=1)
    if not nodes.any():
        return 0.0
    return refined_length(rival, nodes, seed) - refined_length(model, nodes, seed)


def refined_length(model: Model, nodes: np.ndarray, seed: int) -> float:
    """Nats for the graph, and for `nodes` (whole confounded sets) given their parents."""
    problem = problem_of(model, nodes)
    # Z and -Z give two equal peaks of the posterior, of which ADVI covers one.
    mirrors = np.log(2) * len(np.unique(problem.loading_places[:, 1]))
    # The graph was picked from many, so it pays for being named just as it does in the search.
    naming = structure_length(model) - AMONG_EDGES * edge_density(model) * len(
        confounders_of(model)
    )
    return float(naming - fit_posterior(problem, seed).elbo - mirrors)


def loading_intervals(model: Model, seed: int) -> np.ndarray:
    """Posterior 95% intervals [node, regressor, end] of the loadings; NaN elsewhere."""
    first = model.data.visible
    problem = problem_of(model, np.count_nonzero(model.weights[:, first:], axis=1) > 0)
    posterior = fit_posterior(problem, seed)
    ends = posterior.means[:, None] + np.outer(posterior.deviations, [-_NINETY_FIVE, _NINETY_FIVE])
    intervals = np.full((*model.weights.shape, 2), np.nan)
    node, hidden = np.nonzero(model.weights[:, first:])
    intervals[node, first + hidden] = ends[len(problem.weight_places) : -len(problem.nodes)]
    return intervals


def problem_of(model: Model, nodes: np.ndarray) -> Problem:
    """The priors of the parameters of `nodes`, and a start at their fitted values."""
    first, vectors, rows = model.data.visible, model.data.vectors, model.data.rows
    used = np.flatnonzero(model.weights[nodes, :first].any(axis=0))
    weights, loadings = model.weights[nodes][:, used], model.weights[nodes, first:]
    weight_places, loading_places = np.argwhere(weights), np.argwhere(loadings)
    noise = model.noise[: len(nodes)][nodes]
    unexplained = np.sqrt(noise + np.square(loadings).sum(axis=1))
    parents = np.maximum(np.count_nonzero(weights, axis=1), 1)
    weight_scale = np.sqrt(np.maximum(np.square(weights).sum(axis=1) / parents, 1))

    precision = np.sqrt(rows) / unexplained
    blocks = [
        _regression_spread(vectors[used[row != 0]] * precision[node], weight_scale[node])
        for node, row in enumerate(weights)
    ]
    log_noise_spread = (2 * rows + _LOG_NOISE_DEVIATION**-2) ** -0.5
    spreads = np.r_[1 / precision[loading_places[:, 0]], np.full(len(noise), log_noise_spread)]
    return Problem(
        vectors[np.flatnonzero(nodes)],
        vectors[used],
        rows,
        weight_places,
        loading_places,
        prior_means=np.r_[np.zeros(len(weight_places) + len(loading_places)), np.log(unexplained)],
        prior_deviations=np.r_[
            weight_scale[weight_places[:, 0]],
            unexplained[loading_places[:, 0]],
            np.full(len(noise), _LOG_NOISE_DEVIATION),
        ],
        start=np.r_[weights[weights != 0], loadings[loadings != 0], np.log(noise) / 2],
        basis=block_diag(*blocks, np.diag(spreads)),
    )


def _regression_spread(parents: np.ndarray, prior_deviation: float) -> np.ndarray:
    """A root of the weights' posterior covariance, by QR as parents may be nearly collinear."""
    identity = np.eye(len(parents))
    root = np.linalg.qr(np.vstack([parents.T, identity / prior_deviation]), mode="r")
    return solve_triangular(root, identity)
