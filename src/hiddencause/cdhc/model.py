"""The model X = AᵀX + BᵀZ + ε, its posterior of Z, and its code length with Z integrated out.

Each node's residual, X_j less the effect of its observed parents, is one noisy measurement of Z.
The posterior is kept by Kalman updates, so a node's measurement can be withdrawn, refitted and
put back at a cost that does not depend on the other nodes.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.learners.families import Families, family_of, parents_of
from hiddencause.learners.regression import Regressors, add_multiple, assign, dot, regress
from hiddencause.learners.reinsertion import place_nodes
from hiddencause.numerics.compiled import inlined_kernel, inner_kernel, kernel, reordered_kernel


class Model(NamedTuple):
    #: The regressors, the last of which are the posterior means of the hidden variables.
    data: Regressors
    order: np.ndarray
    position: np.ndarray
    #: Row j holds node j's columns of A and B; 0 where there is no edge.
    weights: np.ndarray
    noise: np.ndarray
    #: The negative log-likelihood less its constant, in an array so that kernels can change it.
    misfit: np.ndarray
    #: Working space: a residual vector, and two numbers for each regressor.
    residual: np.ndarray
    scratch: np.ndarray


def build_model(
    observed: Regressors, order: np.ndarray, weights: np.ndarray, noise: np.ndarray
) -> Model:
    """The model with these parameters; columns of `weights` beyond `observed` are hidden."""
    visible, total = len(observed.gram), weights.shape[1]
    vectors, gram = np.zeros((total, observed.vectors.shape[1])), np.zeros((total, total))
    vectors[:visible], gram[:visible, :visible] = observed.vectors, observed.gram
    owner = np.full(total, -1)
    owner[:visible] = observed.owner
    spread, prices = np.eye(total - visible), np.full(total, observed.prices[0])
    data = observed._replace(
        vectors=vectors, gram=gram, spread=spread, owner=owner, prices=prices, expected=False
    )
    position, scratch = np.empty(total, np.int64), np.empty(2 * total)
    model = Model(
        data, order.copy(), position, weights, noise.copy(), np.zeros(1), vectors[0].copy(), scratch
    )
    _measure_all(model)
    return model


@kernel
def _measure_all(model: Model) -> None:
    place_nodes(model.data, model.order, model.position)
    for node in range(len(model.order)):
        measure(model, node, 1.0)


def copy_of(model: Model) -> Model:
    return Model(_snapshot(model.data), *(array.copy() for array in model[1:]))


def _snapshot(data: Regressors) -> Regressors:
    """A copy of the parts that follow the posterior."""
    return data._replace(
        vectors=data.vectors.copy(), gram=data.gram.copy(), spread=data.spread.copy()
    )


@inlined_kernel
def first_hidden(model: Model) -> int:
    return len(model.data.gram) - len(model.data.spread)


def hidden_columns(model: Model) -> range:
    return range(len(model.position) - len(model.data.spread), len(model.position))


def confounders_of(model: Model) -> dict[int, np.ndarray]:
    """The children, as a mask, of each hidden regressor that has any."""
    first = hidden_columns(model).start
    children = model.weights[:, first:].T != 0
    return {
        first + int(index): children[index].copy() for index in children.any(axis=1).nonzero()[0]
    }


def observed_dag(model: Model) -> np.ndarray:
    """The edges [cause, effect] among the nodes, straight or curved."""
    m = len(model.order)
    dag = model.weights[:, :m].T != 0
    for curve in range(m, hidden_columns(model).start):
        dag[model.data.owner[curve]] |= model.weights[:, curve] != 0
    return dag


@inner_kernel
def residual_of(model: Model, node: int, residual: np.ndarray) -> None:
    """What the node's parents, hidden ones at their posterior mean, leave unexplained."""
    assign(residual, model.data.vectors[node])
    for column in range(len(model.data.gram)):
        if model.weights[node, column] != 0:
            add_multiple(residual, -model.weights[node, column], model.data.vectors[column])


@inner_kernel
def measure(model: Model, node: int, sign: float) -> None:
    """Put the node's row into the posterior and the misfit (1), or withdraw it (-1)."""
    residual_of(model, node, model.residual)
    noise = model.noise[node]
    # Withdrawing a measurement is making it again with a negative noise variance.
    _update_posterior(model, model.weights[node, first_hidden(model) :], sign * noise)
    model.misfit[0] += 0.5 * model.data.rows * sign * np.log(noise)


@inner_kernel
def _update_posterior(model: Model, loading: np.ndarray, noise: float) -> None:
    """One Kalman update, for a measurement whose surprise is in `model.residual`."""
    vectors, gram, spread = model.data.vectors, model.data.gram, model.data.spread
    first, surprise = first_hidden(model), model.residual
    reach = model.scratch[: len(spread)]
    for hidden in range(len(spread)):
        reach[hidden] = dot(spread[hidden], loading)
    predicted, size = noise + dot(reach, loading), dot(surprise, surprise)
    model.misfit[0] += 0.5 * model.data.rows * (np.log(predicted / noise) + size / predicted)
    if predicted == noise:
        return
    for hidden in range(len(spread)):
        if reach[hidden] != 0:
            add_multiple(vectors[first + hidden], reach[hidden] / predicted, surprise)
            add_multiple(spread[hidden], -reach[hidden] / predicted, reach)
    for column in range(len(gram)):
        shared = dot(vectors[column], surprise) / predicted
        for hidden in range(len(spread)):
            change = reach[hidden] * shared
            if column >= first:
                # Both vectors have moved; `shared` counts the move of this column already.
                change -= 0.5 * reach[hidden] * reach[column - first] * size / predicted**2
            gram[first + hidden, column] += change
            gram[column, first + hidden] += change


@inner_kernel
def standardise_hidden(model: Model, column: int) -> None:
    """Rescale Z to its posterior second moment, a direction in which node updates crawl."""
    data, hidden = model.data, column - first_hidden(model)
    moment = data.gram[column, column] + data.spread[hidden, hidden]
    if abs(moment - 1) < 1e-6:
        return
    # Changing Z's prior variance to `moment` is a measurement of Z as zero.
    unit = model.scratch[-len(data.spread) :]
    for other in range(len(unit)):
        unit[other] = other == hidden
    for i in range(len(model.residual)):
        model.residual[i] = -data.vectors[column, i]
    _update_posterior(model, unit, moment / (1 - moment))
    model.misfit[0] += 0.5 * data.rows * np.log(moment)
    scale = np.sqrt(moment)
    for node in range(len(model.order)):
        model.weights[node, column] *= scale
    for i in range(len(model.residual)):
        data.vectors[column, i] /= scale
    _scale_cross(data.gram, column, 1 / scale)
    _scale_cross(data.spread, hidden, 1 / scale)


@inner_kernel
def _scale_cross(matrix: np.ndarray, index: int, factor: float) -> None:
    for other in range(len(matrix)):
        matrix[index, other] *= factor
        matrix[other, index] *= factor


@inner_kernel
def set_row(model: Model, data: Regressors, families: Families, family: int) -> None:
    """Give a withdrawn node the parents of `family`, fitted on `data`, and measure it again."""
    node, parents = families.nodes[family], parents_of(families, family)
    _, model.noise[node] = regress(data, families.fit, node, parents)
    for column in range(len(model.data.gram)):
        model.weights[node, column] = 0.0
    for i in range(len(parents)):
        model.weights[node, parents[i]] = families.fit.weights[i]
    measure(model, node, 1.0)


def expected_regressors(model: Model) -> Regressors:
    """The E-step: regressors whose Gram matrix is the expected covariance of (X, Z)."""
    data, first = _snapshot(model.data), hidden_columns(model).start
    data.gram[first:, first:] += data.spread
    return data._replace(expected=True)


@kernel
def adopt_graph(
    model: Model, expected: Regressors, families: Families, chosen: np.ndarray
) -> np.ndarray:
    """The M-step for the nodes whose parents differ in `chosen[node]`; return which those are."""
    changed = np.zeros(len(model.order), np.bool_)
    place_nodes(model.data, model.order, model.position)
    for node in range(len(changed)):
        for column in range(chosen.shape[1]):
            changed[node] |= (chosen[node, column] != 0) != (model.weights[node, column] != 0)
        if changed[node]:
            families.known[0] = 0
            measure(model, node, -1.0)
            set_row(model, expected, families, family_of(expected, families, node, chosen[node]))
    return changed


@reordered_kernel
def code_length(model: Model, naming: np.ndarray) -> float:
    """The paper's equation 5, less its constant, plus `naming[k]` for each node with k children."""
    children = np.zeros(len(model.data.gram), np.int64)
    for node in range(len(model.order)):
        for column in range(len(children)):
            children[column] += model.weights[node, column] != 0
    length = model.misfit[0]
    for k in children:
        length += 0.5 * np.log(model.data.rows) * k + naming[k]
    return length
