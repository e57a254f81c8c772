"""The random inputs of a simulation, each of variance 1: hidden causes and noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hiddencause.datasets.recipes import Recipe

_SHAPES: dict[str, Callable[[Generator, tuple[int, int]], np.ndarray]] = {
    "normal": lambda random, size: random.standard_normal(size),
    "uniform": lambda random, size: random.uniform(-(3**0.5), 3**0.5, size),
    "laplace": lambda random, size: random.laplace(0, 0.5**0.5, size),
    "exponential": lambda random, size: random.standard_exponential(size) - 1,
}
_CURVES = (lambda z: np.tanh(2 * z), lambda z: np.maximum(z, 0), lambda z: np.minimum(z, 0), np.abs)
#: Sizes of the weights between two causes, before each cause is scaled to variance 1.
_CAUSE_WEIGHTS = (0.4, 0.9)


@dataclass(frozen=True)
class Causes:
    #: Indexed [confounder, row]. For a grouping, the number of the row's group.
    values: np.ndarray
    correlations: np.ndarray
    #: Indexed [cause, effect].
    weights: np.ndarray


def draw_causes(recipe: Recipe, random: Generator) -> Causes:
    count = recipe.confounders
    correlations, weights = np.eye(count), np.zeros((count, count))
    if recipe.groups:
        labels = random.integers(recipe.groups, size=(count, recipe.subjects))
        return Causes(_by_row(recipe, labels), correlations, weights)
    values = _draw(recipe, recipe.cause_shape, count, random)
    if any(recipe.cause_correlation):
        # Through one general cause, as correlations drawn pair by pair could be impossible.
        shares = random.uniform(*recipe.cause_correlation, (count, 1))
        general = _draw(recipe, recipe.cause_shape, 1, random)
        values = np.sqrt(1 - shares) * values + np.sqrt(shares) * general
        correlations = np.sqrt(shares * shares.T)
        np.fill_diagonal(correlations, 1)
    causes = Causes(values, correlations, weights)
    if recipe.cause_edge_probability:
        _link(causes, recipe.cause_edge_probability, random)
    return causes


def draw_effect(recipe: Recipe, cause: np.ndarray, random: Generator) -> np.ndarray:
    """What a cause adds to one of its children, for a loading of 1."""
    if recipe.groups:
        means = random.standard_normal(recipe.groups)
        # Two groups then differ by 1, as a root mean square.
        return ((means - means.mean()) / (np.sqrt(2) * means.std(ddof=1)))[cause]
    if recipe.confounding == "curved":
        # Each child has its own curve: a shared one would only change the cause's distribution.
        curved = _CURVES[random.integers(len(_CURVES))](cause)
        return (curved - curved.mean()) / (curved.std() or 1)
    return cause


def draw_noise(recipe: Recipe, random: Generator) -> np.ndarray:
    """The values [variable, row]."""
    noise = _draw(recipe, recipe.noise_shape, recipe.variables, random)
    if recipe.misfit:
        # Minor factors, after Tucker, Koopman and Linn (1969). With as many as there are
        # variables, none stands out at any size.
        loadings = random.standard_normal((recipe.variables, recipe.variables))
        loadings *= np.sqrt(recipe.misfit / (loadings**2).sum(axis=0))
        noise *= np.sqrt(1 - recipe.misfit)
        minors = _draw(recipe, "normal", recipe.variables, random)
        for row, minor in zip(loadings, minors, strict=True):
            noise += np.outer(row, minor)
    return noise


def _link(causes: Causes, probability: float, random: Generator) -> None:
    """Let each of some independent causes act on later ones."""
    values, correlations, weights = causes.values, causes.correlations, causes.weights
    for effect in range(1, len(values)):
        sizes = random.choice([-1, 1], effect) * random.uniform(*_CAUSE_WEIGHTS, effect)
        sizes *= random.random(effect) < probability
        covariances = (correlations[:effect, :effect] * sizes).sum(axis=1)
        deviation = np.sqrt(1 + (sizes * covariances).sum())
        values[effect] += (sizes[:, None] * values[:effect]).sum(axis=0)
        values[effect] /= deviation
        weights[:effect, effect] = sizes / deviation
        correlations[effect, :effect] = correlations[:effect, effect] = covariances / deviation


def _draw(recipe: Recipe, shape: str, count: int, random: Generator) -> np.ndarray:
    """Independent variables, whose rows are alike within a subject."""
    values = _SHAPES[shape](random, (count, recipe.drawn_rows))
    if recipe.repeats > 1:
        lasting = _by_row(recipe, _SHAPES[shape](random, (count, recipe.subjects)))
        share = recipe.intraclass_correlation
        values = np.sqrt(1 - share) * values + np.sqrt(share) * lasting
    return values


def _by_row(recipe: Recipe, by_subject: np.ndarray) -> np.ndarray:
    return by_subject[:, np.arange(recipe.drawn_rows) // recipe.repeats]
