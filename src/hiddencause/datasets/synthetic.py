"""Simulated tables: X = AᵀX + αBᵀZ + ε, and its less tidy relatives."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from hiddencause.datasets.dataset import Dataset, random_source
from hiddencause.datasets.exogenous import Causes, draw_causes, draw_effect, draw_noise
from hiddencause.datasets.graphs import EXAMPLE_VARIABLES, draw_graph
from hiddencause.datasets.measurement import measure, select_rows
from hiddencause.datasets.random_traits import draw_recipe
from hiddencause.datasets.recipes import Range, Recipe, dataset_name, find_recipe
from hiddencause.errors import InputError
from hiddencause.network import CauseLink, Confounder, Edge, Network


def simulate(generator: str, number: int, **settings: Any) -> Dataset:
    """Data set `number` of a generator; the same arguments always give the same data.

    `settings` are fields of `Recipe`, such as `variables`, `rows`, `confounders` and `children`.
    """
    recipe = find_recipe(generator, **settings)
    name = dataset_name(generator, number, **settings)
    random = random_source(name)
    if recipe.random_traits:
        recipe = draw_recipe(recipe, random)

    arcs, sets = draw_graph(recipe, random)
    weights = _draw_weights(arcs, recipe.weights, random)
    loadings = _draw_weights(sets, recipe.loadings or recipe.weights, random)
    loadings *= random.uniform(*recipe.strength) * recipe.confounder_deviation
    causes = draw_causes(recipe, random)
    hidden = causes.values
    with np.errstate(over="ignore", invalid="ignore"):
        columns, divisors = _draw_columns(recipe, weights, loadings, hidden, random)
        if recipe.selection:
            kept = select_rows(recipe, columns, random)
            columns, hidden = columns[:, kept], hidden[:, kept]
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
        causes,
        recipe,
    )
    table = pd.DataFrame(columns[shuffle].T, columns=names, copy=False)
    grouped = recipe.groups and recipe.confounders
    labels = pd.Series(hidden[0], dtype="category", name="group") if grouped else None
    return Dataset(name, table, truth, labels)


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
            column += loadings[confounder, node] * draw_effect(recipe, hidden[confounder], random)
        for parent in np.flatnonzero(weights[:, node]):
            cause = columns[parent]
            effect = 2 * np.tanh(cause) if recipe.mechanism == "tanh" else cause
            column += weights[parent, node] * effect
        if recipe.standardise:
            divisors[node] = column.std()
            column /= divisors[node]
    return columns, divisors


def _truth(
    names: list[str], weights: np.ndarray, loadings: np.ndarray, causes: Causes, recipe: Recipe
) -> Network:
    """The network; it carries weights only where they are slopes in the table's own units."""
    linear = recipe.linear
    edges = tuple(
        Edge(names[cause], names[effect], weight=float(weights[cause, effect]) if linear else None)
        for cause, effect in np.argwhere(weights)
    )
    by_child = [
        {names[child]: float(row[child]) for child in np.flatnonzero(row)} for row in loadings
    ]
    sloped = linear and recipe.confounding == "linear" and not recipe.groups
    confounders = tuple(Confounder(tuple(each), each if sloped else {}) for each in by_child)
    links = tuple(
        CauseLink(cause, effect, "-->", float(causes.weights[cause, effect]))
        for cause, effect in np.argwhere(causes.weights).tolist()
    )
    related = np.triu(causes.correlations, 1).any()
    return Network(
        tuple(names),
        edges,
        confounders,
        cause_links=links,
        cause_correlations=tuple(map(tuple, causes.correlations.tolist())) if related else (),
    )
