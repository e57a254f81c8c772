"""3OFF2 (Affeldt, Verny and Isambert 2016) with Gaussian information.

The steps follow miic, the authors' successor, with latent variables on and propagation off.
J(x, y | U) is n times the conditional mutual information, less its description length, and
T(x, y, z | U) = J(x, y | U) - J(x, y | U, z) is the part of it that z accounts for.
"""

import heapq
from collections import defaultdict
from itertools import combinations

import numpy as np

from hiddencause.learners.least_squares import (
    NEGLIGIBLE,
    gather,
    inner,
    project_out,
    unit_columns,
    variance_given,
)
from hiddencause.learners.moments import Moments
from hiddencause.numerics.compiled import kernel
from hiddencause.rivals.marks import HEAD, TAIL


def three_off_two(moments: Moments) -> np.ndarray:
    """The marks of the graph; see `marks`."""
    columns, rows = unit_columns(moments), moments.rows
    skeleton = np.zeros((moments.size, moments.size), bool)
    contributors = {}
    for x, y in combinations(range(moments.size), 2):
        remains, contributors[x, y] = _take_off(columns, rows, x, y)
        skeleton[x, y] = skeleton[y, x] = remains

    three_point = {}
    for z, joined in enumerate(skeleton):
        for x, y in combinations(np.flatnonzero(joined).tolist(), 2):
            if not skeleton[x, y]:
                given = [node for node in contributors[x, y].tolist() if node != z]
                vectors = gather(columns, np.array([*given, z, x]), y)
                three_point[x, z, y] = _three_point(vectors, rows)
    return _orient(skeleton, three_point)


def _orient(skeleton: np.ndarray, three_point: dict[tuple[int, int, int], float]) -> np.ndarray:
    """Apply the strongest proposal first. An end takes one mark; those left count as tails."""
    marks = np.zeros(skeleton.shape, int)
    across = defaultdict(list)
    proposals: list[tuple[float, int, tuple[int, ...], int]] = []
    for (x, z, y), t in three_point.items():
        across[z, x].append((y, t))
        across[z, y].append((x, t))
        if t < 0:
            heapq.heappush(proposals, (-_collider_strength(t), z, (x, y), HEAD))
    while proposals and proposals[0][0] < 0:
        weakness, z, others, mark = heapq.heappop(proposals)
        if marks[z, others].any():
            continue
        marks[z, others] = mark
        for x in others if mark == HEAD else ():
            for y, t in across[z, x]:
                induced = -np.logaddexp.reduce([-abs(t), weakness, weakness - abs(t)])
                if t > 0:
                    heapq.heappush(proposals, (-induced, z, (y,), TAIL))
                elif t < 0:
                    strength = max(induced, _collider_strength(t))
                    heapq.heappush(proposals, (-strength, z, (y,), HEAD))
    return np.where(marks == HEAD, HEAD, TAIL) * skeleton


def _collider_strength(t: float) -> float:
    return np.logaddexp(0, -t) - np.log(2)


@kernel
def _information(vectors: np.ndarray, rows: int, x: int, y: int) -> float:
    """J of two rows that are already residuals on U."""
    share_left = variance_given(vectors, x, y) / max(inner(vectors, x, x), NEGLIGIBLE)
    return max(0.0, -rows / 2 * np.log(share_left) - np.log(rows) / 2)


@kernel
def _three_point(vectors: np.ndarray, rows: int) -> float:
    """T for the rows U, z, x, y, in that order. They are overwritten."""
    x, y, before = len(vectors) - 2, len(vectors) - 1, 0.0
    for pivot in range(x):
        before = _information(vectors, rows, x, y)
        pivot_variance = inner(vectors, pivot, pivot)
        for row in range(pivot + 1, len(vectors)):
            project_out(vectors, pivot, row, pivot_variance)
    return before - _information(vectors, rows, x, y)


@kernel
def _take_off(columns: np.ndarray, rows: int, x: int, y: int) -> tuple[bool, np.ndarray]:
    """Condition on the best contributor while there is one: whether the edge remains, and U."""
    taken = np.zeros(len(columns), np.bool_)
    direct = _information(columns, rows, x, y)
    vectors = columns.copy() if direct > 0 else columns
    pair = np.empty(2, np.int64)
    while direct > 0:
        best, best_rank = -1, 0.0
        for z in range(len(columns)):
            if taken[z] or z in (x, y):
                continue
            rank = -np.logaddexp(
                direct - _information(vectors, rows, x, z),
                direct - _information(vectors, rows, y, z),
            )
            if rank > best_rank:
                pair[0], pair[1] = z, x
                rank = min(rank, _three_point(gather(vectors, pair, y), rows))
            if rank > best_rank:
                best, best_rank = z, rank
        if best < 0:
            break
        taken[best] = True
        pivot_variance = inner(vectors, best, best)
        for node in range(len(columns)):
            if not taken[node]:
                project_out(vectors, best, node, pivot_variance)
        direct = _information(vectors, rows, x, y)
    return direct > 0, np.nonzero(taken)[0]
