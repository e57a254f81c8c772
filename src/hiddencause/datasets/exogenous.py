"""The random inputs of a simulation, each of variance 1: hidden causes and noise."""

import numpy as np
from numpy.random import Generator

from hiddencause.datasets.recipes import Recipe


def draw_causes(recipe: Recipe, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The values [confounder, row], and the confounders' correlations."""
    causes = _draw(recipe, recipe.confounders, random)
    correlations = np.eye(recipe.confounders)
    if any(recipe.cause_correlation):
        # Through one general cause, as correlations drawn pair by pair could be impossible.
        shares = random.uniform(*recipe.cause_correlation, (recipe.confounders, 1))
        causes = np.sqrt(1 - shares) * causes + np.sqrt(shares) * _draw(recipe, 1, random)
        correlations = np.sqrt(shares * shares.T)
        np.fill_diagonal(correlations, 1)
    return causes, correlations


def draw_noise(recipe: Recipe, random: Generator) -> np.ndarray:
    """The values [variable, row]."""
    noise = _draw(recipe, recipe.variables, random)
    if recipe.misfit:
        # Minor factors, after Tucker, Koopman and Linn (1969). With as many as there are
        # variables, none stands out at any size.
        loadings = random.standard_normal((recipe.variables, recipe.variables))
        loadings *= np.sqrt(recipe.misfit / (loadings**2).sum(axis=0))
        noise *= np.sqrt(1 - recipe.misfit)
        for row, minor in zip(loadings, _draw(recipe, recipe.variables, random), strict=True):
            noise += np.outer(row, minor)
    return noise


def _draw(recipe: Recipe, count: int, random: Generator) -> np.ndarray:
    """Independent variables, whose rows are alike within a subject."""
    values = random.standard_normal((count, recipe.rows))
    if recipe.repeats > 1:
        subject = np.arange(recipe.rows) // recipe.repeats
        lasting = random.standard_normal((count, subject[-1] + 1))[:, subject]
        share = recipe.intraclass_correlation
        values = np.sqrt(1 - share) * values + np.sqrt(share) * lasting
    return values
