"""Simulated tables: X = AᵀX + αBᵀZ + ε, and its curved and skewed relatives."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from hiddencause.datasets.dataset import Dataset, random_source
from hiddencause.datasets.exogenous import draw_causes, draw_noise
from hiddencause.datasets.graphs import EXAMPLE_VARIABLES, draw_graph
from hiddencause.datasets.measurement import measure
from hiddencause.datasets.recipes import Range, Recipe, dataset_name, find_recipe
from hiddencause.errors import InputError
from hiddencause.network import Confounder, Edge, Network


def simulate(generator: str, number: int, **settings: Any) -> Dataset:
    """Data set `number` of a generator; the same arguments always give the same data.

    `settings` are fields of `Recipe`, such as `variables`, `rows`, `confounders` and `children`.
    """
    recipe = find_recipe(generator, **settings)
    name = dataset_name(generator, number, **settings)
    random = random_source(name)

    arcs, sets = draw_graph(recipe, random)
    weights = _draw_weights(arcs, recipe.weights, random)
    loadings = _draw_weights(sets, recipe.loadings or recipe.weights, random)
    loadings *= random.uniform(*recipe.strength) * recipe.confounder_deviation
    hidden, correlations = draw_causes(recipe, random)
    with np.errstate(over="ignore", invalid="ignore"):
        columns, divisors = _draw_columns(recipe, weights, loadings, hidden, random)
        measure(recipe, columns, random)
    if not np.isfinite(columns).all():
        raise InputError(f"The values of {name} overflow; use smaller weights or standardise.")

    # Neither a column's place nor its name may betray the causal order.
    shuffle = random.permutation(recipe.variables)
    if recipe.graph == "example":
        names = [EXAMPLE_VARIABLES[node] for node in shuffle]
    else:
        names = [f"X{place + 1}" for place in range(recipe.variables)]
    truth = _truth(
        names,
        (weights / divisors)[np.ix_(shuffle, shuffle)],
        (loadings / divisors)[:, shuffle],
        linear=recipe.linear,
    )
    return Dataset(name, pd.DataFrame(columns[shuffle].T, columns=names, copy=False), truth)


def _draw_weights(edges: np.ndarray, distribution: Range | float, random: Generator) -> np.ndarray:
    weights, count = np.zeros(edges.shape), int(edges.sum())
    if isinstance(distribution, tuple):
        weights[edges] = random.choice([-1, 1], count) * random.uniform(*distribution, count)
    else:
        weights[edges] = random.normal(0, np.sqrt(distribution), count)
    return weights


def _draw_columns(
    recipe: Recipe, weights: np.ndarray, loadings: np.ndarray, hidden: np.ndarray, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The values [variable, row], and what each variable was divided by."""
    columns = draw_noise(recipe, random)
    columns *= random.uniform(*recipe.noise, (recipe.variables, 1))
    divisors = np.ones(recipe.variables)
    for node, column in enumerate(columns):
        # Plain sums, because the last digits of a BLAS product vary from machine to machine.
        for confounder in np.flatnonzero(loadings[:, node]):
            column += loadings[confounder, node] * hidden[confounder]
        for parent in np.flatnonzero(weights[:, node]):
            cause = columns[parent]
            effect = 2 * np.tanh(cause) if recipe.mechanism == "tanh" else cause
            column += weights[parent, node] * effect
        if recipe.standardise:
            divisors[node] = column.std()
            column /= divisors[node]
    return columns, divisors


def _truth(names: list[str], weights: np.ndarray, loadings: np.ndarray, linear: bool) -> Network:
    """The network; it carries weights only where they are slopes in the table's own units."""
    edges = tuple(
        Edge(names[cause], names[effect], weight=float(weights[cause, effect]) if linear else None)
        for cause, effect in np.argwhere(weights)
    )
    by_child = [
        {names[child]: float(row[child]) for child in np.flatnonzero(row)} for row in loadings
    ]
    confounders = tuple(Confounder(tuple(each), each if linear else {}) for each in by_child)
    return Network(tuple(names), edges, confounders)
