"""The user's own hypothesis: which causes there are, or how many."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from hiddencause.cdhc.model.posterior import Model, confounders_of
from hiddencause.cdhc.search.calibration import at_effective_rows, refitted, with_error_of
from hiddencause.cdhc.search.factors import Spectrum, model_of
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.loop import Search
from hiddencause.cdhc.search.starts import Outcome, searched
from hiddencause.cdhc.search.verdict import Verdict, compare_with_rival
from hiddencause.learners.factors import FEWEST_CHILDREN


def with_children(fitter: Fitter, free: Outcome, children: np.ndarray) -> Outcome:
    """The best model whose causes have just these children [node, cause], and all links."""
    return _outcome(fitter, free, _fitted(fitter, free.verdict.model, children))


def with_count(fitter: Fitter, free: Outcome, count: int) -> Outcome:
    """The best model with so many causes, from the free answer and from factors."""
    model = free.verdict.model
    if len(confounders_of(model)) == count:
        return free
    while len(causes := confounders_of(model)) > count:
        model = min((fitter.pruned(fitter.without(model, h)) for h in causes), key=fitter.length)
    bound = fitter.but(causes=count)
    starts = [fitter.renewed(model)]
    if count:
        starts.append(fitter.renewed(_fitted(fitter, model, _partition(fitter, count))))
    models = [*starts, *(at_effective_rows(bound, Search(bound, each).run()) for each in starts)]
    return _outcome(fitter, free, min(models, key=bound.score))


def _partition(fitter: Fitter, count: int) -> np.ndarray:
    """Each node with the factor on which it loads most, once every factor has its fewest."""
    sizes = (
        np.abs(Spectrum(fitter, fitter.everywhere).factors(count).loadings)
        - 9 * fitter.constraints.exogenous
    )
    labels = sizes.argmax(axis=0)
    places, nodes = linear_sum_assignment(sizes.repeat(FEWEST_CHILDREN, axis=0), maximize=True)
    labels[nodes] = places // FEWEST_CHILDREN
    return (labels[:, None] == np.arange(count)) & ~fitter.constraints.exogenous[:, None]


def _fitted(fitter: Fitter, free: Model, children: np.ndarray) -> Model:
    fitter = fitter.but(constraints=replace(fitter.constraints, loadings=children))
    loadings = np.zeros(children.shape)
    for column, members in zip(loadings.T, children.T, strict=True):
        nodes = np.flatnonzero(members)
        values, axes = np.linalg.eigh(fitter.observed.gram[np.ix_(nodes, nodes)])
        column[nodes] = axes[:, -1] * np.sqrt(values[-1] / 2) + 1e-6
    model = model_of(fitter, loadings, np.eye(children.shape[1]), free, children.sum(axis=1) == 0)
    model = refitted(fitter, fitter.renewed(model, fitter.approximation(model).effective_rows))
    model = with_error_of(fitter, model, free)
    return at_effective_rows(fitter, searched(fitter, model))


def _outcome(fitter: Fitter, free: Outcome, model: Model) -> Outcome:
    """Each cause gets its evidence, but none is dropped for the lack of it."""
    model = fitter.renewed(model)
    score, lenient = fitter.score(model), fitter.but(fewest_children=1)
    comparisons = {h: compare_with_rival(lenient, model, score, h) for h in confounders_of(model)}
    return Outcome(Verdict(model, score, comparisons, []), free.base_score, [])
