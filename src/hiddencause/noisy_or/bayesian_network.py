"""The robustness study's rival: a Bayesian network with full tables and no hidden variables."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.patterns import count_states
from hiddencause.noisy_or.transforms import forward, reorder

_PSEUDO_COUNT = 0.5


@dataclass(frozen=True, eq=False)
class BayesianNetwork:
    order: np.ndarray
    #: P(X_t = 0 | all earlier variables), laid out like the q_t of a noisy-OR model.
    off_chances: np.ndarray

    @classmethod
    def fit(cls, experiments: Experiments, order: np.ndarray) -> Self:
        """Each table comes from the rows in which its variable was left alone."""
        counts = np.full((2, 1 << len(order)), _PSEUDO_COUNT)
        for randomised, states, rows in count_states(experiments, order):
            for position in np.flatnonzero(~randomised):
                start = 1 << position
                np.add.at(counts, (states >> position & 1, start + states % start), rows)
        return cls(order, counts[0] / counts.sum(axis=0))

    def distribution(self, randomised: Iterable[int] = ()) -> np.ndarray:
        """With no disturbance ever on, the forward pass is the chain rule."""
        undisturbed = np.eye(1, len(self.off_chances))[0]
        table = forward(undisturbed, self.off_chances, np.isin(self.order, list(randomised)))
        return reorder(table, np.argsort(self.order))
