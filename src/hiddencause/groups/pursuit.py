"""Directions along which rows may fall into two clumps (projection pursuit).

Two groups of like size make a projection flatter than a normal one, and a small group makes it
skewed. Both are sought by the fixed-point iteration of FastICA (Hyvärinen 1999).
"""

import numpy as np

#: Beyond so many deviations a row counts no further, or single rows would attract the search.
_CLIP = 4.0
#: Steps from every start, then from the best few, then towards the cleanest cut.
_FIRST_STEPS, _LATER_STEPS, _SHARPENING_STEPS = 3, 3, 4
_KEPT = 5
#: Two directions with a larger cosine are the same.
ALIKE = 0.9


def clumpy_directions(scores: np.ndarray, starts: np.ndarray, fewest: int) -> np.ndarray:
    """Unit vectors, one in each row like the `starts`, for `scores` that are white."""
    scores, found = scores.astype(np.float32), []
    for step in (_more_skewed, _flatter):
        directions = starts.astype(np.float32)
        for number in range(1, _FIRST_STEPS + _LATER_STEPS + 1):
            moved, merit = step(scores, directions)
            directions = unit(moved)
            if number == _FIRST_STEPS:
                directions = _distinct(directions[np.argsort(-merit)])[:_KEPT]
        found.append(directions)
    directions = np.vstack(found)
    # Moments are mostly noise in many dimensions. A cut, once it is roughly right, is not.
    for _ in range(_SHARPENING_STEPS):
        along = directions @ scores.T
        directions = unit(np.tanh(3 * (along - best_cuts(along, fewest)[1][:, None])) @ scores)
    return directions.astype(float)


def _distinct(directions: np.ndarray) -> np.ndarray:
    return directions[~np.tril(np.abs(directions @ directions.T) > ALIKE, -1).any(axis=1)]


def _more_skewed(scores: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    along = np.clip(directions @ scores.T, -_CLIP, _CLIP)
    moved = (along * along) @ scores / len(scores)
    return moved, np.abs((moved * directions).sum(axis=1))


def _flatter(scores: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bent = np.tanh(1.5 * (directions @ scores.T))
    slope = 1.5 * (1 - np.einsum("ij,ij->i", bent, bent) / len(scores))
    moved = bent @ scores / len(scores) - slope[:, None] * directions
    # The merit is nil for a normal projection. The step goes uphill even from a peaked one.
    merit = (moved * directions).sum(axis=1)
    return moved + 2 * np.maximum(-merit, 0)[:, None] * directions, merit


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)


def best_cuts(along: np.ndarray, fewest: int) -> tuple[np.ndarray, np.ndarray]:
    """For each projection (a row), the nats that two clumps gain on one, and where they part.

    The gain pays for each row's label, so it is negative unless the clumps are well apart.
    """
    rows = along.shape[1]
    ordered = np.sort(along)
    centred = ordered - ordered.mean(axis=1, keepdims=True)
    below = np.arange(fewest, rows - fewest + 1, dtype=along.dtype)
    between = (
        centred.cumsum(axis=1)[:, fewest - 1 : rows - fewest] ** 2 * rows / (below * (rows - below))
    )
    explained = between / ((centred * centred).sum(axis=1, keepdims=True) + 1e-12)
    labels = below * np.log(below / rows) + (rows - below) * np.log1p(-below / rows)
    gains = labels - rows / 2 * np.log1p(-np.minimum(explained, 1 - 1e-6))
    best, each = gains.argmax(axis=1), np.arange(len(along))
    return gains[each, best], (ordered[each, fewest + best - 1] + ordered[each, fewest + best]) / 2
