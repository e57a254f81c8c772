"""The E-step: a forward pass and its adjoint give the likelihood and all its derivatives.

Up to its first randomised position, an experiment's passes are those of passive observation.
That trunk is computed once and the experiments branch from it, which halves the work. Where
the rows fill little of the table, `RowTree` gives the same numbers sooner.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import uint64

from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.patterns import (
    MOST_COMPLETIONS,
    StateCounts,
    count_patterns,
    count_states,
)
from hiddencause.noisy_or.row_tree import RowTree
from hiddencause.noisy_or.transforms import forward_step, silence_table
from hiddencause.numerics.compiled import kernel, reordered_kernel

#: Up to this size, passes over the whole table are too quick to be worth replacing.
_SMALL = 12


class Expectation(NamedTuple):
    log_likelihood: float
    #: g, the derivative of the log-likelihood by each entry of P(E).
    gradient: np.ndarray
    #: ΣH for each `[value, source, target]`; times the strength, it is the expected firings.
    hits: np.ndarray
    #: ΣT, the expected rows in which that link is active and its target undisturbed.
    trials: np.ndarray


class Likelihood:
    """The data in a causal order, and the working memory that every E-step reuses."""

    def __init__(
        self, experiments: Experiments, order: np.ndarray, most_completions: int = MOST_COMPLETIONS
    ) -> None:
        self.order, self._experiments = order, experiments
        #: By position.
        self.constraints = experiments.constraints.among(order)
        #: The positions of the sources and targets of all links that the order and knowledge allow.
        self.pairs = np.nonzero(np.triu(self.constraints.allowed))
        self.patterns = count_patterns(experiments, order, most_completions)
        self.rows = float(sum(each.counts.sum() for each in self.patterns))
        self._data = (
            np.array([each.randomised for each in self.patterns]),
            np.cumsum([0] + [len(each.counts) for each in self.patterns]),
            np.cumsum(np.concatenate([[0], *(each.sizes for each in self.patterns)])),
            np.concatenate([each.states for each in self.patterns]),
            np.concatenate([each.counts for each in self.patterns]),
        )
        self._trunk, self._branch = np.empty((2, len(order) + 1, 1 << len(order)))
        self._tree = RowTree(self.patterns) if len(order) > _SMALL else None
        passes = sum(np.maximum.accumulate(each.randomised).sum() for each in self.patterns)
        if self._tree and self._tree.cost > (len(order) + passes) << len(order):
            self._tree = None

    @cached_property
    def experiments(self) -> list[StateCounts]:
        """The rows without gaps."""
        return count_states(self._experiments, self.order)

    def admitted(self, terms: np.ndarray) -> np.ndarray:
        """The terms of log P(E) that do not tie an exogenous variable to one that is not."""
        exogenous = (1 << np.flatnonzero(self.constraints.exogenous)).sum()
        return terms[(terms & exogenous == 0) | (terms & ~exogenous == 0)]

    def expect(self, strengths: np.ndarray, disturbances: np.ndarray) -> Expectation:
        """`strengths[value, source, target]` and P(E) are both numbered by position."""
        silence = silence_table(strengths)
        if self._tree:
            value, gradient, hits, trials = self._tree.expect(silence, disturbances)
        else:
            self._trunk[0] = disturbances
            value, gradient, hits, trials = _expect(*self._data, silence, self._trunk, self._branch)
        return Expectation(value, gradient, _sum_where_active(hits), _sum_where_active(trials))


@kernel
def _expect(
    randomised: np.ndarray,
    starts: np.ndarray,
    completions: np.ndarray,
    states: np.ndarray,
    counts: np.ndarray,
    silence: np.ndarray,
    trunk: np.ndarray,
    branch: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    size, entries = randomised.shape[1], len(silence)
    gradient, own_gradient = np.zeros(entries), np.zeros(entries)
    hits, trials = np.zeros(entries), np.zeros(entries)
    forks = np.full(len(randomised), size)
    for position in range(size):
        forward_step(trunk[position], trunk[position + 1], silence, position, False)
        for experiment in range(len(forks)):
            if randomised[experiment, position] and position < forks[experiment]:
                forks[experiment] = position

    log_likelihood = 0.0
    for fork in range(size, -1, -1):
        if fork < size:
            _adjoint_step(gradient, trunk[fork], silence, fork, False, hits, trials)
        for experiment in range(len(forks)):
            if forks[experiment] != fork:
                continue
            flags, table = randomised[experiment], trunk[fork]
            for position in range(fork, size):
                forward_step(table, branch[position + 1], silence, position, flags[position])
                table = branch[position + 1]
            for row in range(starts[experiment], starts[experiment + 1]):
                probability = 1e-200
                for completion in range(completions[row], completions[row + 1]):
                    probability += table[states[completion]]
                log_likelihood += counts[row] * np.log(probability)
                for completion in range(completions[row], completions[row + 1]):
                    own_gradient[states[completion]] += counts[row] / probability
            # At the fork itself the step is randomised, and so reads no table.
            for position in range(size - 1, fork - 1, -1):
                _adjoint_step(
                    own_gradient, branch[position], silence, position, flags[position], hits, trials
                )
            for state in range(entries):
                gradient[state] += own_gradient[state]
                own_gradient[state] = 0
    return log_likelihood, gradient, hits, trials


@kernel
def _adjoint_step(
    gradient: np.ndarray,
    before: np.ndarray,
    silence: np.ndarray,
    position: int,
    randomised: bool,
    hits: np.ndarray,
    trials: np.ndarray,
) -> None:
    """Carry the gradient back through `forward_step`; H_t and T_t are laid out like q_t."""
    half = uint64(1 << position)
    for block in range(len(gradient) >> (position + 1)):
        low = uint64(block << (position + 1))
        high = low + half
        if randomised:
            for state in range(half):
                mean = 0.5 * (gradient[low + state] + gradient[high + state])
                gradient[low + state] = mean
                gradient[high + state] = mean
        else:
            for state in range(half):
                q, if_on = silence[half + state], gradient[high + state]
                if_undisturbed = q * gradient[low + state] + (1 - q) * if_on
                gradient[low + state] = if_undisturbed
                hits[half + state] += before[low + state] * if_on
                trials[half + state] += before[low + state] * if_undisturbed


@reordered_kernel
def _sum_where_active(table: np.ndarray) -> np.ndarray:
    """Sum each position's part of `table` by the value of each source, folding it in place."""
    size = int(np.log2(len(table)) + 0.5)
    sums = np.zeros((2, size, size))
    for target in range(size):
        start = uint64(1 << target)
        for source in range(target - 1, -1, -1):
            half = uint64(1 << source)
            if_off = if_on = 0.0
            for state in range(half):
                if_off += table[start + state]
                if_on += table[start + half + state]
                table[start + state] += table[start + half + state]
            sums[0, source, target], sums[1, source, target] = if_off, if_on
    return sums
