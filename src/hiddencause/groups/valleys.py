"""Whether few rows lie between two clumps. Without that, a mixture only describes a shape."""

from itertools import combinations

import numpy as np

from hiddencause.groups.mixture import Mixture

#: Kinds of valley: at most this share of the rows of its lower peak, and so many standard errors
#: fewer. Evenly spread rows have a shallow valley by chance in some direction, so the first valley
#: of a table must be clear. A cut that is not fitted yet need only be promising.
Depths = tuple[tuple[float, float], ...]
PROMISING: Depths = ((0.55, 1.5),)
LIKELY: Depths = ((0.55, 2.0),)
CLEAR: Depths = ((0.55, 3.3), (0.15, 2.0))
#: A small group's distance and spread, in deviations of its neighbour, and standard errors.
_SATELLITE_DISTANCE, _SATELLITE_SPREAD, _SATELLITE_CERTAINTY = 4.0, 1.4, 2.0
_FEWEST_IN_SATELLITE = 10
#: Rows in a heavy tail lie far from each other too: so many times farther than is usual.
_WILD = 3.0
#: Windows from one centre to the other; each is a third as wide as that distance.
_STEPS, _WIDTH = 12, 1 / 3


def has_valley(along: np.ndarray, low: float, high: float, depths: Depths) -> bool:
    """Between the centres `low` and `high` of a projection."""
    places = np.sort((along - low) / (high - low + 1e-12))
    middles = np.arange(-1, _STEPS + 2) / _STEPS
    counts = places.searchsorted(middles + _WIDTH / 2) - places.searchsorted(middles - _WIDTH / 2)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    certainty = (peaks - counts) / np.sqrt(peaks + counts + 1e-9)
    return _is_satellite(places) or any(
        ((counts <= share * peaks) & (certainty > least)).any() for share, least in depths
    )


def _is_satellite(places: np.ndarray) -> bool:
    """Whether a small clump is too far and too compact to be the tail of the other.

    The `places` are sorted, with the clumps at 0 and 1. The large one's tail nearly fills their
    valley, which then takes thousands of rows to show.
    """
    places = places if places[len(places) // 2] < 0.5 else 1 - places
    cut, rows = 0.6, len(places)
    small, outer = places[places > cut], places[places < 0]
    if not (_FEWEST_IN_SATELLITE <= len(small) < rows / 5 and len(outer)):
        return False
    spread, beyond = np.sqrt(np.mean(outer**2)), np.maximum(small - 1, 0)
    peak, valley = (np.sum(np.abs(places - middle) < _WIDTH / 2) for middle in (1, 1 - _WIDTH))
    # A tail thins out from the valley to the peak, at least by half.
    is_level = 2 * peak - valley > _SATELLITE_CERTAINTY * np.sqrt(2 * (peak + valley))
    is_compact = np.sqrt(2 * np.mean(beyond**2)) < _SATELLITE_SPREAD * spread
    return bool(spread < 1 / _SATELLITE_DISTANCE and is_level and is_compact)


def separate_groups(mixture: Mixture, fewest: int, depths: Depths) -> np.ndarray:
    """The group of each component. Those without a valley between them are one group.

    One with too few rows, or of wild ones, joins the nearest other and cannot bridge two.
    """
    means, points = mixture.means @ mixture.whitener, mixture.points @ mixture.whitener
    counts = np.bincount(mixture.labels, minlength=mixture.size)
    reach = np.linalg.norm(mixture.residuals, axis=1)
    sound = counts >= fewest
    for component in np.flatnonzero(sound):
        sound[component] = np.median(reach[mixture.labels == component]) < _WILD * np.median(reach)
    distances = np.linalg.norm(means[:, None] - means, axis=2)
    group = np.arange(mixture.size)
    pairs = sorted(combinations(np.flatnonzero(sound), 2), key=distances.__getitem__)
    for first, second in pairs:
        # A pair with a third component between them is judged by the two nearer pairs.
        detours = (distances[first] ** 2 + distances[second] ** 2)[sound]
        if group[first] == group[second] or detours.min() < 0.999 * distances[first, second] ** 2:
            continue
        axis = means[second] - means[first]
        theirs = np.isin(group[mixture.labels], group[[first, second]])
        if not has_valley(points[theirs] @ axis, means[first] @ axis, means[second] @ axis, depths):
            group[group == group[second]] = group[first]
    nearest = np.where(sound, distances, np.inf).argmin(axis=1)
    return np.unique(group[nearest], return_inverse=True)[1]
