"""Stepwise choice of a node's parents.

A *family* is a node with one set of parents. Each is regressed once and then known by its number,
so a search that comes back to it pays for a look-up only.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.learners.regression import (
    Fit,
    Regressors,
    assign,
    new_fit,
    rate_changes,
    regress,
    start_fit,
)
from hiddencause.numerics.compiled import inlined_kernel, inner_kernel
from hiddencause.numerics.references import by_reference

#: Code lengths this close are ties, so that rounding never decides between equivalent graphs.
TIE = 1e-3
MOST_PARENTS = 100
_TABLE_BYTES = 2**25
#: A bit above any size, which marks the families to keep.
_WANTED = 1 << 16


@by_reference
class Families(NamedTuple):
    #: How many families are known, in an array so that kernels can change it.
    known: np.ndarray
    keys: np.ndarray
    #: A family's number by the low bits of its key. A clash only repeats a regression.
    numbers: np.ndarray
    #: Random bits for each regressor as a parent (row 0) and as the child (row 1).
    bits: np.ndarray
    nodes: np.ndarray
    sizes: np.ndarray
    parents: np.ndarray
    costs: np.ndarray
    savings: np.ndarray
    fit: Fit


def new_families(data: Regressors, spare: int = 0) -> Families:
    """Room for the families of `data`, or of such data with up to `spare` more regressors."""
    regressors, length = len(data.vectors) + spare, data.vectors.shape[1]
    # With many parents for few rows, any node could be fitted exactly.
    most_parents = min(regressors, MOST_PARENTS, max(2, int(data.rows) // 4))
    room = max(32 * regressors, min(400 * regressors, _TABLE_BYTES // (4 * regressors)))
    return Families(
        np.zeros(1, np.int64),
        np.empty(room, np.int64),
        np.zeros(2 << room.bit_length(), np.int32),
        np.random.default_rng(0).integers(2**62, size=(regressors, 2)).T.copy(),
        np.empty(room, np.int64),
        np.empty(room, np.int64),
        np.empty((room, most_parents), np.int32),
        np.empty(room),
        np.empty((room, regressors), np.float32),
        new_fit(regressors, length, most_parents),
    )


@inner_kernel
def forget(data: Regressors, families: Families) -> None:
    """Outdate every known family, because the regressors are now `data`."""
    families.known[0] = 0
    start_fit(data, families.fit)


@inlined_kernel
def parents_of(families: Families, family: int) -> np.ndarray:
    return families.parents[family, : families.sizes[family]]


@inner_kernel
def family_of(data: Regressors, families: Families, node: int, weights: np.ndarray) -> int:
    """The family of `node` whose parents are the regressors with a non-zero weight."""
    new, size, key = families.known[0], 0, families.bits[1, node]
    for column in range(len(weights)):
        if weights[column] != 0 and size < families.parents.shape[1]:
            families.parents[new, size] = column
            key ^= families.bits[0, column]
            size += 1
    return _record(data, families, node, size, key)


@inner_kernel
def toggled(data: Regressors, families: Families, family: int, column: int) -> int:
    """`family` with `column` dropped if it is a parent, and added otherwise (room permitting)."""
    key = families.keys[family] ^ families.bits[0, column]
    found = int(families.numbers[key & (len(families.numbers) - 1)])
    if found < families.known[0] and families.keys[found] == key:
        return found
    # An added parent comes last, so that the regression on the others is kept.
    adding = not has_parent(families, family, column)
    if is_full(families) or (adding and families.sizes[family] == len(families.fit.weights)):
        return family
    new, size = families.known[0], 0
    for parent in parents_of(families, family):
        if parent != column:
            families.parents[new, size] = parent
            size += 1
    if adding:
        families.parents[new, size] = column
        size += 1
    return _record(data, families, families.nodes[family], size, key)


@inlined_kernel
def has_parent(families: Families, family: int, column: int) -> bool:
    found = False
    for i in range(families.sizes[family]):
        found |= families.parents[family, i] == column
    return found


@inner_kernel
def _record(data: Regressors, families: Families, node: int, size: int, key: int) -> int:
    new = families.known[0]
    families.known[0] += 1
    families.keys[new], families.nodes[new], families.sizes[new] = key, node, size
    families.numbers[key & (len(families.numbers) - 1)] = new
    parents = parents_of(families, new)
    families.costs[new], noise = regress(data, families.fit, node, parents)
    rate_changes(data, families.fit, node, parents, noise, families.savings[new])
    return new


@inner_kernel
def stepwise(data: Regressors, families: Families, family: int, position: np.ndarray) -> int:
    """Add or drop the best regressor positioned before the node, while the code shortens."""
    limit = position[families.nodes[family]]
    while True:
        best, most, savings, hope = -1, np.float32(0), families.savings[family], False
        # Mostly there is none, and this loop has no branch.
        for column in range(len(position)):
            hope |= (savings[column] > 0) & (position[column] < limit)
        if not hope:
            return family
        for column in range(len(position)):
            saving = savings[column] if position[column] < limit else np.float32(0)
            if saving > most:
                # Collinear regressors save the same, and rounding must not choose among them.
                best, most = column, saving * np.float32(1 + TIE)
        changed = toggled(data, families, family, best)
        if families.costs[changed] < families.costs[family] - TIE:
            family = changed
        else:
            savings[best] = 0  # The forecast was rounding, or ignored the noise floor.


@inlined_kernel
def is_full(families: Families) -> bool:
    return families.known[0] == len(families.keys)


@inner_kernel
def make_room(families: Families, current: np.ndarray, kept: np.ndarray) -> None:
    """When the table is getting full, forget all but two families a node, and renumber these."""
    if 4 * families.known[0] <= 3 * len(families.keys):
        return
    for node in range(len(current)):
        families.sizes[current[node]] |= _WANTED
        families.sizes[kept[node]] |= _WANTED
    new = 0
    for old in range(families.known[0]):
        if families.sizes[old] & _WANTED:
            node = families.nodes[old]
            families.keys[new], families.costs[new] = families.keys[old], families.costs[old]
            families.nodes[new], families.sizes[new] = node, families.sizes[old] ^ _WANTED
            assign(families.parents[new], families.parents[old])
            assign(families.savings[new], families.savings[old])
            current[node] = new if current[node] == old else current[node]
            kept[node] = new if kept[node] == old else kept[node]
            new += 1
    families.known[0] = new
