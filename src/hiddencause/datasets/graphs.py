"""Random graphs. Nodes are numbered in causal order, so every DAG here is upper triangular."""

import numpy as np
from numpy.random import Generator

from hiddencause.datasets.recipes import Recipe

#: Pareto shape of a regulator's reach. Below 2 the variance is infinite, which makes hubs.
_TAIL = 1.5

#: The seven-node example in causal order, without the hidden X0: X4 → X1, X5 → X2, X6 → X3.
EXAMPLE_VARIABLES = ("X4", "X5", "X6", "X1", "X2", "X3")


def draw_graph(recipe: Recipe, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Boolean matrices of the observed edges [cause, effect] and the sets [confounder, child]."""
    if recipe.graph == "example":
        return np.eye(6, k=3, dtype=bool), np.tile(np.arange(6) >= 3, (recipe.confounders, 1))
    arcs = _GRAPHS[recipe.graph](recipe, random)
    sets = _confounded_sets(recipe, random)
    if recipe.siblings:
        _link_siblings(arcs, np.vstack([sets, arcs]), recipe.siblings, random)
    for members in sets:
        if recipe.incoming == "outside":
            arcs[np.ix_(members, members)] = False
        elif recipe.incoming == "identifiable":
            _enforce_assumption_two(arcs, members, random)
    return arcs, sets


def _independent_edges(size: int, probability: float | np.ndarray, random: Generator) -> np.ndarray:
    return np.triu(random.random((size, size)) < probability, k=1)


def _random_graph(recipe: Recipe, random: Generator) -> np.ndarray:
    """Erdős–Rényi."""
    probability = recipe.edge_probability
    if probability is None:
        probability = recipe.degree / (recipe.variables - 1)
    return _independent_edges(recipe.variables, probability, random)


def _blocks(recipe: Recipe, random: Generator) -> np.ndarray:
    block = random.permutation(recipe.variables) // recipe.block_size
    between = recipe.edge_probability or 0.0
    probability = np.where(block[:, None] == block, recipe.block_probability, between)
    return _independent_edges(recipe.variables, probability, random)


def _attachment(recipe: Recipe, random: Generator) -> np.ndarray:
    """Each new node takes 1 or 2 older parents, in proportion to their degrees."""
    arcs = np.zeros((recipe.variables, recipe.variables), dtype=bool)
    arcs[0, 1] = True
    degrees = arcs.sum(axis=0) + arcs.sum(axis=1)
    for node in range(2, recipe.variables):
        count = random.integers(1, 3)
        parents = random.choice(recipe.variables, count, replace=False, p=degrees / degrees.sum())
        arcs[parents, node] = True
        degrees[parents] += 1
        degrees[node] = count
    return arcs


def _regulators(recipe: Recipe, random: Generator) -> np.ndarray:
    """Out-degrees have a heavy tail while in-degrees stay small, as in gene regulation."""
    size = recipe.variables
    reach = random.pareto(_TAIL, size)
    later_nodes = np.arange(size)[::-1]
    probability = reach * (recipe.degree * size / 2) / (reach @ later_nodes)
    return _independent_edges(size, probability[:, None], random)


_GRAPHS = {
    "random": _random_graph,
    "attachment": _attachment,
    "blocks": _blocks,
    "regulators": _regulators,
}


def _confounded_sets(recipe: Recipe, random: Generator) -> np.ndarray:
    sets = np.zeros((recipe.confounders, recipe.variables), dtype=bool)
    for index, members in enumerate(sets):
        size = recipe.children
        if recipe.graph == "regulators":
            largest = max(size, recipe.variables // (2 * recipe.confounders))
            size = min(int(size * (1 + random.pareto(_TAIL))), largest)
        taken = sets.any(axis=0)
        shared = recipe.shared_children if index else 0
        members[random.choice(np.flatnonzero(taken), shared, replace=False)] = True
        members[random.choice(np.flatnonzero(~taken), size - shared, replace=False)] = True
    return sets


def _link_siblings(
    arcs: np.ndarray, families: np.ndarray, probability: float, random: Generator
) -> None:
    for family in families:
        children = np.flatnonzero(family)
        for position in range(1, len(children)):
            if random.random() < probability:
                arcs[random.choice(children[:position]), children[position]] = True


def _enforce_assumption_two(arcs: np.ndarray, members: np.ndarray, random: Generator) -> None:
    """Keep at most |S| − 4 of the observed edges that end in the confounded set S."""
    entering = random.permutation(np.argwhere(arcs & members))
    causes, effects = entering[max(0, members.sum() - 4) :].T
    arcs[causes, effects] = False
