"""Fitting models to one table: their length, their prices, and relearning their graphs."""

import threading

import numpy as np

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
from hiddencause.learners.regression import Regressors
from hiddencause.learners.reinsertion import search_orders

#: Nats that a confounder must save.
MARGIN = 2.0
#: Two children of a confounder are indistinguishable from an edge.
FEWEST_CHILDREN = 3
_ROUNDS = 5


class Fitter:
    """`observed` are the table's standardised regressors, and `units` their deviations."""

    def __init__(self, observed: Regressors, units: np.ndarray, variant: Variant, seed: int):
        self.observed, self.units, self.variant, self.seed = observed, units, variant, seed
        self.everywhere = np.ones(len(observed.owned), bool)
        self._local = threading.local()

    def families(self, model: Model) -> Families:
        """This thread's working space for models of that size."""
        families = getattr(self._local, "families", None)
        if families is None or families.savings.shape[1] != len(model.position):
            families = self._local.families = new_families(model.data)
        return families

    def length(self, model: Model) -> float:
        return code_length(model, self.variant.name_children)

    def objective(self, model: Model) -> float:
        """What the search lowers: the length, with each confounder's margin."""
        return self.length(model) + MARGIN * len(confounders_of(model))

    def empty_model(self) -> Model:
        m, visible = len(self.everywhere), len(self.observed.gram)
        return build_model(self.observed, np.arange(m), np.zeros((m, visible + 1)), np.ones(m))

    def renewed(self, model: Model) -> Model:
        """`model` free of rounding drift, repriced, and with one unused hidden regressor, last."""
        used = [*range(len(self.observed.gram)), *confounders_of(model)]
        weights = np.zeros((len(model.order), len(used) + 1))
        weights[:, :-1] = model.weights[:, used]
        model = build_model(self.observed, model.order, weights, model.noise)
        if self.variant.name_children:
            # log C(m, k) is concave in k, so its slope is a price at which savings are real.
            m, children = len(model.order), np.count_nonzero(weights, axis=0)
            children[-1] = FEWEST_CHILDREN + 1
            slope = np.log(np.maximum((m - children) / (children + 1), 1))
            model.data.prices[:] = np.log(model.data.rows) / 2 + slope
        return model

    def polish(
        self, model: Model, focus: np.ndarray, effort: int, sweeps: int = 8, tolerance: float = 0.2
    ) -> None:
        polish(model, self.families(model), focus, sweeps, tolerance, effort)

    def reorder(self, model: Model, focus: np.ndarray, kicks: float, salt: int = 0) -> None:
        """Structural EM by order search, with `kicks` for each node in `focus`."""
        families, seed = self.families(model), (self.seed * 1_000_003 + salt) % 2**32
        count, length = int(kicks * focus.sum()), self.length(model)
        for _ in range(_ROUNDS):
            expected = expected_regressors(model)
            chosen = search_orders(
                expected, families, model.order, model.weights, focus, count, seed
            )
            focus, count = focus | adopt_graph(model, expected, families, chosen), 0
            self.polish(model, focus, SWAPPING)
            length, before = self.length(model), length
            if length > before - 1 or not confounders_of(model):
                return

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
        return Moments(np.linalg.qr(root, mode="r"), int(rows))

    def without(self, model: Model, hidden: int, kicks: float = 1) -> Model:
        """The fair rival: the model refitted without one confounder, starting from its order."""
        rival, children = copy_of(model), model.weights[:, hidden] != 0
        uproot(rival, hidden)
        self.polish(rival, children, STEPWISE, 2)
        if self.variant.fair_rival:
            self.reorder(rival, neighbourhood(model, children), kicks)
        return rival

    def pruned(self, model: Model) -> Model:
        """`model` without the confounders that have too few children."""
        while True:
            confounders = confounders_of(model)
            small = [h for h, children in confounders.items() if children.sum() < FEWEST_CHILDREN]
            if not small:
                return model
            model = self.without(model, small[0], kicks=0)
