"""Limited-memory BFGS for a smooth function plus an L1 penalty, within a box.

NOTEARS and DCD give this problem to L-BFGS-B, whose bookkeeping then costs far more than their
objectives. Here a step stays within one orthant (Andrew and Gao 2007) and touches only the
coordinates that are free to move. The stopping rules are those of SciPy's L-BFGS-B.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from hiddencause.learners.least_squares import inner
from hiddencause.numerics.compiled import reordered_kernel

#: From a point to the smooth part's value, gradient and a positive estimate of its curvatures.
Objective = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]

_MEMORY = 10
_RELATIVE_PROGRESS = 2.2e-9
_FLAT_SLOPE = 1e-5
_SUFFICIENT_DECREASE = 1e-4
_STEP_TRIALS = 30


def minimise(
    objective: Objective,
    start: np.ndarray,
    l1: float,
    iterations: int = 1000,
    bound: float = np.inf,
) -> np.ndarray:
    """A local minimum of objective(x) + l1·Σ|x| with every |x| at most `bound`."""
    point = start
    value, gradient, curvature = objective(point)
    value += l1 * np.abs(point).sum()
    moves, turns = np.zeros((2, _MEMORY, len(point)))
    for iteration in range(iterations):
        slope = _steepest_slope(point, gradient, l1, bound)
        direction = _direction(point, slope, curvature, moves, turns, iteration)
        step = 1.0
        for _ in range(_STEP_TRIALS):
            trial, length, expected = _advance(point, direction, slope, step, bound)
            new_value, new_gradient, curvature = objective(trial)
            new_value += l1 * length
            if new_value <= value + _SUFFICIENT_DECREASE * min(expected, 0.0):
                break
            step *= 0.3
        else:
            break
        np.subtract(trial, point, out=moves[iteration % _MEMORY])
        np.subtract(new_gradient, gradient, out=turns[iteration % _MEMORY])
        progress = (value - new_value) / max(abs(value), 1.0)
        point, value, gradient = trial, new_value, new_gradient
        if progress <= _RELATIVE_PROGRESS:
            break
    return point


def minimise_by_l_bfgs_b(objective: Objective, start: np.ndarray, l1: float) -> np.ndarray:
    """The same without a box, as NOTEARS's authors do it: on positive and negative parts."""
    # L-BFGS-B asks for the gradient right after the value; `jac=True` would cost a quarter more.
    latest = np.empty(2 * len(start))

    def value_at(parts: np.ndarray) -> float:
        nonlocal latest
        point, length = _joined(parts)
        value, gradient, _ = objective(point)
        latest = _gradient_of_parts(gradient, l1)
        return value + l1 * length

    solved = optimize.minimize(
        value_at,
        np.concatenate([start, -start]).clip(min=0),
        method="L-BFGS-B",
        jac=lambda _: latest,
        bounds=optimize.Bounds(0, np.inf),
    )
    return _joined(solved.x)[0]


@reordered_kernel
def _joined(parts: np.ndarray) -> tuple[np.ndarray, float]:
    point, length = np.empty(len(parts) // 2), 0.0
    for i in range(len(point)):
        point[i] = parts[i] - parts[len(point) + i]
        length += parts[i] + parts[len(point) + i]
    return point, length


@reordered_kernel
def _gradient_of_parts(gradient: np.ndarray, l1: float) -> np.ndarray:
    both = np.empty(2 * len(gradient))
    for i in range(len(gradient)):
        both[i], both[len(gradient) + i] = l1 + gradient[i], l1 - gradient[i]
    return both


@reordered_kernel
def _steepest_slope(point: np.ndarray, gradient: np.ndarray, l1: float, bound: float) -> np.ndarray:
    """The gradient with the penalty; zero where the penalty's kink or the box holds a value."""
    slope = np.empty(len(point))
    for i in range(len(point)):
        if point[i] == 0:
            slope[i] = gradient[i] - max(-l1, min(l1, gradient[i]))
        else:
            slope[i] = gradient[i] + (l1 if point[i] > 0 else -l1)
            if abs(point[i]) >= bound and slope[i] * point[i] < 0:
                slope[i] = 0.0
    return slope


@reordered_kernel
def _direction(
    point: np.ndarray,
    slope: np.ndarray,
    curvature: np.ndarray,
    moves: np.ndarray,
    turns: np.ndarray,
    steps_taken: int,
) -> np.ndarray:
    """The two-loop recursion on the free coordinates, each scaled to unit curvature."""
    direction = np.zeros(len(point))
    free = np.empty(len(point), np.int64)
    count, steepest = 0, 0.0
    for i in range(len(point)):
        free[count] = i
        count += slope[i] != 0
        steepest = max(steepest, abs(slope[i]))
    if steepest <= _FLAT_SLOPE:
        return direction

    # Rows: the moves from newest to oldest, their changes of gradient, and the answer.
    pairs = min(steps_taken, _MEMORY)
    answer = 2 * pairs
    rows, scale = np.empty((answer + 1, count)), np.empty(count)
    for k in range(count):
        scale[k] = 1 / np.sqrt(curvature[free[k]])
        rows[answer, k] = -slope[free[k]] * scale[k]
    products, shares = np.zeros(pairs), np.zeros(pairs)
    stretch = 0.0
    for pair in range(pairs):
        slot, turn = (steps_taken - 1 - pair) % _MEMORY, pairs + pair
        for k in range(count):
            rows[pair, k] = moves[slot, free[k]] / scale[k]
            rows[turn, k] = turns[slot, free[k]] * scale[k]
        product, turned = inner(rows, pair, turn), inner(rows, turn, turn)
        if product > 1e-12 * turned:
            products[pair] = product
            stretch = stretch or product / turned
            shares[pair] = inner(rows, pair, answer) / product
            for k in range(count):
                rows[answer, k] -= shares[pair] * rows[turn, k]
    stretch = stretch or min(1.0, 1 / np.sqrt(inner(rows, answer, answer)))
    for k in range(count):
        rows[answer, k] *= stretch
    for pair in range(pairs - 1, -1, -1):
        if products[pair] > 0:
            share = shares[pair] - inner(rows, pairs + pair, answer) / products[pair]
            for k in range(count):
                rows[answer, k] += share * rows[pair, k]
    for k in range(count):
        direction[free[k]] = rows[answer, k] * scale[k]
    return direction


@reordered_kernel
def _advance(
    point: np.ndarray, direction: np.ndarray, slope: np.ndarray, step: float, bound: float
) -> tuple[np.ndarray, float, float]:
    """The stepped point with no sign changed, its L1 length, and the first-order change."""
    trial = np.empty(len(point))
    length = expected = 0.0
    for i in range(len(point)):
        moved = max(-bound, min(bound, point[i] + step * direction[i]))
        side = point[i] if point[i] != 0 else -slope[i]
        trial[i] = moved if moved * side > 0 else 0.0
        length += abs(trial[i])
        expected += slope[i] * (trial[i] - point[i])
    return trial, length, expected
