"""The paper's forward and backward phases, one node at a time.

A node is regressed on its predecessors and on E[Z | all other residuals], which maximises the
marginal likelihood exactly in that node's parameters.
"""

import numpy as np

from hiddencause.cdhc.model.posterior import (
    Model,
    is_measured,
    measure,
    refit_error,
    rescale_cause,
    set_row,
)
from hiddencause.learners.families import (
    TIE,
    Families,
    family_of,
    forget,
    has_parent,
    stepwise,
    toggled,
)
from hiddencause.learners.regression import assign
from hiddencause.numerics.compiled import inner_kernel, kernel

#: A position after every node: stepwise selection neither adds nor drops such a regressor.
FROZEN = 1 << 40
#: How hard a refit looks: stepwise only; also with the last hidden regressor forced in; with each
#: one forced in; also without each parent in turn.
STEPWISE, FORCING_NEWEST, FORCING, SWAPPING = range(4)


@kernel
def polish(
    model: Model, families: Families, focus: np.ndarray, sweeps: int, tolerance: float, effort: int
) -> None:
    """Refit the nodes in `focus` until a sweep saves less than `tolerance` nats."""
    for sweep in range(sweeps):
        saved = 0.0
        for node in model.order:
            if focus[node]:
                saved += refit(model, families, node, STEPWISE if sweep % 4 else effort)
                saved += refit_error(model, node)
        saved += refit_causes(model, families, focus)
        if saved < tolerance:
            return


@inner_kernel
def refit_causes(model: Model, families: Families, focus: np.ndarray) -> float:
    """Refit the links and the variance of each cause with a child in `focus`.

    Node updates alone would crawl towards a cause's scale.
    """
    saved = 0.0
    for hidden in range(model.data.visible, len(model.position)):
        wanted = False
        for node in range(len(focus)):
            wanted |= focus[node] and model.equations[node, hidden] != 0
        if wanted and is_measured(model, hidden):
            # Its prices alone say which parents a cause may have.
            place = model.position[hidden]
            model.position[hidden] = FROZEN - (place != FROZEN)
            # As a literal, the effort would make numba compile `refit` a second time.
            saved += refit(model, families, hidden, np.int64(STEPWISE))  # type: ignore[arg-type]
            model.position[hidden] = place
            rescale_cause(model, hidden)
    return saved


@inner_kernel
def refit(model: Model, families: Families, node: int, effort: int) -> float:
    """Choose the node's parents again; return the nats saved."""
    data, row = model.data, model.equations[node]
    before = model.misfit[0] + _price(data.prices[node], row)
    best = stepwise(data, families, withdraw(model, families, node), model.position)
    if effort >= FORCING_NEWEST:
        for hidden in range(model.data.visible if effort >= FORCING else len(row) - 1, len(row)):
            best = _shorter(model, families, best, forced(model, families, node, hidden))
    if effort >= SWAPPING and families.sizes[best] > 1:
        for column in range(len(row)):
            if has_parent(families, best, column):
                without = toggled(data, families, best, column)
                best = _shorter(model, families, best, _holding(model, families, without, column))
    set_row(model, data, families, best)
    return before - model.misfit[0] - _price(data.prices[node], row)


@inner_kernel
def withdraw(model: Model, families: Families, node: int) -> int:
    """Take the node out of the posterior, which outdates every known family; return its own."""
    measure(model, node, -1.0)
    forget(model.data, families)
    return family_of(model.data, families, node, model.equations[node])


@inner_kernel
def forced(model: Model, families: Families, node: int, hidden: int) -> int:
    """The family found with regressor `hidden` in place of its children; -1 if there are none.

    A missed child gains nothing from Z while its siblings, and their parents, stand in for Z.
    """
    trial, stand_ins = model.scratch[-1], 0
    assign(trial, model.equations[node])
    for column in range(model.data.visible):
        if trial[column] != 0 and model.equations[model.data.owner[column], hidden] != 0:
            trial[column], stand_ins = 0.0, stand_ins + 1
    if not stand_ins or 2 * families.known[0] > len(families.keys):
        return -1
    trial[hidden] = 1.0
    return _holding(model, families, family_of(model.data, families, node, trial), hidden)


@inner_kernel
def _holding(model: Model, families: Families, family: int, column: int) -> int:
    """Stepwise selection that leaves `column` in or out, as it is."""
    place, model.position[column] = model.position[column], FROZEN
    family = stepwise(model.data, families, family, model.position)
    model.position[column] = place
    return family


@inner_kernel
def _shorter(model: Model, families: Families, best: int, start: int) -> int:
    if start < 0:
        return best
    other = stepwise(model.data, families, start, model.position)
    return other if families.costs[other] < families.costs[best] - TIE else best


@inner_kernel
def _price(prices: np.ndarray, row: np.ndarray) -> float:
    total = 0.0
    for column in range(len(row)):
        total += prices[column] if row[column] != 0 else 0.0
    return total


@kernel
def neighbourhood(model: Model, nodes: np.ndarray) -> np.ndarray:
    """`nodes` with their parents, their children and the other children of their confounders."""
    near, owner = nodes.copy(), model.data.owner
    touched = np.zeros(len(owner), np.bool_)
    for column in range(model.data.visible):
        touched[column] = nodes[owner[column]]
    for node in range(len(nodes)):
        for column in range(len(owner) if nodes[node] else 0):
            if model.equations[node, column] != 0:
                if owner[column] >= 0:
                    near[owner[column]] = True
                else:
                    touched[column] = True
    for column in range(len(owner)):
        for node in range(len(nodes) if touched[column] else 0):
            near[node] |= model.equations[node, column] != 0
    return near
