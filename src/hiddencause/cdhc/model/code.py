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
    data, factorials = model.data, log_factorials(len(model.order))
    edges, links = model.weights != 0, int(np.count_nonzero(model.links))
    length, _, causes = _numbers_of_children(edges, data.visible, model.error)
    length += math.log(math.comb(max(math.comb(causes, 2), links), links))
    length += np.count_nonzero(model.equations[data.visible :, : data.visible]) * math.log(
        len(edges)
    )
    length += AMONG_EDGES * _overlapping(edges, data.visible)
    return length + graph_length(edges, data.owner, factorials, model.blocks)


def edge_density(model: Model) -> float:
    """Edges for each node, up to 1."""
    edges = int(np.count_nonzero(model.weights[:, : model.data.visible]))
    return min(edges / len(model.order), 1.0)


def structure_prices(model: Model) -> np.ndarray:
    """What one more edge [effect, regressor] would add to the structure's length."""
    edges, m, first = model.weights != 0, len(model.order), model.data.visible
    prices = np.zeros(model.equations.shape)
    prices[:m] = edge_prices(edges, model.data.owner, log_factorials(m), model.blocks)
    _, hubs, causes = _numbers_of_children(edges, first, model.error)
    shared = np.count_nonzero(edges[:, :first] & ~hubs)
    step = math.log((shared + m) / (shared + 1)) + (shared < m) * AMONG_EDGES * causes / m
    prices[:m, :first] += step * ~hubs
    if not edges[:, -1].any():
        prices[:m, -1], causes = one_more(m, _NEW_CHILDREN), causes + 1
    prices[first:, :first] = math.log(m)
    prices[first:, first:] = one_more(math.comb(causes, 2), int(np.count_nonzero(model.links)))
    return prices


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
