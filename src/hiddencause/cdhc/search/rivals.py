"""Models without a confounder that a plain refit would miss."""

import numpy as np

from hiddencause.cdhc.model.posterior import (
    Model,
    adopt_graph,
    copy_of,
    expected_regressors,
    observed_dag,
    owned_by,
    refresh,
)
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE, neighbourhood
from hiddencause.cdhc.search.fitter import DECISIVE, Fitter, kicks_for
from hiddencause.cdhc.search.moves import remove_cause

#: How many of a cause's children are tried in its place.
_BEST_CHILDREN = 2
#: A child is tried only if the cause gives it more variance than this many times its own noise.
_LEAST_SHARE = 1.0
#: A cause as good as copies a child whose noise is less than this share of what it gives it.
_COPY = 0.1


def rivals_by_best_children(fitter: Fitter, model: Model, hidden: int) -> list[Model]:
    """The model with a child, or its true value, in the place of the cause.

    The order search would not get there, since all the other children must move at once.
    """
    shares = model.weights[:, hidden] ** 2 / model.noise[: len(model.order)]
    best = np.argsort(-shares.round(3), kind="stable")[:_BEST_CHILDREN]
    return [
        _taken_over(fitter, model, hidden, child) for child in best[shares[best] > _LEAST_SHARE]
    ]


def _taken_over(fitter: Fitter, model: Model, hidden: int, child: int) -> Model:
    length = fitter.length(model)
    model, dag, chosen = copy_of(model), observed_dag(model), model.weights != 0
    # The child goes to the front with its ancestors, which cannot become its children.
    earlier = np.arange(len(dag)) == child
    for node in model.order[::-1]:
        earlier[node] |= (dag[node] & earlier).any()
    model.order[:] = model.order[np.argsort(~earlier[model.order], kind="stable")]
    chosen[chosen[:, hidden] & ~earlier, child] = True
    chosen[~earlier, hidden] = chosen[child, hidden] = False
    chosen[child] |= model.equations[hidden] != 0
    changed = adopt_graph(model, expected_regressors(model), fitter.families(model), 1.0 * chosen)
    remove_cause(model, hidden)
    fitter.polish(model, changed, STEPWISE, 2)
    if fitter.length(model) > length + DECISIVE:
        return model
    model = fitter.repriced(model)
    fitter.reorder(model, neighbourhood(model, changed), kicks=0)
    return fitter.pruned(fitter.repriced(model))


def rival_as_block(fitter: Fitter, model: Model, rival: Model, children: np.ndarray) -> Model:
    """`rival` searched again as if the nodes near the children were already a dense block.

    Edges get cheaper as they get more, so at the present prices the search would stop short.
    """
    dag, rival = observed_dag(model), copy_of(rival)
    near = children | ((dag | dag.T)[children].sum(axis=0) >= 2)
    inside = np.ix_(near, owned_by(model, near))
    prices = rival.data.prices.copy()
    # Such an edge pays for its weight and its direction.
    prices[inside] = np.minimum(prices[inside], np.log(model.data.rows) / 2 + np.log(2))
    rival, focus = (
        rival._replace(data=rival.data._replace(prices=prices)),
        neighbourhood(model, children),
    )
    for salt in (1, 2):
        fitter.reorder(rival, focus, kicks_for(rival, focus), salt)
        rival = fitter.repriced(rival)
    return fitter.pruned(rival)


def may_exploit_curves(fitter: Fitter, model: Model, hidden: int) -> bool:
    """Whether the cause as good as copies a child, in a table with curves.

    Skewed noise bends relations against their direction. A copy of a node can pass on its effects,
    while the node itself profits from the curves of those effects.
    """
    m = len(model.order)
    copied = model.noise[:m] < _COPY * model.weights[:, hidden] ** 2
    return bool(copied.any() and model.weights[:, fitter.design.curves].any())


def straight_lead(fitter: Fitter, model: Model, hidden: int) -> float:
    """Nats that the cause saves if no relation is curved."""
    fitter, model = fitter.but(straight=True), copy_of(model)
    curves = model.weights[:, fitter.design.curves]
    focus = neighbourhood(model, model.weights[:, hidden] != 0) | curves.any(axis=1)
    model.equations[:, fitter.design.curves] = 0
    refresh(model)
    model = fitter.repriced(model)
    fitter.polish(model, focus, STEPWISE)
    fitter.reorder(model, focus, kicks_for(model, focus))
    rivals = [fitter.without(model, hidden), *rivals_by_best_children(fitter, model, hidden)]
    return min(map(fitter.length, rivals)) - fitter.length(fitter.repriced(model))


def own_variance_lead(fitter: Fitter, model: Model, hidden: int) -> float:
    """Nats that a cause with observed parents saves by having any variance of its own.

    Without that, it is only a shorter way to write the edges from those parents.
    """
    rival, children = copy_of(model), model.weights[:, hidden] != 0
    remove_cause(rival, hidden)
    rival.position[:] = FROZEN
    fitter.polish(rival, children, STEPWISE)
    return rival.misfit[0] - model.misfit[0] - np.log(model.data.rows) / 2 - fitter.margin(model)
