"""The start from the other end: oblique factors and no edges.

Adding one cause at a time to a graph stalls where only several together pay, and is slow where
causes drive most columns.
"""

import numpy as np

from hiddencause.cdhc.model.posterior import Model, confounders_of, expected_regressors
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE
from hiddencause.cdhc.search.fitter import Fitter, standardised
from hiddencause.learners.factors import FEWEST_CHILDREN, SALIENT, Factors
from hiddencause.learners.families import new_families
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of
from hiddencause.learners.reinsertion import search_orders

#: The least share of its variance that a column starts with as its own noise.
_LEAST_NOISE = 0.1


class Spectrum:
    """Factors in closed form, with each column's noise as its variance given all the others.

    Only the `nodes`, a mask, load on them.
    """

    def __init__(self, fitter: Fitter, nodes: np.ndarray) -> None:
        self.nodes = nodes & ~fitter.constraints.exogenous
        kept, self.rows = np.flatnonzero(self.nodes), fitter.observed.rows
        m, correlations = len(kept), fitter.observed.gram[np.ix_(kept, kept)]
        # Parallel analysis, with the largest eigenvalue of noise from Marchenko and Pastur.
        by_chance = (1 + np.sqrt(np.arange(m, 0, -1) / self.rows)) ** 2
        above = np.linalg.eigvalsh(correlations)[::-1] > by_chance
        #: How many factors there are at least; related causes hide in the first.
        self.count = min(int(np.cumprod(above).sum()), m // FEWEST_CHILDREN)
        damped = correlations + m / self.rows * np.eye(m)
        self.noise = np.maximum(1 / np.linalg.inv(damped).diagonal(), _LEAST_NOISE)
        values, axes = np.linalg.eigh(damped / np.sqrt(np.outer(self.noise, self.noise)))
        self.values, self.axes = values[::-1], axes.T[::-1]

    def misfit(self, count: int) -> float:
        """About the nats, beyond chance, that so many factors leave unexplained in each row."""
        rest = self.values[count:]
        return np.log(rest.mean() / rest).sum() / 2 - len(rest) ** 2 / (4 * self.rows)

    def factors(self, count: int) -> Factors:
        sizes = np.sqrt(np.maximum(self.values[:count] - self.values[count:].mean(), 1e-9))
        loadings, noise = np.zeros((count, len(self.nodes))), np.ones(len(self.nodes))
        loadings[:, self.nodes] = sizes[:, None] * self.axes[:count] * np.sqrt(self.noise)
        noise[self.nodes] = self.noise
        return Factors(loadings, noise, np.eye(count)).varimax(tolerance=1e-4).promax()


def factor_models(
    fitter: Fitter, spectrum: Spectrum, graph: Model, hopeless: float
) -> list[tuple[float, Model]]:
    """Models and their scores, for ever more factors until twice none is better.

    They come shortest first. None is returned if the first has a `hopeless` score. Nodes
    outside the spectrum keep their observed parents in `graph`.
    """
    scored: list[tuple[float, Model]] = []
    count, idle = spectrum.count, 0
    while idle < 2 and 0 < count <= spectrum.nodes.sum() // FEWEST_CHILDREN:
        model = factor_model(fitter, spectrum.factors(count), graph, ~spectrum.nodes)
        score = round(fitter.score(model), 2)
        if score > hopeless and not scored:
            break
        idle = idle + 1 if any(other <= score for other, _ in scored) else 0
        scored = sorted([*scored, (score, model)], key=lambda each: each[0])[:2]
        count += 1 + count // 10
    return scored


def factor_model(fitter: Fitter, factors: Factors, graph: Model, others: np.ndarray) -> Model:
    """From the salient loadings and all links: the best loadings and links, and then edges."""
    sizes = np.abs(factors.loadings)
    salient = sizes >= np.minimum(SALIENT, sizes.max(axis=1, keepdims=True) / 2)
    kept = salient.sum(axis=1) >= FEWEST_CHILDREN
    loadings = (factors.loadings * salient)[kept].T
    model = model_of(fitter, loadings, factors.correlations[np.ix_(kept, kept)], graph, others)
    model = fitter.renewed(model, fitter.approximation(model).effective_rows)
    # With all nodes in one place, none is offered another as its parent.
    model.position[: model.data.visible] = 0
    fitter.polish(model, fitter.everywhere, STEPWISE, 3)
    model = relinked(fitter, fitter.renewed(model))
    # Without edges, every further factor would pay by standing in for a few of them.
    fitter.polish(model, fitter.everywhere, STEPWISE, 2)
    return model


def model_of(
    fitter: Fitter, loadings: np.ndarray, correlations: np.ndarray, graph: Model, others: np.ndarray
) -> Model:
    """The model with just these loadings [node, cause] and all links, fitted from their values.

    It has the order of `graph`, and its edges into `others`.
    """
    (m, count), first = loadings.shape, fitter.observed.visible
    parameters = fitter.empty_parameters(count)
    parameters.order[:] = graph.order
    parameters.equations[:m, :first][others] = graph.weights[others, :first]
    parameters.equations[:m, first:] = loadings
    explained = ((loadings @ correlations) * loadings).sum(axis=1)
    parameters.noise[:m] = np.maximum(1 - explained, _LEAST_NOISE)
    root = np.linalg.cholesky(correlations + _LEAST_NOISE**2 * np.eye(count))
    parameters.equations[first:, first:] = np.tril(-np.linalg.inv(root / root.diagonal()), -1)
    parameters.noise[first:] = root.diagonal() ** 2
    model = fitter.built(parameters, fitter.observed.rows)
    model.position[:] = FROZEN
    fitter.polish(model, fitter.everywhere, STEPWISE, 2)
    return model


def relinked(fitter: Fitter, model: Model) -> Model:
    """`model` with its causes in the order that needs the fewest links, by the order search."""
    causes, first = np.array(list(confounders_of(model)), int), model.data.visible
    if np.count_nonzero(model.links) < 2 or model.equations[first:, :first].any():
        return model
    # Too many factors can be collinear but for rounding.
    gram = expected_regressors(model).gram[np.ix_(causes, causes)]
    root = np.linalg.cholesky(gram + 1e-9 * np.eye(len(causes))).T
    data, order = regressors_of(Moments(root, int(model.data.rows)), len(causes)), causes.argsort()
    data.prices[:] = model.data.prices[-1, first]
    links, everywhere = model.equations[np.ix_(causes, causes)], np.ones(len(causes), bool)
    chosen = search_orders(
        data, new_families(data), order, links, everywhere, len(causes), fitter.seed
    )
    parameters = standardised(model, causes[order].tolist())
    covariance = data.gram[np.ix_(order, order)]
    for cause, parents in enumerate(chosen[np.ix_(order, order)] != 0):
        row = parameters.equations[first + cause, first:]
        row[:] = 0
        row[parents] = np.linalg.solve(covariance[parents][:, parents], covariance[cause, parents])
        parameters.noise[first + cause] = 1 - row @ covariance[cause]
    return fitter.built(parameters, model.data.rows)
