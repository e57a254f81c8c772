"""Experiments that identify a model: for each ordered pair, one randomises i and leaves j alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, count, islice
from math import comb
from typing import Any, Unpack

import numpy as np

from hiddencause.errors import InputError
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.reading import read_experiments, require_variable_count
from hiddencause.tables.options import ReadingOptions
from hiddencause.tables.phrases import listed, quoted


def plan(variables: Sequence[str], at_once: int | None = None) -> list[list[str]]:
    """The names to randomise in each experiment, beginning with none: passive observation."""
    require_variable_count(len(variables))
    if repeated := [name for name, times in Counter(variables).items() if times > 1]:
        raise InputError(f"More than one variable is called {quoted(repeated)}.")
    return _named([[], *sufficient_design(len(variables), at_once)], variables)


def plan_after(
    table: Any, at_once: int | None = None, **reading: Unpack[ReadingOptions]
) -> list[list[str]]:
    """As `plan`, but only what the experiments in `table` still lack."""
    experiments = read_experiments(table, **reading)
    passive: list[list[int]] = [] if experiments.has_passive_rows else [[]]
    design = further_experiments(uncovered_pairs(experiments), at_once)
    return _named(passive + design, experiments.variables)


def _named(design: list[list[int]], names: Sequence[str]) -> list[list[str]]:
    return [[names[variable] for variable in chosen] for chosen in design]


def sufficient_design(variables: int, at_once: int | None = None) -> list[list[int]]:
    """Few sets to randomise, of at most `at_once` variables each, that cover every ordered pair.

    Each variable takes part in its own choice of equally many experiments, so no variable's
    choice contains another's. Without a limit, Sperner's theorem makes this the smallest design.
    """
    at_once = variables if at_once is None else at_once
    if at_once < 1:
        raise InputError("An experiment must be allowed to randomise at least one variable.")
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


def uncovered_pairs(experiments: Experiments) -> np.ndarray:
    return ~experiments.covered() & ~np.eye(len(experiments.variables), dtype=bool)


def require_coverage(experiments: Experiments) -> None:
    """Stop, name the pairs that no experiment covers and suggest what to run."""
    uncovered, names = uncovered_pairs(experiments), experiments.variables
    if not uncovered.any():
        return
    gaps = [
        f"none randomises {names[source]} while leaving "
        f"{listed((names[target] for target in np.flatnonzero(uncovered[source])), 6)} alone"
        for source in np.flatnonzero(uncovered.any(axis=1))
    ]
    if len(gaps) > 6:
        gaps[6:] = [f"and so on, for {uncovered.sum():,} ordered pairs in all"]
    # Ask for nothing harder than what has been done already.
    design = further_experiments(uncovered, max(1, experiments.randomised.sum(axis=1).max()))
    sets = [" + ".join(chosen) for chosen in _named(design, names)]
    advice = (
        f"Add one that randomises only {sets[0]}."
        if len(sets) == 1
        else f"Add {len(sets)} experiments, one that randomises each of: {listed(sets)}."
    )
    wasted = (experiments.randomised & ~experiments.contrasted).any(axis=0) & uncovered.any(axis=1)
    if wasted.any():
        advice += (
            f" An experiment names {listed(names[each] for each in np.flatnonzero(wasted))} but "
            "does not count: a randomised variable must take both values, independently of the "
            "others that are randomised with it."
        )
    raise InputError(
        f"These experiments do not guarantee a unique answer: {'; '.join(gaps)}. {advice}"
    )
