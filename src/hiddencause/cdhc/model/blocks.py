"""The nats that it takes to say which edges a graph has, with a fair price for tight groups.

Each node, hidden or not, names its k children at log C(m, k). A cause thus names a set once, while
a group of variables that act on each other would name the same set again for every member. So a
graph may also name *blocks*, each among the nodes that no earlier block has, and the members of a
block name their children inside it at log C(size, k). A cause may use the block that holds most of
its children.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from hiddencause.numerics.compiled import inner_kernel, kernel

#: A growing block is given up once it is this many nats behind its best.
_SETBACK = 15.0
#: Nats for saying that the children of a cause are a tight group as well.
_CROWDED_CAUSE = 3.0
_TIE = 1e-6


@cache
def log_factorials(m: int) -> np.ndarray:
    return np.r_[0, np.log(np.arange(1, m + 1)).cumsum()]


class _Block(NamedTuple):
    #: A mask of the nodes.
    members: np.ndarray
    #: For each regressor, its children inside the block, and in all.
    inside: np.ndarray
    children: np.ndarray
    #: For each node, its edges to and from the block.
    ties: np.ndarray


class _Graph(NamedTuple):
    #: True at [node, regressor] for each edge.
    edges: np.ndarray
    #: The node of each regressor; -1 for a cause.
    owner: np.ndarray
    factorials: np.ndarray


@kernel
def graph_length(
    edges: np.ndarray, owner: np.ndarray, factorials: np.ndarray, blocks: np.ndarray
) -> float:
    """Nats that name all `edges` [node, regressor], with those of `blocks` that shorten this."""
    graph = _Graph(edges, owner, factorials)
    block, length, room = _empty_block(graph), 0.0, len(edges)
    for count in block.children:
        length += _log_choose(graph, len(edges), count)
    for label in range(blocks.max() + 1):
        _fill(graph, block, blocks == label)
        saving = _saving(graph, block, room)
        if saving > -_TIE:
            length, room = length - saving, room - block.members.sum()
    return length


def best_blocks(
    weights: np.ndarray, owner: np.ndarray, first: int, blocks: np.ndarray
) -> np.ndarray:
    """The best found from `blocks`, from none, and from the children of each cause."""
    m, loadings = len(weights), np.abs(weights[:, first:])
    graph, caused = (weights != 0, owner, log_factorials(m)), loadings.any(axis=1)
    starts = [blocks, np.full(m, -1), np.where(caused, loadings.round(6).argmax(axis=1), -1)]
    distinct = {start.tobytes(): start for start in starts}.values()
    found = [find_blocks(*graph, start) for start in distinct]
    return min(found, key=lambda each: round(graph_length(*graph, each), 6))


@kernel
def find_blocks(
    edges: np.ndarray, owner: np.ndarray, factorials: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Labels of blocks that shorten the code: those of `start`, improved, and further ones."""
    graph, m = _Graph(edges, owner, factorials), len(edges)
    block, blocks, count = _empty_block(graph), np.full(m, -1), 0
    tried = _on_no_short_cycle(graph)
    for attempt in range(-start.max() - 1, m):
        free = blocks < 0
        if attempt < 0:
            _fill(graph, block, free & (start == -attempt - 1))
        elif free[attempt] and 2 * block.children[attempt] >= m:
            # A star is the one tree that pays for a name, if it holds most of the nodes.
            _fill(graph, block, free & (edges[:, attempt] | (np.arange(m) == attempt)))
        elif free[attempt] and not tried[attempt]:
            _fill(graph, block, np.arange(m) == attempt)
            if not _grow(graph, block, free, tried):
                continue
        else:
            continue
        if _improve(graph, block, free) > -_TIE and block.members.sum() > 2:
            for node in range(m):
                blocks[node] = count if block.members[node] else blocks[node]
            count += 1
    return blocks


@kernel
def _on_no_short_cycle(graph: _Graph) -> np.ndarray:
    """A mask of the nodes on no cycle of three or four edges, which start no block."""
    m = len(graph.edges)
    ties, degrees = np.zeros((m, m), np.bool_), np.zeros(m, np.int64)
    neighbours = np.empty((m, m), np.int32)
    for node in range(m):
        for column, owner in enumerate(graph.owner):
            if graph.edges[node, column] and owner >= 0 and not ties[node, owner]:
                for one, other in ((node, owner), (owner, node)):
                    ties[one, other], neighbours[one, degrees[one]] = True, other
                    degrees[one] += 1
    loose, reached_from = np.ones(m, np.bool_), np.full(m, -1)
    for node in range(m):
        for near in neighbours[node, : degrees[node]]:
            for far in neighbours[near, : degrees[near] * loose[node]]:
                loose[node] &= far == node or not (ties[node, far] or reached_from[far] == node)
                reached_from[far] = node
    return loose


@kernel
def edge_prices(
    edges: np.ndarray, owner: np.ndarray, factorials: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """What naming one more child would cost, at each [node, regressor].

    Naming costs are concave in the number of children, so savings at these prices are real.
    """
    graph = _Graph(edges, owner, factorials)
    block, prices = _empty_block(graph), np.empty(edges.shape)
    for column, count in enumerate(block.children):
        prices[:, column] = one_more(len(edges), count)
    for label in range(blocks.max() + 1):
        _fill(graph, block, blocks == label)
        size, (by_nodes, _) = block.members.sum(), _savings(graph, block)
        for column in range(len(owner)):
            if _uses(graph, block, column) and (owner[column] < 0 or by_nodes > 0):
                inside, outside = (
                    block.inside[column],
                    block.children[column] - block.inside[column],
                )
                others = size - (owner[column] >= 0)
                within = one_more(others, inside)
                for node in range(len(edges)):
                    if block.members[node]:
                        prices[node, column] = min(prices[node, column], within)
                    # A cause's block can grow by a node that no other block has.
                    elif owner[column] >= 0 or blocks[node] >= 0:
                        prices[node, column] = one_more(len(edges), outside)
    return prices


@kernel
def count_children(edges: np.ndarray) -> np.ndarray:
    children = np.zeros(edges.shape[1], np.int64)
    for node in range(len(edges)):
        for column in range(len(children)):
            children[column] += edges[node, column]
    return children


@kernel
def _empty_block(graph: _Graph) -> _Block:
    (m, regressors), children = graph.edges.shape, count_children(graph.edges)
    return _Block(
        np.zeros(m, np.bool_), np.zeros(regressors, np.int64), children, np.zeros(m, np.int64)
    )


@inner_kernel
def _fill(graph: _Graph, block: _Block, members: np.ndarray) -> None:
    for node in range(len(members)):
        if block.members[node] != members[node]:
            _toggle(graph, block, node)


@inner_kernel
def _toggle(graph: _Graph, block: _Block, node: int) -> None:
    sign = -1 if block.members[node] else 1
    block.members[node] = sign > 0
    for column in range(len(block.inside)):
        block.inside[column] += sign * graph.edges[node, column]
    for other in range(len(block.ties)):
        block.ties[other] += sign * (graph.edges[node, other] | graph.edges[other, node])


@inner_kernel
def _uses(graph: _Graph, block: _Block, column: int) -> bool:
    if graph.owner[column] >= 0:
        return block.members[graph.owner[column]]
    return 2 * block.inside[column] > block.children[column]


@inner_kernel
def _log_choose(graph: _Graph, n: int, k: int) -> float:
    return graph.factorials[n] - graph.factorials[k] - graph.factorials[n - k]


@kernel
def one_more(n: int, k: int) -> float:
    """The step from log C(n, k) to log C(n, k + 1), or 0 once that falls."""
    return np.log(max((n - k) / (k + 1), 1.0))


@inner_kernel
def _saving(graph: _Graph, block: _Block, room: int) -> float:
    """Nats that the block saves, after paying for its name among `room` nodes."""
    by_nodes, by_causes = _savings(graph, block)
    return by_nodes + by_causes - _log_choose(graph, room, _count(block.members))


@inner_kernel
def _savings(graph: _Graph, block: _Block) -> tuple[float, float]:
    """Nats that the nodes, and the causes, save by naming children inside the block."""
    m, size = len(block.members), _count(block.members)
    by_nodes, by_causes, caused = 0.0, 0.0, False
    for column, inside in enumerate(block.inside):
        if inside and _uses(graph, block, column):
            others, count = size - (graph.owner[column] >= 0), block.children[column]
            saving = _log_choose(graph, m, count) - _log_choose(graph, m, count - inside)
            saving -= _log_choose(graph, others, inside)
            by_nodes += saving if graph.owner[column] >= 0 else 0.0
            by_causes += saving if graph.owner[column] < 0 else 0.0
            caused |= graph.owner[column] < 0
    if caused:
        # Or a child's own parent would join the cause, just to make its edge cheaper.
        by_nodes = max(by_nodes - _CROWDED_CAUSE, 0.0)
    return by_nodes, by_causes


@inner_kernel
def _count(mask: np.ndarray) -> int:
    count = 0
    for each in mask:
        count += each
    return count


@kernel
def _grow(graph: _Graph, block: _Block, free: np.ndarray, tried: np.ndarray) -> bool:
    """Add the most tied node for as long as there is hope, and go back to the best size."""
    added, best, most = [0][:0], 0, -_SETBACK / 3
    room = _count(free)
    while True:
        choice, ties = -1, 0
        for node in range(len(free)):
            if free[node] and not block.members[node] and block.ties[node] > ties:
                choice, ties = node, block.ties[node]
        # Nodes that hang on by one edge may yet close a first cycle; later they only cost.
        if ties < 1 + (len(added) > 2):
            break
        _toggle(graph, block, choice)
        added.append(choice)
        saving = _saving(graph, block, room)
        # Per member, or two blocks together would pass for a better one.
        rate = saving / (len(added) + 1) if saving > 0 else saving
        if rate > most + _TIE and len(added) > 1:
            best, most = len(added), rate
        if saving < max(most, 0.0) * (len(added) + 1) - _SETBACK:
            break
    for node in added[best:]:
        _toggle(graph, block, node)
    for node in added[:best]:
        tried[node] = True
    return best > 0


@inner_kernel
def _improve(graph: _Graph, block: _Block, free: np.ndarray) -> float:
    """Add and drop single nodes while that saves; return the block's saving."""
    room = _count(free)
    saving, node, idle = _saving(graph, block, room), 0, 0
    while idle < len(free):
        node, idle = (node + 1) % len(free), idle + 1
        related = block.members[node] or block.ties[node] > 0
        for column in range(len(free), len(block.inside)):
            related |= graph.edges[node, column] and _uses(graph, block, column)
        if free[node] and related:
            _toggle(graph, block, node)
            changed = _saving(graph, block, room)
            if changed > saving + _TIE:
                saving, idle = changed, 0
            else:
                _toggle(graph, block, node)
    return saving
