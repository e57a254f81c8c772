"""The model, the posterior of what it hides, and its likelihood with all of that integrated out.

    Z = CᵀZ + ζ        hidden causes, which may depend on each other and on exogenous columns
    Y = AᵀY + BᵀZ + ε  the true values of the variables
    X = Y + e          the table's columns; e is 0 unless they are coarse or noisy

Each equation is one noisy measurement of (Y, Z): its residual should be 0. The posterior is kept
by Kalman updates, so an equation can be withdrawn, refitted and put back without touching the
others.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.learners.families import Families, family_of, forget, parents_of
from hiddencause.learners.regression import (
    NOISE_FLOOR,
    Regressors,
    add_multiple,
    assign,
    dot,
    first_uncertain,
    regress,
)
from hiddencause.learners.reinsertion import place_nodes
from hiddencause.numerics.compiled import inner_kernel, kernel
from hiddencause.numerics.references import by_reference

#: The price of an edge that may not be there.
FORBIDDEN = 1e9
#: A residual with less variance than this has lost too many digits in the Gram matrix.
_WELL_CONDITIONED = 1e-3


class Parameters(NamedTuple):
    """What defines a model. Regressors are numbered nodes first, then curves, then causes."""

    #: The nodes, causes before effects. Hidden causes come before all, in their own numbers' order.
    order: np.ndarray
    #: The weight of each edge [effect, regressor], or 0. The rows of curves are empty.
    equations: np.ndarray
    #: The variance of each equation's noise.
    noise: np.ndarray
    #: The variance of each column's error, and in two rows the least and the most that it may be.
    error: np.ndarray
    error_limits: np.ndarray
    #: The tight group in which each node is named, or -1; see `blocks`.
    blocks: np.ndarray


@by_reference
class Model(NamedTuple):
    #: The posterior means and covariance of the regressors.
    data: Regressors
    order: np.ndarray
    equations: np.ndarray
    noise: np.ndarray
    error: np.ndarray
    error_limits: np.ndarray
    blocks: np.ndarray
    position: np.ndarray
    #: The negative log-likelihood less its constant, in an array so that kernels can change it.
    misfit: np.ndarray
    #: The vectors and the Gram matrix of the table itself.
    columns: np.ndarray
    covariance: np.ndarray
    #: Working space: a residual vector, and three rows with a number for each regressor.
    residual: np.ndarray
    scratch: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        """The nodes' equations: row j holds column j of A and of B."""
        return self.equations[: len(self.order)]

    @property
    def links(self) -> np.ndarray:
        """The weights [effect, cause] among the hidden causes."""
        return self.equations[self.data.visible :, self.data.visible :]

    @property
    def parameters(self) -> Parameters:
        return Parameters(*(getattr(self, name) for name in Parameters._fields))


def build_model(observed: Regressors, parameters: Parameters) -> Model:
    """The regressors that `parameters` has beyond those of `observed` are hidden causes."""
    total, length = len(parameters.noise), observed.vectors.shape[1]
    uncertain = total if parameters.error.any() else total - observed.visible
    owner = np.full(total, -1)
    owner[: observed.visible] = observed.owner
    prices = plain_prices(total, observed.visible, observed.rows, False)
    data = observed._replace(
        vectors=np.empty((total, length)),
        gram=np.empty((total, total)),
        spread=np.empty((uncertain, uncertain)),
        owner=owner,
        known_noise=np.zeros(total),
        prices=prices,
        expected=False,
    )
    model = Model(
        data,
        *(array.copy() for array in parameters),
        position=np.empty(total, np.int64),
        misfit=np.zeros(1),
        columns=observed.vectors,
        covariance=observed.gram,
        residual=np.empty(length),
        scratch=np.empty((3, total)),
    )  # type: ignore[misc]
    refresh(model)
    return model


@kernel
def plain_prices(total: int, first: int, rows: float, caused: bool) -> np.ndarray:
    """What the BIC asks. A cause may have earlier causes as parents, and if `caused`, nodes."""
    prices = np.full((total, total), np.log(rows) / 2)
    for hidden in range(first, total):
        prices[hidden, hidden:] = FORBIDDEN
        prices[hidden, : 0 if caused else first] = FORBIDDEN
    return prices


@kernel
def refresh(model: Model) -> None:
    """Work out the posterior and the misfit from the parameters alone."""
    data, first = model.data, first_uncertain(model.data)
    vectors, gram, spread = data.vectors, data.gram, data.spread
    vectors[:], gram[:], spread[:], model.misfit[0] = 0.0, 0.0, 0.0, 0.0
    for column in range(data.visible):
        assign(vectors[column], model.columns[column])
        assign(gram[column, : data.visible], model.covariance[column])
    for node in range(first, len(model.order)):
        spread[node, node] = model.error[node]
    for hidden in range(data.visible, len(gram)):
        row = model.equations[hidden]
        for column in range(hidden):
            if row[column] != 0:
                add_multiple(vectors[hidden], row[column], vectors[column])
                add_multiple(gram[hidden, :hidden], row[column], gram[column])
                if column >= first:
                    add_multiple(spread[hidden - first], row[column], spread[column - first])
        _mirror(gram, hidden, dot(gram[hidden], row))
        variance = dot(spread[hidden - first], row[first:]) + model.noise[hidden]
        _mirror(spread, hidden - first, variance)
    place_nodes(data, model.order, model.position)
    for node in range(len(model.order)):
        measure(model, node, 1.0)


@inner_kernel
def _mirror(matrix: np.ndarray, index: int, diagonal: float) -> None:
    for other in range(index):
        matrix[other, index] = matrix[index, other]
    matrix[index, index] = diagonal


def copy_of(model: Model) -> Model:
    changing = ("order", "equations", "noise", "error", "position", "misfit")
    copies = {name: getattr(model, name).copy() for name in changing}
    return model._replace(data=_snapshot(model.data), **copies)


def _snapshot(data: Regressors) -> Regressors:
    """A copy of the parts that follow the posterior."""
    return data._replace(
        vectors=data.vectors.copy(), gram=data.gram.copy(), spread=data.spread.copy()
    )


def confounders_of(model: Model) -> dict[int, np.ndarray]:
    """The children, as a mask, of each hidden regressor that has any."""
    first = model.data.visible
    children = model.weights[:, first:].T != 0
    return {
        first + int(index): children[index].copy() for index in children.any(axis=1).nonzero()[0]
    }


def owned_by(model: Model, nodes: np.ndarray) -> np.ndarray:
    """From a mask of nodes to a mask of their regressors: themselves and their curves."""
    return nodes[model.data.owner] & (model.data.owner >= 0)


def observed_dag(model: Model) -> np.ndarray:
    """The edges [cause, effect] among the nodes, straight or curved."""
    m = len(model.order)
    dag = model.weights[:, :m].T != 0
    for curve in range(m, model.data.visible):
        dag[model.data.owner[curve]] |= model.weights[:, curve] != 0
    return dag


def reduced_causes(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The causes' total weights on the visible regressors, and their covariance given those."""
    first, mixing = model.data.visible, np.linalg.inv(np.eye(len(model.links)) - model.links)
    return mixing @ model.equations[first:, :first], (mixing * model.noise[first:]) @ mixing.T


def cause_covariance(model: Model) -> np.ndarray:
    weights, covariance = reduced_causes(model)
    return covariance + weights @ model.covariance @ weights.T if weights.any() else covariance


def residuals_of(model: Model) -> np.ndarray:
    """A vector for each node: what its parents, at their posterior means, leave unexplained."""
    return model.data.vectors[: len(model.order)] - model.weights @ model.data.vectors


def posterior_deviations(model: Model) -> np.ndarray:
    """A vector for each regressor; their inner products are the posterior covariances."""
    spread = model.data.spread
    deviations = np.zeros((len(model.position), len(spread)))
    jitter = 1e-10 * np.eye(len(spread))
    deviations[len(deviations) - len(spread) :] = np.linalg.cholesky(spread + jitter)
    return deviations


@inner_kernel
def residual_of(model: Model, node: int, residual: np.ndarray) -> None:
    vectors = model.data.vectors
    assign(residual, vectors[node])
    for column, weight in enumerate(model.equations[node]):
        if weight != 0:
            add_multiple(residual, -weight, vectors[column])


@inner_kernel
def measure(model: Model, node: int, sign: float) -> None:
    """Put the node's equation into the posterior and the misfit (1), or withdraw it (-1)."""
    residual_of(model, node, model.residual)
    uncertainty, shared = _reach(model, node), model.scratch[1]
    size, gram, row = dot(model.residual, model.residual), model.data.gram, model.equations[node]
    if uncertainty > 0 and size > _WELL_CONDITIONED:
        assign(shared, gram[node])
        for column in range(len(row)):
            if row[column] != 0:
                add_multiple(shared, -row[column], gram[column])
        # Taken from the Gram matrix too, so that a withdrawal undoes its rounding errors.
        size = shared[node] - dot(shared, row)
    elif uncertainty > 0:
        _share(model)
    _condition(model, size, uncertainty, sign * model.noise[node])


@inner_kernel
def _reach(model: Model, node: int) -> float:
    """Return the residual's posterior variance; put its covariances in `scratch[0]`."""
    spread, first = model.data.spread, first_uncertain(model.data)
    reach, row = model.scratch[0, : len(spread)], model.equations[node, first:]
    for i in range(len(reach)):
        reach[i] = spread[node - first, i] if node >= first else 0.0
    for i in range(len(reach)):
        if row[i] != 0:
            add_multiple(reach, -row[i], spread[i])
    return (reach[node - first] if node >= first else 0.0) - dot(reach, row)


@inner_kernel
def _share(model: Model) -> None:
    """Put each regressor's inner product with `model.residual` in `scratch[1]`."""
    for column in range(len(model.data.gram)):
        model.scratch[1, column] = dot(model.data.vectors[column], model.residual)


@inner_kernel
def _condition(model: Model, size: float, uncertainty: float, noise: float) -> None:
    """One Kalman update, which observes as 0 the quantity whose mean is `model.residual`.

    Withdrawing a measurement is making it again with a negative noise variance.
    """
    data, first, predicted = model.data, first_uncertain(model.data), noise + uncertainty
    logarithm = np.log(predicted) if noise > 0 else np.log(-predicted / noise**2)
    model.misfit[0] += 0.5 * data.rows * (logarithm + size / predicted)
    if uncertainty <= 0:
        return
    gain, shared = model.scratch[0, : len(data.spread)], model.scratch[1]
    for i in range(len(gain)):
        gain[i] /= predicted
    add_multiple(shared[first:], -0.5 * size, gain)
    gram = data.gram
    for i in range(len(gain)):
        if gain[i] != 0:
            add_multiple(data.vectors[first + i], -gain[i], model.residual)
            add_multiple(data.spread[i], -gain[i] * predicted, gain)
            add_multiple(gram[first + i], -gain[i], shared)
            for column in range(first):
                gram[column, first + i] = gram[first + i, column]
        add_multiple(gram[first + i, first:], -shared[first + i], gain)


@inner_kernel
def is_measured(model: Model, hidden: int) -> bool:
    """Whether a cause's children say enough about it for its own equation to be withdrawn."""
    return _reach(model, hidden) < (1 - NOISE_FLOOR) * model.noise[hidden]


@inner_kernel
def rescale_cause(model: Model, hidden: int) -> None:
    """Choose the cause's unit so that its variance is about 1; the likelihood stays as it is."""
    data, index = model.data, hidden - first_uncertain(model.data)
    variance = data.gram[hidden, hidden] + data.spread[index, index]
    scale = np.sqrt(variance)
    model.noise[hidden] /= variance
    for other in range(len(data.gram)):
        model.equations[other, hidden] *= scale
        model.equations[hidden, other] /= scale
    for i in range(len(model.residual)):
        data.vectors[hidden, i] /= scale
    _scale_cross(data.gram, hidden, 1 / scale)
    _scale_cross(data.spread, index, 1 / scale)


@inner_kernel
def _scale_cross(matrix: np.ndarray, index: int, factor: float) -> None:
    for other in range(len(matrix)):
        matrix[index, other] *= factor
        matrix[other, index] *= factor


@inner_kernel
def refit_error(model: Model, node: int) -> float:
    """Give a column the error that fits best within its limits; return the nats saved.

    A yes-or-no column that is a cause in itself, and no cut through a normal variable, loses its
    error here. That must save what a weight costs.
    """
    least, most, error = model.error_limits[0, node], model.error_limits[1, node], model.error[node]
    if least == most:
        return 0.0
    _error_of(model, node)
    # What the rest of the model, without this column, would predict for it.
    inflation = error / (error - model.data.spread[node, node])
    size = dot(model.residual, model.residual) * inflation**2
    uncertainty = model.data.spread[node, node] * inflation
    best = min(max(size - uncertainty, least), most)
    before, after = uncertainty + error, uncertainty + best
    saved = 0.5 * model.data.rows * (np.log(before / after) + size / before - size / after)
    if not saved > (0.5 * np.log(model.data.rows) if best < error else 0.01):
        return 0.0
    for variance in (best, -error):
        _error_of(model, node)
        _share(model)
        assign(model.scratch[0], model.data.spread[node])
        size = dot(model.residual, model.residual)
        _condition(model, size, model.data.spread[node, node], variance)
    model.error[node] = best
    return saved


@inner_kernel
def _error_of(model: Model, node: int) -> None:
    assign(model.residual, model.data.vectors[node])
    add_multiple(model.residual, -1.0, model.columns[node])


@inner_kernel
def set_row(model: Model, data: Regressors, families: Families, family: int) -> None:
    """Give a withdrawn node the parents of `family`, fitted on `data`, and measure it again."""
    node, parents = families.nodes[family], parents_of(families, family)
    _, model.noise[node] = regress(data, families.fit, node, parents)
    row = model.equations[node]
    for column in range(len(row)):
        row[column] = 0.0
    for i in range(len(parents)):
        row[parents[i]] = families.fit.weights[i]
    measure(model, node, 1.0)


def expected_regressors(model: Model) -> Regressors:
    """The E-step: regressors whose Gram matrix is the expected covariance of (Y, Z)."""
    data = _snapshot(model.data)
    first = len(data.gram) - len(data.spread)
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
            changed[node] |= (chosen[node, column] != 0) != (model.equations[node, column] != 0)
        if changed[node]:
            forget(expected, families)
            measure(model, node, -1.0)
            set_row(model, expected, families, family_of(expected, families, node, chosen[node]))
    return changed
