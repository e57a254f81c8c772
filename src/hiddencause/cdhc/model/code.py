"""The nats that it takes to describe a model's structure, and the price of one more edge.

`blocks` names each node's children, given their number. The numbers are stated here, all ways of
sharing the edges among the nodes being equally likely. That makes the first few edges of a table
dear, as they should be where causes explain all the rest. A cause pays a margin instead, whatever
its number of children, and so may a hub: or else a cause that merely copies a hub would be shorter.
"""

import math

import numpy as np

from hiddencause.cdhc.model.blocks import (
    count_children,
    edge_prices,
    graph_length,
    log_factorials,
    one_more,
)
from hiddencause.cdhc.model.posterior import Model
from hiddencause.numerics.compiled import kernel

#: Among edges, some sets look by chance like the children of a cause. Its margin therefore rises
#: with their number, by this many nats at one edge a node or more.
AMONG_EDGES = 4.5
#: The less a column shows of its true value, the more that value is itself a hidden cause. Naming
#: it as a hub costs twice as much at this share of error.
_UNSEEN = 0.1
#: The number of children at which a new cause is priced.
_NEW_CHILDREN = 4


def structure_length(model: Model) -> float:
    """Without the part of each cause's margin that does not depend on the edges."""
    return _length(model, model.equations != 0, log_factorials(len(model.order)))


def structure_prices(model: Model) -> np.ndarray:
    """What one more edge [effect, regressor] would add to the structure's length."""
    return _prices(model, model.equations != 0, log_factorials(len(model.order)))


def edge_density(model: Model) -> float:
    """Edges for each node, up to 1."""
    edges = int(np.count_nonzero(model.weights[:, : model.data.visible]))
    return min(edges / len(model.order), 1.0)


@kernel
def _length(model: Model, arcs: np.ndarray, factorials: np.ndarray) -> float:
    """`arcs` is a mask of the weights in all equations."""
    first = model.data.visible
    edges, links = arcs[: len(model.order)], count_children(arcs[first:])
    length, _, causes = _numbers_of_children(edges, first, model.error)
    among = links[first:].sum()
    pairs = max(causes * (causes - 1) // 2, among)
    length += math.lgamma(pairs + 1) - math.lgamma(among + 1) - math.lgamma(pairs - among + 1)
    length += links[:first].sum() * math.log(len(edges))
    length += AMONG_EDGES * _overlapping(edges, first)
    return length + graph_length(edges, model.data.owner, factorials, model.blocks)


@kernel
def _prices(model: Model, arcs: np.ndarray, factorials: np.ndarray) -> np.ndarray:
    m, first = len(model.order), model.data.visible
    edges, prices = arcs[:m], np.zeros(arcs.shape)
    naming = edge_prices(edges, model.data.owner, factorials, model.blocks)
    children = count_children(edges)
    _, hubs, causes = _numbers_of_children(edges, first, model.error)
    shared = 0
    for column in range(first):
        shared += 0 if hubs[column] else children[column]
    step = math.log((shared + m) / (shared + 1)) + (shared < m) * AMONG_EDGES * causes / m
    for node in range(m):
        for column in range(len(arcs)):
            prices[node, column] = naming[node, column]
        for column in range(first):
            prices[node, column] += 0.0 if hubs[column] else step
    if not children[-1]:
        prices[:m, -1], causes = one_more(m, _NEW_CHILDREN), causes + 1
    prices[first:, :first] = math.log(m)
    links = count_children(arcs[first:])[first:].sum()
    prices[first:, first:] = one_more(causes * (causes - 1) // 2, links)
    return prices


@kernel
def count_terms(equations: np.ndarray, nodes: int, first: int) -> tuple[int, int]:
    """How many weights there are, and how many causes have children."""
    weights = causes = 0
    for weight in equations.ravel():
        weights += weight != 0
    for hidden in range(first, len(equations)):
        for node in range(nodes):
            if equations[node, hidden] != 0:
                causes += 1
                break
    return weights, causes


@kernel
def _overlapping(edges: np.ndarray, visible: int) -> int:
    """How many causes share most of their children. Those too can arise by chance."""
    count = 0
    for hidden in range(visible, edges.shape[1]):
        balance = 0
        for row in edges:
            if row[hidden]:
                balance += 1 if row[visible:].sum() > 1 else -1
        count += balance > 0
    return count


@kernel
def _numbers_of_children(
    edges: np.ndarray, visible: int, error: np.ndarray
) -> tuple[float, np.ndarray, int]:
    """Their nats, a mask of the visible regressors that are named as hubs, and how many causes."""
    m, children = len(edges), count_children(edges)
    shared, causes, named = children[:visible].sum(), np.count_nonzero(children[visible:]), 0.0
    hubs, best, least = np.zeros(visible, np.bool_), np.zeros(visible, np.bool_), np.inf
    while True:
        length = named + math.lgamma(shared + m) - math.lgamma(shared + 1) - math.lgamma(m)
        length += AMONG_EDGES * causes * min(shared / m, 1.0)
        if length < least:
            best, least = hubs.copy(), length
        hub = -1
        for node in range(m):
            if not hubs[node] and children[node] > (2 if hub < 0 else children[hub]):
                hub = node
        if hub < 0:
            return least, best, int(causes)
        named += math.log(m) * (1 + error[hub] / _UNSEEN)
        hubs[hub], shared = True, shared - children[hub]
