"""Few sets to randomise, such that for each ordered pair one set holds i and not j."""

from itertools import combinations, count, islice
from math import comb

import numpy as np


def sufficient_design(variables: int, at_once: int | None = None) -> list[list[int]]:
    """Few sets to randomise, of at most `at_once` variables each, that cover every ordered pair.

    Each variable takes part in its own choice of equally many experiments, so no variable's
    choice contains another's. Without a limit, Sperner's theorem makes this the smallest design.
    """
    at_once = variables if at_once is None else at_once
    experiments, each = next(
        (experiments, each)
        for experiments in count(1)
        for each in range(1, min(experiments, experiments * at_once // variables) + 1)
        if comb(experiments, each) >= variables
    )
    choices = set(map(frozenset, islice(combinations(range(experiments), each), variables)))
    loads = np.bincount([number for choice in choices for number in choice], minlength=experiments)
    # More choices hold the fullest experiment than the emptiest, so one can always move across.
    while loads.max() - loads.min() > 1:
        full, empty = int(loads.argmax()), int(loads.argmin())
        moved = next(
            choice
            for choice in choices
            if full in choice and empty not in choice and choice ^ {full, empty} not in choices
        )
        choices ^= {moved, moved ^ {full, empty}}
        loads[[full, empty]] += [-1, 1]
    ranked = sorted(choices, key=sorted)
    return [[v for v in range(variables) if number in ranked[v]] for number in range(experiments)]


def further_experiments(uncovered: np.ndarray, at_once: int | None = None) -> list[list[int]]:
    """A small design that covers each flagged `[i, j]`."""
    sources = np.flatnonzero(uncovered.any(axis=1))
    if not sources.size:
        return []
    afresh = [sources[chosen].tolist() for chosen in sufficient_design(len(sources), at_once)]
    needs_all = uncovered[np.ix_(sources, sources)].sum() == len(sources) * (len(sources) - 1)
    if needs_all or at_once == 1:
        return afresh
    return min(_greedy_cover(uncovered, at_once or len(sources)), afresh, key=len)


def _greedy_cover(uncovered: np.ndarray, at_once: int) -> list[list[int]]:
    left, design = uncovered.astype(int), []
    while left.any():
        chosen: list[int] = []
        gains = left.sum(axis=1)
        while len(chosen) < at_once and gains.max() > 0:
            best = int(gains.argmax())
            chosen.append(best)
            # Two variables that are randomised together cover neither of their pairs.
            gains -= left[best] + left[:, best]
            gains[best] = 0
        left[np.ix_(np.array(chosen), np.setdiff1d(np.arange(len(left)), chosen))] = 0
        design.append(sorted(chosen))
    return design
