"""Rows as indices into a table of all states, with variables numbered by causal position."""

import logging
from typing import NamedTuple

import numpy as np

from hiddencause.noisy_or.experiments import Experiments
from hiddencause.numerics.compiled import kernel
from hiddencause.tables.phrases import counted

logger = logging.getLogger(__name__)

#: A row with k gaps is a sum over 2ᵏ states. Beyond this many in all, the emptiest rows go.
MOST_COMPLETIONS = 1_000_000


class StateCounts(NamedTuple):
    """The rows of one experiment that have no gap."""

    randomised: np.ndarray
    #: The table indices that occur.
    states: np.ndarray
    counts: np.ndarray


class Patterns(NamedTuple):
    """The distinct rows of one experiment, each with the states that could fill its gaps."""

    randomised: np.ndarray
    #: The first `sizes[0]` belong to the first row, and so on.
    states: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray

    def thinned(self, share: float) -> "Patterns":
        """An even sample of the observations, weighted to stand for all."""
        if share >= 1:
            return self
        times = np.diff(np.floor(np.cumsum(self.counts) * share), prepend=0)
        states = self.states[np.repeat(times > 0, self.sizes)]
        return Patterns(self.randomised, states, self.sizes[times > 0], times[times > 0] / share)


def path_codes(patterns: list[Patterns]) -> tuple[np.ndarray, np.ndarray]:
    """For each state, the mask of what was set, and a code that sorts like beginnings together.

    The code has two bits a position, the first on top.
    """
    size = len(patterns[0].randomised)
    bits = 1 << np.arange(size)
    states = np.concatenate([each.states for each in patterns])
    is_set = np.concatenate([np.full(len(e.states), e.randomised @ bits) for e in patterns])
    codes = np.zeros_like(states)
    for position in range(size):
        codes = codes << 2 | (is_set >> position & 1) << 1 | states >> position & 1
    return is_set, codes


def count_states(experiments: Experiments, order: np.ndarray) -> list[StateCounts]:
    return [
        StateCounts(randomised, states[gaps == 0], counts[gaps == 0])
        for randomised, states, gaps, counts in _distinct_rows(experiments, order)
    ]


def count_patterns(
    experiments: Experiments, order: np.ndarray, most_completions: int
) -> list[Patterns]:
    distinct = _distinct_rows(experiments, order)
    rows_by_gaps = np.bincount(np.bitwise_count(np.concatenate([each[2] for each in distinct])))
    added = np.cumsum(rows_by_gaps * ((1 << np.arange(len(rows_by_gaps))) - 1))
    most_gaps = int((added <= most_completions).sum()) - 1
    patterns, left_out = [], 0.0
    for randomised, states, gaps, counts in distinct:
        sizes = 1 << np.bitwise_count(gaps).astype(np.intp)
        kept = sizes <= 1 << most_gaps
        left_out += counts[~kept].sum()
        completed = _completions(states[kept], gaps[kept], sizes[kept].sum())
        patterns.append(Patterns(randomised, completed, sizes[kept], counts[kept]))
    if left_out:
        logger.warning(
            "Left %s with more than %s out of the likelihood: too many ways to fill them.",
            counted(round(left_out), "row"),
            counted(most_gaps, "empty cell"),
        )
    return patterns


def _distinct_rows(
    experiments: Experiments, order: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """Flags, states, masks of gaps and counts. Experiments that set the same variables merge."""
    size, place_values = len(order), 1 << np.argsort(order)
    merged: dict[tuple[bool, ...], list[tuple[np.ndarray, np.ndarray]]] = {}
    for randomised, values, weights, known in experiments:
        codes = np.einsum("v,vr->r", place_values, values)
        if not known.all():
            codes |= np.einsum("v,vr->r", place_values, ~known) << size
        rows = codes[weights != 0], weights[weights != 0]
        merged.setdefault(tuple(randomised[order]), []).append(rows)
    distinct = []
    for flags, parts in merged.items():
        codes, weights = map(np.concatenate, zip(*parts, strict=True))
        codes, which = np.unique(codes, return_inverse=True)
        gaps, states = np.divmod(codes, 1 << size)
        distinct.append((np.array(flags), states, gaps, np.bincount(which, weights)))
    return distinct


@kernel
def _completions(states: np.ndarray, gaps: np.ndarray, total: int) -> np.ndarray:
    completed, filled = np.empty(total, dtype=np.intp), 0
    for row in range(len(states)):
        subset = 0
        while True:
            completed[filled] = states[row] | subset
            filled += 1
            subset = (subset - gaps[row]) & gaps[row]
            if subset == 0:
                break
    return completed
