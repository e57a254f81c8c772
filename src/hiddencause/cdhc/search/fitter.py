"""Fitting models to one table: their length, their prices, and relearning their graphs."""

import copy
import math
from typing import Any, Self

import numpy as np

from hiddencause.cdhc.model.approximation import Approximation, approximation_of
from hiddencause.cdhc.model.blocks import best_blocks
from hiddencause.cdhc.model.code import (
    AMONG_EDGES,
    count_terms,
    edge_density,
    structure_length,
    structure_prices,
)
from hiddencause.cdhc.model.constraints import Constraints
from hiddencause.cdhc.model.posterior import (
    FORBIDDEN,
    Model,
    Parameters,
    adopt_graph,
    build_model,
    cause_covariance,
    confounders_of,
    copy_of,
    expected_regressors,
    observed_dag,
    plain_prices,
    posterior_deviations,
)
from hiddencause.cdhc.model.refit import STEPWISE, SWAPPING, neighbourhood, polish
from hiddencause.cdhc.prepare.design import Design
from hiddencause.cdhc.progress import Progress
from hiddencause.cdhc.search.moves import remove_cause
from hiddencause.cdhc.variant import BaseLearner, Variant
from hiddencause.learners.equivalence import causal_order
from hiddencause.learners.factors import FEWEST_CHILDREN
from hiddencause.learners.families import Families, new_families
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of
from hiddencause.learners.reinsertion import search_orders

#: Nats by which a model must be shorter to replace the current one.
IMPROVEMENT = 1.0
#: A cause that falls this many nats short is still worth relearning, and showing.
CLOSE = 10.0
#: No better order has been seen to make up for this many nats.
DECISIVE = 60.0
#: Nats for saying that the columns were measured with error, besides the error's size. In a tie,
#: a cause is then not explained away as its best child without error.
_MEASUREMENT_ERROR = 5.0
#: With very few rows the code for the structure would decide alone, and it favours causes. Their
#: margin is therefore a nat higher at this many rows, and more in proportion at fewer.
_FEW_ROWS = 80
_EM_ROUNDS = 5
#: Working space is made for this many more causes than are needed yet.
_SPARE = 8
#: Nats for each cause more or fewer than the user asked for.
_WRONG_COUNT = 1e6


def kicks_for(model: Model, focus: np.ndarray) -> int:
    """One for each node in `focus`; fewer where nodes have many parents, as they cost more."""
    nodes = int(focus.sum())
    return min(nodes, int(1.5 * nodes**2 / max(1, int(np.count_nonzero(model.weights[focus])))))


def with_other_parents(weights: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A mask of the nodes whose parents differ between two matrices of weights."""
    return ((weights != 0) != (other != 0)).any(axis=1)


class Fitter:
    def __init__(
        self,
        design: Design,
        constraints: Constraints,
        variant: Variant,
        seed: int,
        progress: Progress | None = None,
    ) -> None:
        m = len(design.ranked)
        #: The table's standardised regressors, and their deviations.
        self.observed = regressors_of(design.moments, m, design.curve_owners)
        self.units = design.moments.deviations
        self.design, self.variant, self.seed = design, variant, seed
        self.everywhere = np.ones(m, bool)
        self._margin = variant.margin + variant.name_children * _FEW_ROWS / design.moments.rows
        self._families, self.progress = new_families(self.observed, _SPARE), progress or Progress()
        self._latest: tuple[tuple, Approximation] = (), Approximation(0.0, 0.0)
        self.constraints, self.fewest_children = constraints, FEWEST_CHILDREN
        #: Whether curves are ruled out, and how many causes there must be, if that is fixed.
        self.straight = False
        self.causes: int | None = None
        #: The rows at which the score counts what curves explain; see `approximation_of`.
        self.curve_rows = self.observed.rows

    def but(self, **changes: Any) -> Self:
        """A fitter for the same table with other values of some attributes."""
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def families(self, model: Model) -> Families:
        """Working space for models of that size."""
        # Every step of the search comes by here.
        self.progress.check()
        if self._families.savings.shape[1] < len(model.position):
            self._families = new_families(model.data._replace(rows=self.observed.rows), _SPARE)
        return self._families

    def length(self, model: Model) -> float:
        """The code length, if the model were exact for a table of `model.data.rows` rows."""
        parameters, structure = self._description(model)
        return model.misfit[0] + parameters * math.log(model.data.rows) / 2 + structure

    def approximation(self, model: Model) -> Approximation:
        """The score: the code length for the table's own rows, and how closely the model holds."""
        if not self.variant.approximate:
            return Approximation(self.length(model), model.data.rows)
        parameters, structure = self._description(model)
        # The same model is often scored twice running, and that takes an eigendecomposition.
        arrays = model.equations, model.noise, model.error
        key = parameters, self.curve_rows, *(array.tobytes() for array in arrays)
        if key != self._latest[0]:
            self._latest = (
                key,
                approximation_of(model, self.observed.rows, parameters, self.curve_rows),
            )
        length, rows = self._latest[1]
        return Approximation(length + structure, rows)

    def score(self, model: Model) -> float:
        return self.approximation(model).length

    def margin(self, model: Model) -> float:
        """The nats of the score that each cause pays just for being there."""
        return self._margin + self.variant.name_children * AMONG_EDGES * edge_density(model)

    def is_noisy(self, model: Model) -> bool:
        """Whether the model has an error of measurement, beyond that of rounding."""
        return bool(np.count_nonzero(model.error_limits[1] > self.design.rounding_error))

    def _description(self, model: Model) -> tuple[int, float]:
        """The number of parameters, and the nats of all but their values."""
        m, noisy = len(model.order), self.is_noisy(model)
        weights, causes = count_terms(model.equations, m, model.data.visible)
        length = structure_length(model) if self.variant.name_children else 0.0
        length += 0.0 if self.causes is None else _WRONG_COUNT * abs(causes - self.causes)
        if self.constraints and not self.constraints.allow(model):
            length = np.inf
        return weights + m + noisy, length + self._margin * causes + _MEASUREMENT_ERROR * noisy

    def empty_parameters(self, causes: int = 0) -> Parameters:
        m, total = len(self.everywhere), self.observed.visible + causes
        equations, limits = np.zeros((total, total)), np.zeros((2, m))
        # A weight cannot be 0, which means that there is no edge.
        equations[:m, :m][self.constraints.required] = 1e-6
        order = np.arange(m)
        return Parameters(order, equations, np.ones(total), limits[0], limits, np.full(m, -1))

    def built(self, parameters: Parameters, rows: float) -> Model:
        """The model, with one more hidden regressor that is unused, for a new cause to take."""
        total = len(parameters.noise)
        equations = np.zeros((total + 1, total + 1))
        equations[:total, :total] = parameters.equations
        padded = parameters._replace(equations=equations, noise=np.append(parameters.noise, 1.0))
        return self.repriced(build_model(self.observed._replace(rows=rows), padded))

    def renewed(self, model: Model, rows: float | None = None) -> Model:
        """`model` repriced, free of rounding drift, and with one unused hidden regressor, last."""
        return self.built(standardised(model, list(confounders_of(model))), rows or model.data.rows)

    def repriced(self, model: Model) -> Model:
        """`model` with the best blocks for its graph, and the prices that follow from them."""
        data, first = model.data, model.data.visible
        prices = plain_prices(len(model.noise), first, data.rows, bool(self.constraints))
        if self.variant.blocks:
            model = model._replace(
                blocks=best_blocks(model.weights, data.owner, first, model.blocks)
            )
        if self.variant.name_children:
            prices += structure_prices(model)
        prices[:, :first] += self.design.surcharges
        if self.constraints:
            self.constraints.impose(model, prices)
        if self.straight:
            prices[:, self.design.curves] = FORBIDDEN
        if not self.variant.related:
            prices[first:] = FORBIDDEN
        return model._replace(data=data._replace(prices=prices))

    def polish(
        self, model: Model, focus: np.ndarray, effort: int, sweeps: int = 8, tolerance: float = 0.2
    ) -> None:
        polish(model, self.families(model), focus, sweeps, tolerance, effort)

    def reorder(self, model: Model, focus: np.ndarray, kicks: int, salt: int = 0) -> None:
        """Structural EM by order search around `focus`. Each `salt` kicks in other places."""
        families, seed = self.families(model), (self.seed * 1_000_003 + salt) % 2**32
        unsettled, length = focus, self.length(model)
        for _ in range(_EM_ROUNDS):
            expected = expected_regressors(model)
            chosen = search_orders(
                expected, families, model.order, model.weights, unsettled, kicks, seed
            )
            focus = focus | adopt_graph(model, expected, families, chosen)
            self.polish(model, focus, SWAPPING)
            changed = with_other_parents(model.weights, chosen)
            length, before = self.length(model), length
            if length > before - 1 or not changed.any():
                return
            unsettled, kicks = neighbourhood(model, changed), 0

    def turn(self, model: Model, cause: int, effect: int) -> None:
        """Reverse the edge between two nodes; `effect` loses its other observed parents."""
        order = model.order[model.order != effect]
        model.order[:] = np.insert(order, np.argmax(order == cause), effect)
        chosen = model.weights.copy()
        chosen[effect, : model.data.visible], chosen[cause, effect] = 0, 1
        adopt_graph(model, expected_regressors(model), self.families(model), chosen)

    def relearn(self, model: Model, learner: BaseLearner) -> None:
        """Replace the graph by what `learner` finds over the nodes and the confounders."""
        m, hidden = len(model.order), list(confounders_of(model))
        start = np.zeros((m + len(hidden), m + len(hidden)), bool)
        start[:m, :m], start[m:, :m] = observed_dag(model), model.weights[:, hidden].T != 0
        dag = learner(self._joint_moments(model, hidden), start if start.any() else None)
        chosen = np.zeros_like(model.weights)
        chosen[:, :m] = dag[:m, :m].T
        # No node causes a confounder, so an edge into one is turned round.
        chosen[:, hidden] = dag[m:, :m].T | dag[:m, m:]
        order = causal_order(dag)
        model.order[:] = order[order < m]
        adopt_graph(model, expected_regressors(model), self.families(model), chosen)
        self.polish(model, self.everywhere, STEPWISE)

    def _joint_moments(self, model: Model, hidden: list[int]) -> Moments:
        """Moments of (X, z), where z is E[Z | X] plus a deviation with the posterior variance."""
        m, rows = len(model.order), model.data.rows
        kept = [*range(m), *hidden]
        means, deviations = model.data.vectors[kept].T, posterior_deviations(model)[kept].T
        if not self.variant.expected_relearning:
            # A sampled deviation is, besides, correlated with X by chance.
            chance = np.random.default_rng(self.seed).normal(size=(len(means), len(hidden)))
            means = means + chance @ deviations[: len(hidden)] / np.sqrt(rows)
        units = np.r_[self.units[:m], np.ones(len(hidden))]
        return Moments(np.vstack([means, deviations]) * units, int(rows)).triangular()

    def without(self, model: Model, hidden: int, restarts: int = 1) -> Model:
        """The fair rival: the model refitted without one confounder, starting from its order."""
        rival, children = copy_of(model), model.weights[:, hidden] != 0
        remove_cause(rival, hidden)
        self.polish(rival, children, STEPWISE, 2)
        focus = neighbourhood(model, children)
        if self.variant.learner:
            # The order search would give it an advantage that the confounder did not have.
            self.polish(rival, focus, SWAPPING)
            return rival
        rival = self.repriced(rival)
        # A better order cannot save more than part of what the edges cost.
        cost = (rival.data.prices[: len(focus)] * (rival.weights != 0))[children].clip(0).sum()
        if self.length(rival) - self.length(model) < DECISIVE + cost / 2:
            self.reorder(rival, focus, restarts * kicks_for(rival, focus))
            rival = self.repriced(rival)
        return rival

    def pruned(self, model: Model) -> Model:
        """`model` without the confounders that have too few children."""
        while self.constraints.loadings is None:
            children = np.count_nonzero(model.weights[:, model.data.visible :], axis=0)
            linked = model.links.any(axis=0) | model.links.any(axis=1)
            small = np.flatnonzero(((children > 0) | linked) & (children < self.fewest_children))
            if not len(small):
                break
            model = self.without(model, model.data.visible + small[0], restarts=0)
        return model


def standardised(model: Model, causes: list[int]) -> Parameters:
    """The parameters with just these causes, in this order and with variance 1."""
    first = model.data.visible
    kept, scales = [*range(first), *causes], np.ones(len(model.noise))
    scales[first:] = np.sqrt(cause_covariance(model).diagonal())
    equations = (model.equations * scales / scales[:, None])[kept][:, kept]
    return model.parameters._replace(equations=equations, noise=(model.noise / scales**2)[kept])
