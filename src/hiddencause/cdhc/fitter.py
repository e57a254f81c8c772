"""Fitting models to one table: their length, their prices, and relearning their graphs."""

import copy
import threading
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from hiddencause.cdhc.design import Design
from hiddencause.cdhc.model import (
    Model,
    adopt_graph,
    build_model,
    code_length,
    confounders_of,
    copy_of,
    expected_regressors,
    hidden_columns,
    observed_dag,
)
from hiddencause.cdhc.moves import uproot
from hiddencause.cdhc.refit import STEPWISE, SWAPPING, neighbourhood, polish
from hiddencause.cdhc.variant import BaseLearner, Variant
from hiddencause.learners.equivalence import causal_order
from hiddencause.learners.families import Families, new_families
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of
from hiddencause.learners.regression import Regressors
from hiddencause.learners.reinsertion import search_orders

#: Nats that a confounder must save.
MARGIN = 2.0
#: Two children of a confounder are indistinguishable from an edge.
FEWEST_CHILDREN = 3
_EM_ROUNDS = 5
#: A narrow table is priced as if this wide, or its few edges would come on weaker evidence.
FEWEST_CHOICES = 50


def naming_costs(m: int) -> np.ndarray:
    """For each k, log C(m, k), without its fall beyond half of the nodes."""
    k = np.arange(m + 1)
    return np.r_[0, np.log(np.maximum((max(m, FEWEST_CHOICES) - k) / (k + 1), 1)).cumsum()]


def kicks_for(model: Model, focus: np.ndarray) -> int:
    """One for each node in `focus`; fewer where nodes have many parents, as they cost more."""
    nodes = int(focus.sum())
    return min(nodes, int(1.5 * nodes**2 / max(1, int(np.count_nonzero(model.weights[focus])))))


def with_other_parents(weights: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A mask of the nodes whose parents differ between two matrices of weights."""
    return ((weights != 0) != (other != 0)).any(axis=1)


class Fitter:
    """`observed` are the table's standardised regressors, and `units` their deviations.

    `mapper` is `map` or a thread pool's; the answers are the same. Each edge pays `surcharge` nats
    more than the code asks.
    """

    def __init__(
        self,
        observed: Regressors,
        units: np.ndarray,
        variant: Variant,
        seed: int,
        mapper: Callable[..., Iterable[Any]] = map,
        surcharge: float = 0.0,
    ) -> None:
        self.observed, self.units, self.variant, self.seed = observed, units, variant, seed
        self.map = mapper
        self.everywhere = np.ones(len(observed.owned), bool)
        self._naming = naming_costs(len(self.everywhere)) * variant.name_children
        self._naming += surcharge * np.arange(len(self._naming))
        self._local = threading.local()

    @classmethod
    def of(
        cls, design: Design, variant: Variant, seed: int, mapper: Callable[..., Iterable[Any]] = map
    ) -> Self:
        moments = design.moments
        observed = regressors_of(moments, len(design.ranked), design.curve_owners)
        # Where the model is only roughly right, every misfit asks for an edge. A weight then costs
        # up to twice the BIC's price, as is usual for real data.
        surcharge = design.irregular * np.log(moments.rows) / 2
        return cls(observed, moments.deviations, variant, seed, mapper, surcharge)

    def with_rows(self, rows: float) -> Self:
        other = copy.copy(self)
        other.observed, other._local = self.observed._replace(rows=rows), threading.local()
        return other

    def families(self, model: Model) -> Families:
        """This thread's working space for models of that size."""
        families = getattr(self._local, "families", None)
        if families is None or families.savings.shape[1] != len(model.position):
            families = self._local.families = new_families(model.data)
        return families

    def length(self, model: Model) -> float:
        return code_length(model, self._naming)

    def objective(self, model: Model) -> float:
        """What the search lowers: the length, with each confounder's margin."""
        return self.length(model) + MARGIN * len(confounders_of(model))

    def empty_model(self) -> Model:
        m, visible = len(self.everywhere), len(self.observed.gram)
        return self._priced(np.arange(m), np.zeros((m, visible + 1)), np.ones(m))

    def renewed(self, model: Model) -> Model:
        """`model` free of rounding drift, repriced, and with one unused hidden regressor, last."""
        used = [*range(len(self.observed.gram)), *confounders_of(model)]
        weights = np.zeros((len(model.order), len(used) + 1))
        weights[:, :-1] = model.weights[:, used]
        return self._priced(model.order, weights, model.noise)

    def _priced(self, order: np.ndarray, weights: np.ndarray, noise: np.ndarray) -> Model:
        model = build_model(self.observed, order, weights, noise)
        # Naming costs are concave in k, so their slope is a price at which savings are real.
        children = np.count_nonzero(weights, axis=0)
        children[-1] = min(FEWEST_CHILDREN + 1, len(weights))
        model.data.prices[:] = np.log(model.data.rows) / 2 + np.diff(self._naming)[children]
        return model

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
        """Reverse the edge between two nodes; it is the only one from a node into `effect`."""
        order = model.order[model.order != effect]
        model.order[:] = np.insert(order, np.argmax(order == cause), effect)
        chosen = model.weights.copy()
        chosen[effect, model.data.owner == cause], chosen[cause, effect] = 0, 1
        adopt_graph(model, expected_regressors(model), self.families(model), chosen)

    def relearn(self, model: Model, learner: BaseLearner) -> None:
        """Replace the graph by what `learner` finds over the nodes and the confounders."""
        m, hidden = len(model.order), list(confounders_of(model))
        start = np.zeros((m + len(hidden), m + len(hidden)), bool)
        start[:m, :m], start[m:, :m] = observed_dag(model), model.weights[:, hidden].T != 0
        dag = learner(self._joint_moments(model, hidden), start if start.any() else None)
        chosen = np.zeros_like(model.weights)
        chosen[:, :m] = dag[:m, :m].T
        # Confounders are roots, so an edge into one is turned round.
        chosen[:, hidden] = dag[m:, :m].T | dag[:m, m:]
        order = causal_order(dag)
        model.order[:] = order[order < m]
        adopt_graph(model, expected_regressors(model), self.families(model), chosen)
        self.polish(model, self.everywhere, STEPWISE)

    def _joint_moments(self, model: Model, hidden: list[int]) -> Moments:
        """Moments of (X, z), where z is E[Z | X] plus a deviation with the posterior variance."""
        m, rows, vectors = len(model.order), model.data.rows, model.data.vectors
        index = np.array(hidden, int) - hidden_columns(model).start
        deviation = np.linalg.cholesky(model.data.spread[np.ix_(index, index)]).T
        nodes = np.vstack([vectors[:m].T * self.units[:m], np.zeros((len(hidden), m))])
        root = np.hstack([nodes, np.vstack([vectors[hidden].T, deviation])])
        if not self.variant.expected_relearning:
            # A sampled deviation is, besides, correlated with X by chance.
            chance = np.random.default_rng(self.seed).normal(size=(vectors.shape[1], len(hidden)))
            root[: len(chance), m:] += chance @ deviation / np.sqrt(rows)
        return Moments(root, int(rows)).triangular()

    def without(self, model: Model, hidden: int, zeal: int = 1) -> Model:
        """The fair rival: the model refitted without one confounder, starting from its order."""
        rival, children = copy_of(model), model.weights[:, hidden] != 0
        uproot(rival, hidden)
        self.polish(rival, children, STEPWISE, 2)
        focus = neighbourhood(model, children)
        if self.variant.learner:
            # The order search would give it an advantage that the confounder did not have.
            self.polish(rival, focus, SWAPPING)
        else:
            self.reorder(rival, focus, zeal * kicks_for(rival, focus))
        return rival

    def pruned(self, model: Model) -> Model:
        """`model` without the confounders that have too few children."""
        while True:
            confounders = confounders_of(model)
            small = [h for h, children in confounders.items() if children.sum() < FEWEST_CHILDREN]
            if not small:
                return model
            model = self.without(model, small[0], zeal=0)
