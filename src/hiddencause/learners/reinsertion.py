"""Local search over causal orders: take a node out and put it back at its best place.

This is the move of BOSS (Andrews et al. 2023) and FLOP (Wienöbst et al. 2025).
"""

from typing import NamedTuple

import numpy as np

from hiddencause.learners.families import (
    TIE,
    Families,
    family_of,
    forget,
    has_parent,
    is_full,
    make_room,
    parents_of,
    stepwise,
    toggled,
)
from hiddencause.learners.regression import Regressors
from hiddencause.numerics.compiled import inlined_kernel, inner_kernel, kernel

#: A node slides no further once that has lengthened the code by this many nats.
_HOPELESS = 50.0


class Ordering(NamedTuple):
    #: The nodes, causes first.
    order: np.ndarray
    #: Twice each regressor's place, so that a sliding node fits between; hidden ones come first.
    position: np.ndarray
    family: np.ndarray
    #: Nodes whose best place may have changed.
    unsettled: np.ndarray
    #: For each place, the families of the sliding node and of the node that it passed there.
    passed: np.ndarray


@kernel
def search_orders(
    data: Regressors,
    families: Families,
    order: np.ndarray,
    weights: np.ndarray,
    focus: np.ndarray,
    kicks: int,
    seed: int,
) -> np.ndarray:
    """Improve `order` in place around the nodes in `focus`; return 1 at [node, parent].

    The search starts from the parents with non-zero `weights[node]`. After reaching a local
    optimum it is kicked out of it `kicks` times, keeping each result that is no worse.
    """
    m = len(order)
    state = Ordering(
        order,
        np.empty(len(data.gram), np.int64),
        np.empty(m, np.int64),
        focus.copy(),
        np.empty((m, 2), np.int64),
    )
    place_nodes(data, order, state.position)
    forget(data, families)
    for node in range(m):
        state.family[node] = family_of(data, families, node, weights[node])
        if focus[node]:
            state.family[node] = stepwise(data, families, state.family[node], state.position)
    best_order, best_family, shortest = order.copy(), state.family.copy(), np.inf
    np.random.seed(seed)
    node = m - 1
    for kick in range(kicks + 1):
        _descend(data, families, state, best_family, node)
        length = 0.0
        for family in state.family:
            length += families.costs[family]
        improved = length < shortest + TIE
        shortest = min(shortest, length)
        for i in range(m):
            if improved:
                best_order[i], best_family[i] = order[i], state.family[i]
            order[i], state.family[i] = best_order[i], best_family[i]
        place_nodes(data, order, state.position)
        if kick < kicks:
            node = _kick(data, families, state, best_family, focus)
    chosen = np.zeros(weights.shape)
    for node in range(m):
        for parent in parents_of(families, state.family[node]):
            chosen[node, parent] = 1.0
    return chosen


@inner_kernel
def place_nodes(data: Regressors, order: np.ndarray, position: np.ndarray) -> None:
    for column in range(len(order), len(position)):
        position[column] = 2 * (column - len(position))
    for place in range(len(order)):
        _position_node(data, position, order[place], 2 * place)


@inlined_kernel
def _position_node(data: Regressors, position: np.ndarray, node: int, value: int) -> None:
    for column in data.owned[node]:
        if column >= 0:
            position[column] = value


@inner_kernel
def _descend(
    data: Regressors, families: Families, state: Ordering, kept: np.ndarray, last: int
) -> None:
    """Reinsert unsettled nodes, in turn and `last` last, until none is left."""
    m, node, idle = len(state.order), last, 0
    while idle < m:
        node, idle = (node + 1) % m, idle + 1
        if state.unsettled[node]:
            make_room(families, state.family, kept)
            home, best, least = state.position[node] // 2, -1, -TIE
            for end in (0, m - 1):
                place, change = _slide(data, families, state, node, end, _HOPELESS)
                if change < least - TIE:
                    best, least = place, change
            if best >= 0 and best != home:
                _move(data, families, state, node, best)
            state.unsettled[node], idle = False, 0


@inner_kernel
def _kick(
    data: Regressors, families: Families, state: Ordering, kept: np.ndarray, focus: np.ndarray
) -> int:
    """Reverse a random edge into a node in focus, whatever that costs; return the moved node."""
    make_room(families, state.family, kept)
    m = len(state.order)
    for _ in range(4 * m):
        node = np.random.randint(0, m)
        parents = parents_of(families, state.family[node])
        if focus[node] and len(parents):
            other = data.owner[parents[np.random.randint(0, len(parents))]]
            if other >= 0:
                if np.random.random() < 0.5:
                    node, other = other, node
                place = state.position[other] // 2
                _slide(data, families, state, node, place, np.inf)
                if not is_full(families):
                    _move(data, families, state, node, place)
                return node
    return m - 1


@inner_kernel
def _slide(
    data: Regressors, families: Families, state: Ordering, node: int, end: int, give_up: float
) -> tuple[int, float]:
    """Try `node` at each place up to `end`; return the best and its change in code length."""
    home = state.position[node] // 2
    step = 1 if end > home else -1
    own, others, best, least = state.family[node], 0.0, home, 0.0
    for place in range(home + step, end + step, step):
        other = state.order[place]
        _position_node(data, state.position, node, 2 * place + step)
        theirs = state.family[other]
        if _matters(data, families, own, other, step > 0):
            own = _reselect(data, families, state.position, own, other)
        if _matters(data, families, theirs, node, step < 0):
            theirs = _reselect(data, families, state.position, theirs, node)
        state.passed[place, 0], state.passed[place, 1] = own, theirs
        others += families.costs[theirs] - families.costs[state.family[other]]
        change = others + families.costs[own] - families.costs[state.family[node]]
        if change > give_up or is_full(families):
            break
        if change < least - TIE:
            best, least = place, change
    _position_node(data, state.position, node, 2 * home)
    return best, least


@inlined_kernel
def _matters(data: Regressors, families: Families, family: int, other: int, gained: bool) -> bool:
    """Whether `family` changes on gaining or losing `other` as a predecessor. Mostly, not."""
    matters = False
    for i in range(data.owned.shape[1]):
        column = data.owned[other, i]
        if column >= 0 and gained:
            matters |= families.savings[family, column] > 0
        elif column >= 0:
            matters |= has_parent(families, family, column)
    return matters


@inner_kernel
def _reselect(
    data: Regressors, families: Families, position: np.ndarray, family: int, other: int
) -> int:
    """`family` after `other` has changed sides of its node."""
    for column in data.owned[other]:
        if column >= 0 and has_parent(families, family, column):
            family = toggled(data, families, family, column)
    return stepwise(data, families, family, position)


@inner_kernel
def _move(data: Regressors, families: Families, state: Ordering, node: int, end: int) -> None:
    """Carry out the slide of `node` to `end`."""
    home = state.position[node] // 2
    step = 1 if end > home else -1
    for place in range(home + step, end + step, step):
        other = state.order[place]
        state.order[place - step] = other
        _position_node(data, state.position, other, 2 * (place - step))
        _set_family(data, families, state, other, state.passed[place, 1])
    state.order[end] = node
    _position_node(data, state.position, node, 2 * end)
    _set_family(data, families, state, node, state.passed[end, 0])


@inner_kernel
def _set_family(
    data: Regressors, families: Families, state: Ordering, node: int, family: int
) -> None:
    if families.keys[family] != families.keys[state.family[node]]:
        state.unsettled[node] = True
        for either in (family, state.family[node]):
            for parent in parents_of(families, either):
                if data.owner[parent] >= 0:
                    state.unsettled[data.owner[parent]] = True
        state.family[node] = family
