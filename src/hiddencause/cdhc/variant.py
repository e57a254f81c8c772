"""The settings that turn one search loop into the published method, the default, or a variant."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hiddencause.cdhc.model.posterior import Model
from hiddencause.learners.moments import Moments

#: From moments in the table's units, and a DAG to start from or None, to a DAG [cause, effect].
BaseLearner = Callable[[Moments, np.ndarray | None], np.ndarray]


@dataclass(frozen=True)
class Variant:
    #: The paper's algorithm 𝒜; None is the order search.
    learner: BaseLearner | None = None
    #: How many candidate sets a round may relearn; a slow learner gets only the best.
    finalists: int = 6
    #: Add to equation 5 the cost of saying which children each node has.
    name_children: bool = True
    #: Relearn from the expected covariance of (X, Z), not from one sampled z.
    expected_relearning: bool = True
    #: Try more candidate sets than Markov boundaries.
    more_candidates: bool = True
    #: Regrow, merge, extend and shift the confounders found earlier.
    revisit: bool = True
    #: Also try groups of nodes that are refitted jointly, with correlated noises.
    groups: bool = True
    #: Weigh each confounder against the best model without it, in the order that it led to.
    fair_rival: bool = True
    #: Let hidden causes depend on each other, and split.
    related: bool = True
    #: Start from oblique factors as well as from a graph.
    factors: bool = True
    #: Estimate how closely a model holds, instead of taking it as exact.
    approximate: bool = True
    #: Let tight groups of nodes name their edges as a block.
    blocks: bool = True
    #: Rescale skewed columns, offer curves, and leave out wild and copied rows.
    checks: bool = True
    #: Model the error of coarse columns, and a little error of measurement.
    errors: bool = True
    #: Nats that a cause must save in a table without edges.
    margin: float = 2.0
    #: Assume one noise variance, in the table's units, for every variable (Theorem 2).
    equal_noise: bool = False
    #: Nats that a model saves against its rival, where that is not a difference of code lengths.
    judge: Callable[[Model, Model], float] | None = None
    #: Posterior 95% intervals [node, regressor, end] of a model's weights.
    intervals: Callable[[Model], np.ndarray] | None = None
