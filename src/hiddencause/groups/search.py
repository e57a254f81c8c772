"""Split the rows while that pays, join what no valley separates, and judge what is left."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hiddencause.groups.mixture import Mixture, fit_mixture
from hiddencause.groups.pursuit import ALIKE, best_cuts, clumpy_directions, unit
from hiddencause.groups.rival import gain_beside_curves, lumpiness
from hiddencause.groups.valleys import CLEAR, LIKELY, PROMISING, has_valley, separate_groups
from hiddencause.groups.view import View

MOST_COMPONENTS = 8
#: A group has at least so many rows, and this share of them.
FEWEST_ROWS, _SMALLEST_SHARE = 8, 0.03
_CLEAR_OF_LIMIT = 1.25
#: The pursuit starts from the leading principal axes and from the columns that are most in view.
_PRINCIPAL_AXES, _MOST_STARTS = 4, 64
#: So many cuts get so many steps of EM, and the best of them gets more.
_FIRST_TRIALS, _LATER_TRIALS, _STEPS = (3, 2), (5, 8), 40
#: So many of a table's best cuts are examined for a valley; most tables end there.
_FIRST_CUTS = 6
#: The share of a group's price that the first split must gain.
_FIRST_SPLIT = 0.9
#: Splits in a row that may bring no better grouping; one more once there is any.
_PATIENCE = 2
#: The least evidence, in nats.
_MARGIN = 3.0


@dataclass(frozen=True)
class Candidate:
    mixture: Mixture
    #: The group of each component.
    groups: np.ndarray
    #: Nats that the groups save on the rows.
    gain: float
    #: Nats that their means cost.
    price: float
    lumpiness: float

    @property
    def evidence(self) -> float:
        return float(self.gain / self.lumpiness - self.price)

    @property
    def is_tail(self) -> bool:
        """A long tail would make a smaller group yet, and so ends up at the least size allowed."""
        sizes = np.bincount(self.groups[self.mixture.labels])
        return bool(sizes.min() < _CLEAR_OF_LIMIT * _SMALLEST_SHARE * sizes.sum())


def best_grouping(view: View) -> Candidate | None:
    rows, size = view.scores.shape
    fewest = max(FEWEST_ROWS, int(_SMALLEST_SHARE * rows))
    # A group's mean is likely to differ in a few columns, and in the rest only by chance.
    price = size + 2 * np.log(rows)
    # With many columns for each row, any cut can be made to look clean.
    freedom = (1 - (size + view.covariates.shape[1]) / rows) ** 2
    mixture = fit_mixture(view.scores, view.covariates, np.ones((rows, 1)), 1)
    candidates: list[Candidate] = []
    idle, record = 0, 0.0
    while mixture.size < MOST_COMPONENTS and idle < _PATIENCE + (record > 0):
        # A later split may pay only with the next one, but the first must nearly pay by itself.
        needed = mixture.gain + price / 2 if mixture.size > 1 else _FIRST_SPLIT * price / freedom
        larger = _split(view, mixture, fewest, needed)
        if larger is None:
            break
        mixture, idle = larger, idle + 1
        groups = separate_groups(mixture, fewest, LIKELY)
        if not groups.any():
            continue
        memberships = mixture.memberships @ np.eye(groups.max() + 1)[groups]
        gain = freedom * gain_beside_curves(view, memberships)
        # Curves explain the clumps. A near miss may be one cut through three groups.
        if gain < -3 * _MARGIN and not candidates:
            break
        if gain < 0 or not (candidates or separate_groups(mixture, fewest, CLEAR).any()):
            continue
        price_of_all, lumps = groups.max() * price, lumpiness(mixture.residuals)
        candidates.append(Candidate(mixture, groups, gain, price_of_all, lumps))
        # Groups that are yet to be split are lumps too, so lumpiness must not end the search.
        if gain - price_of_all > record:
            idle, record = 0, gain - price_of_all
    # A real group is seldom quite normal, so its halves gain a little. They must gain more.
    accepted = (each for each in candidates if each.evidence > _MARGIN and not each.is_tail)
    return max(accepted, key=lambda each: each.evidence - each.price, default=None)


def _split(view: View, mixture: Mixture, fewest: int, needed: float) -> Mixture | None:
    """The best mixture with one component cut in two, if it has the `needed` gain."""
    most, steps = _LATER_TRIALS if mixture.size > 1 else _FIRST_TRIALS
    trials: list[Mixture] = []
    tried: list[tuple[int, np.ndarray]] = []
    for _, component, direction, moved in sorted(_cuts(view, mixture, fewest), key=lambda c: -c[0]):
        if any(other == component and abs(way @ direction) > ALIKE for other, way in tried):
            continue
        tried.append((component, direction))
        labels = mixture.labels.copy()
        labels[moved] = mixture.size
        start = np.eye(mixture.size + 1)[labels]
        trials.append(fit_mixture(view.scores, view.covariates, start, steps))
        if len(trials) == most:
            break
    best = max(trials, key=lambda trial: trial.gain, default=None)
    if best is None or best.gain < needed:
        return None
    return fit_mixture(view.scores, view.covariates, best.memberships, _STEPS)


def _cuts(
    view: View, mixture: Mixture, fewest: int
) -> Iterator[tuple[float, int, np.ndarray, np.ndarray]]:
    """Each with its gain, its component, its direction and the rows beyond it."""
    principal = np.eye(view.scores.shape[1])[:_PRINCIPAL_AXES]
    in_view = np.argsort(-(view.axes**2).sum(axis=1))[:_MOST_STARTS]
    starts = unit(np.vstack([principal, view.axes[in_view]]) @ np.linalg.inv(mixture.whitener).T)
    pursued = clumpy_directions(mixture.residuals, starts, fewest)
    for component in range(mixture.size):
        members = np.flatnonzero(mixture.labels == component)
        if len(members) < 2 * fewest:
            continue
        own, directions = mixture.residuals[members], [starts[: len(principal)], pursued]
        if mixture.size > 1:
            # A component that holds two groups is wider than the others in that direction.
            directions.append(np.linalg.eigh(own.T @ own)[1][:, -1:].T)
            # Its columns are worth a cut too, now that some groups are likely.
            directions.append(starts[len(principal) :])
        ways = np.vstack(directions)
        projections = ways @ own.T
        gains, cuts = best_cuts(projections, fewest)
        for at in np.argsort(-gains)[: None if mixture.size > 1 else _FIRST_CUTS]:
            along, beyond = projections[at], projections[at] > cuts[at]
            if fewest <= beyond.sum() <= len(beyond) - fewest and (
                mixture.size > 1
                or has_valley(along, along[~beyond].mean(), along[beyond].mean(), PROMISING)
            ):
                yield gains[at], component, ways[at], members[beyond]
