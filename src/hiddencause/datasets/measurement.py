"""What recording does to a simulated variable: it misses rows, adds error or is coarse."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from hiddencause.datasets.recipes import Recipe

#: How many variables decide whether a row is selected.
_CRITERIA = 3


def select_rows(recipe: Recipe, columns: np.ndarray, random: Generator) -> np.ndarray:
    """The rows, in their order, that are highest in the sum of a few standardised variables."""
    criteria = random.choice(len(columns), min(_CRITERIA, len(columns)), replace=False)
    total = (columns[criteria] / columns[criteria].std(axis=1, keepdims=True)).sum(axis=0)
    return np.sort(np.argsort(total)[-recipe.rows :])


def measure(recipe: Recipe, columns: np.ndarray, random: Generator) -> None:
    """Replace the true values [variable, row] by the recorded ones."""
    for column in columns:
        if share := recipe.measurement_error:
            deviation = column.std() * np.sqrt(share / (1 - share))
            column += deviation * random.standard_normal(len(column))
        if recipe.response != "continuous":
            scores = (column - column.mean()) / column.std()
            column[:] = _RESPONSES[recipe.response](scores, random)
    if recipe.exponentiate:
        np.exp(columns, out=columns)


def _levels(scores: np.ndarray, shares_below: np.ndarray | list[float]) -> np.ndarray:
    return np.searchsorted(np.quantile(scores, shares_below), scores)


def _five_point(scores: np.ndarray, random: Generator) -> np.ndarray:
    cuts = np.array([-1.5, -0.5, 0.5, 1.5]) + random.uniform(-0.5, 0.5)
    return 1 + _levels(scores, ndtr(cuts))


def _yes_no(scores: np.ndarray, random: Generator) -> np.ndarray:
    return _levels(scores, [random.uniform(0.3, 0.7)])


def _rare_yes(scores: np.ndarray, random: Generator) -> np.ndarray:
    return _levels(scores, [random.uniform(0.9, 0.97)])


def _many_zeros(scores: np.ndarray, random: Generator) -> np.ndarray:
    return np.maximum(scores - np.quantile(scores, random.uniform(0.3, 0.7)), 0)


def _counts(scores: np.ndarray, random: Generator) -> np.ndarray:
    return random.poisson(random.uniform(2, 10) * np.exp(0.7 * scores))


_RESPONSES: dict[str, Callable[[np.ndarray, Generator], np.ndarray]] = {
    "five-point": _five_point,
    "yes-no": _yes_no,
    "rare-yes": _rare_yes,
    "many-zeros": _many_zeros,
    "counts": _counts,
}
