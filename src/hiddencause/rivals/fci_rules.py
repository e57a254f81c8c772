"""FCI's orientation rules, numbered as by Zhang (2008), for data without selection bias.

`marks[a, b]` is the mark at a. Below, * is any mark. Each rule turns only circles into other
marks, or at least one circle each time it fires, so the rules end on inconsistent input too.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import combinations

import numpy as np

from hiddencause.rivals.marks import CIRCLE, HEAD, TAIL

#: From two non-adjacent variables to a set that separates them, or None if none is known.
Separator = Callable[[int, int], Collection[int] | None]


def pag_of(skeleton: np.ndarray, separator: Separator) -> np.ndarray:
    """The marks that a skeleton and its separating sets imply."""
    marks = np.where(skeleton, CIRCLE, 0)
    for middle, joined in enumerate(skeleton):
        for a, b in combinations(np.flatnonzero(joined).tolist(), 2):
            separating = None if skeleton[a, b] else separator(a, b)
            if separating is not None and middle not in separating:
                marks[middle, [a, b]] = HEAD
    return complete(marks, separator)


def complete(marks: np.ndarray, separator: Separator) -> np.ndarray:
    """Apply rules 1 to 4 and 8 to 10 to a graph whose colliders are marked."""
    marks = marks.copy()
    _until_settled(marks, _rule_1, _rule_2, _rule_3, partial(_rule_4, separator=separator))
    # The tails that these add enable none of the rules above.
    _until_settled(marks, _rules_8_to_10)
    return marks


def _until_settled(marks: np.ndarray, *rules: Callable[[np.ndarray], None]) -> None:
    """Try each rule only when those before it have nothing left to do."""
    at = 0
    while at < len(rules):
        circles = np.count_nonzero(marks == CIRCLE)
        rules[at](marks)
        at = 0 if np.count_nonzero(marks == CIRCLE) < circles else at + 1


def _circles(marks: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each edge a o-* b that still has its circle when its turn comes."""
    return ((a, b) for a, b in np.argwhere(marks == CIRCLE).tolist() if marks[a, b] == CIRCLE)


def _parents(marks: np.ndarray, node: int) -> np.ndarray:
    return (marks[:, node] == TAIL) & (marks[node] == HEAD)


def _children(marks: np.ndarray, node: int) -> np.ndarray:
    return _parents(marks.T, node)


def _rule_1(marks: np.ndarray) -> None:
    """a *-> b o-* c, with a and c not adjacent, gives b --> c."""
    for b, c in _circles(marks):
        if ((marks[b] == HEAD) & (marks[c] == 0)).any():
            marks[b, c], marks[c, b] = TAIL, HEAD


def _rule_2(marks: np.ndarray) -> None:
    """a --> b *-> c or a *-> b --> c turns a *-o c into a *-> c."""
    for c, a in _circles(marks):
        by_child = _children(marks, a) & (marks[c] == HEAD)
        by_parent = (marks[:, a] == HEAD) & _parents(marks, c)
        if (by_child | by_parent).any():
            marks[c, a] = HEAD


def _rule_3(marks: np.ndarray) -> None:
    """a *-> b <-* c and a *-o d o-* c, with a and c not adjacent, turn d *-o b into d *-> b."""
    for b, d in _circles(marks):
        ends = np.flatnonzero((marks[b] == HEAD) & (marks[d] == CIRCLE))
        if any(not marks[a, c] for a, c in combinations(ends, 2)):
            marks[b, d] = HEAD


def _rule_4(marks: np.ndarray, separator: Separator) -> None:
    """A path from d through a and b to c that discriminates b decides b o-* c."""
    for b, c in _circles(marks):
        for d, a in _discriminating_paths(marks, b, c):
            if (separating := separator(d, c)) is not None:
                marks[c, b] = HEAD
                if b in separating:
                    marks[b, c] = TAIL
                else:
                    marks[b, c] = marks[b, a] = HEAD
                break


def _discriminating_paths(marks: np.ndarray, b: int, c: int) -> Iterator[tuple[int, int]]:
    """The first node d and the node a before b, shortest path first.

    d is not adjacent to c, and each node between d and b is a collider and a parent of c.
    """
    parents = _parents(marks, c)
    queue = [(a, a) for a in np.flatnonzero(parents & (marks[:, b] == HEAD)).tolist()]
    seen = {b, c, *(a for a, _ in queue)}
    for collider, a in queue:
        for earlier in np.flatnonzero(marks[collider] == HEAD).tolist():
            if earlier in seen:
                continue
            if not marks[earlier, c]:
                seen.add(earlier)
                yield earlier, a
            elif parents[earlier] and marks[earlier, collider] == HEAD:
                seen.add(earlier)
                queue.append((earlier, a))


def _rules_8_to_10(marks: np.ndarray) -> None:
    """Turn a o-> c into a --> c where a must be an ancestor of c."""
    # A new tail opposite a head changes no potentially directed path.
    forward = (marks != 0) & (marks != HEAD) & (marks.T != TAIL)
    reach = cache(partial(_uncovered_reach, marks, forward))
    for a, c in _circles(marks):
        if marks[c, a] == HEAD:
            paths = {b: reach(a, b) for b in np.flatnonzero(forward[a]).tolist() if b != c}
            if _rule_8(marks, a, c) or _rule_9(marks, c, paths) or _rule_10(marks, c, paths):
                marks[a, c] = TAIL


def _rule_8(marks: np.ndarray, a: int, c: int) -> bool:
    """a --> b --> c."""
    return bool((_children(marks, a) & _parents(marks, c)).any())


def _rule_9(marks: np.ndarray, c: int, paths: dict[int, set[int]]) -> bool:
    """A path reaches c, and its second node is not adjacent to c."""
    return any(c in reached and not marks[b, c] for b, reached in paths.items())


def _rule_10(marks: np.ndarray, c: int, paths: dict[int, set[int]]) -> bool:
    """Two paths reach two parents of c, and their second nodes are not adjacent."""
    parents = set(np.flatnonzero(_parents(marks, c)).tolist())
    ends = {b: reached & parents for b, reached in paths.items() if reached & parents}
    return any(not marks[b, d] and len(ends[b] | ends[d]) > 1 for b, d in combinations(ends, 2))


def _uncovered_reach(marks: np.ndarray, forward: np.ndarray, first: int, second: int) -> set[int]:
    """The nodes on uncovered potentially directed paths that begin with the given two.

    Following edges, not whole paths, takes polynomial time. It loses nothing, because in a PAG no
    such walk returns to a node.
    """
    steps = [(first, second)]
    seen = set(steps)
    for before, node in steps:
        for after in np.flatnonzero(forward[node] & (marks[before] == 0)).tolist():
            if after not in (first, before) and (node, after) not in seen:
                seen.add((node, after))
                steps.append((node, after))
    return {node for _, node in steps}
