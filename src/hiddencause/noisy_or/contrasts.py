"""What setting one variable does to another: causal power."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from hiddencause.noisy_or.experiments import NOBODY, Experiments
from hiddencause.noisy_or.model import Graph
from hiddencause.numerics.compiled import kernel

#: Contrasts stop here: behind a link that always fires, the disturbance could never be seen.
MAX_POWER = 0.99
#: A 95% interval reaches this many standard errors to each side.
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Estimate:
    """Links with their uncertainty."""

    graph: Graph
    #: Standard error of each forward `[source, target]`, linked or not; inf if it is untested.
    errors: np.ndarray
    #: `[source, target]`: the experiments do not determine this link. It is 0 in the graph.
    open: np.ndarray
    #: The |z| by which EC chose each link.
    z: np.ndarray | None = None

    @property
    def may_link(self) -> np.ndarray:
        return (self.graph.links != 0) | self.open


def critical_z(alpha: float) -> float:
    """The |z| whose two-sided p-value is `alpha`."""
    return -NormalDist().inv_cdf(alpha / 2)


def link_threshold(variables: int) -> float:
    """The |z| that a link needs: less than one false link is expected in a whole graph."""
    return critical_z(min(0.05, 1 / (variables * (variables - 1))))


def causal_power(
    experiments: Experiments, source: int, target: int, blockers: np.ndarray = NOBODY
) -> tuple[float, float, float]:
    """Cheng's causal power with a learned sign, its z statistic and its standard error.

    Blockers are held at 0 whatever the signs of their links: only that value says that nothing
    fired, and so leaves the source independent of the disturbances.
    """
    arms = experiments.tally(source, target, blockers)
    if len(experiments.comparisons.controls[source]):
        controlled = experiments.tally_controls(source, target, blockers)
        if _prefers_controls(arms, controlled):
            return _against_controls(controlled)
    return _mantel_haenszel(arms)


@kernel
def _prefers_controls(arms: np.ndarray, controlled: np.ndarray) -> bool:
    """Which comparison is the more precise, judged by its rows and not by what they show."""
    off, on = arms[:, 0, 2], arms[:, 1, 2]
    treated, controls = controlled[:, :2, 2].sum(axis=1), controlled[:, 2:, 2].sum(axis=1)
    changed = np.where(controlled[:, 0, 2] > 0, controlled[:, 3, 2], controlled[:, 2, 2])
    by_controls = changed**2 * treated / (controls * (treated + controls) + 1e-300)
    return by_controls.sum() > (off * on / (off + on + 1e-300)).sum()


@kernel
def _mantel_haenszel(strata: np.ndarray) -> tuple[float, float, float]:
    zeros_if_off = zeros_if_on = null_variance = spread = 0.0
    for stratum in strata:
        n0, a0, n1, a1 = stratum[0, 0], stratum[0, 1], stratum[1, 0], stratum[1, 1]
        rows, zeros = n0 + n1, a0 + a1
        if n0 > 0 and n1 > 0 and rows > 1:
            zeros_if_off += a0 * n1 / rows
            zeros_if_on += a1 * n0 / rows
            null_variance += n0 * n1 * zeros * (rows - zeros) / (rows**2 * (rows - 1))
            spread += (n0 * n1 * zeros - a0 * a1 * rows) / rows**2
    if null_variance <= 0:
        # A target that is never 1 shows that nothing fires; one that is never 0 shows nothing.
        return 0.0, 0.0, 1 / zeros_if_off if zeros_if_off > 0 else np.inf
    difference = zeros_if_off - zeros_if_on
    larger, smaller = max(zeros_if_off, zeros_if_on), min(zeros_if_off, zeros_if_on)
    power = max(-MAX_POWER, min(difference / larger, MAX_POWER))
    # Greenland and Robins' variance of a pooled ratio; half a row stands in for an empty cell.
    error = np.sqrt(spread * max(smaller, 0.5) / larger**3)
    return power, difference / np.sqrt(null_variance), error


@kernel
def _against_controls(strata: np.ndarray) -> tuple[float, float, float]:
    """The same three numbers when the source was held at one value, as in a knock-out.

    Holding it changes only the rows that would have had the other value. The controls show those
    rows as they were. The held rows, less the controls that had the held value anyway, show the
    same rows changed. These two arms share their disturbances, as if they had been randomised.
    """
    held = int(strata[:, 1, 2].sum() > 0)
    # `[held rows, controls alike, other controls][target is 0]`, with strata weighted as by
    # Mantel and Haenszel; and the weight of each cell in a variance.
    cells, spreads = np.zeros((3, 2)), np.zeros((len(strata), 3, 2))
    sizes = np.ones((len(strata), 2))
    for number, stratum in enumerate(strata):
        treated, controls = stratum[held, 2], stratum[2, 2] + stratum[3, 2]
        if treated > 0 and controls > 0:
            sizes[number, 0], sizes[number, 1] = treated, controls
            for group, arm in enumerate((held, 2 + held, 3 - held)):
                weight = (treated if group else controls) / (treated + controls)
                for zero, rows in enumerate((stratum[arm, 0] - stratum[arm, 1], stratum[arm, 1])):
                    cells[group, zero] += weight * rows
                    spreads[number, group, zero] = rows
    rows_changed, rows_other = cells[0].sum() - cells[1].sum(), cells[2].sum()
    if rows_changed <= 0 or rows_other <= 0:
        return 0.0, 0.0, np.inf
    changed, other = (cells[0, 1] - cells[1, 1]) / rows_changed, cells[2, 1] / rows_other
    pooled = (cells[0, 1] + cells[1, 1] + cells[2, 1]) / cells.sum()
    if pooled <= 0 or max(changed, other) <= 0:
        return 0.0, 0.0, np.inf
    if pooled >= 1:
        return 0.0, 0.0, 2 / min(rows_changed, rows_other)

    def error(
        share_changed: float, share_other: float, by_changed: float, by_other: float
    ) -> float:
        """Of `by_changed * changed - by_other * other`, from each row's influence on it."""
        variance = 0.0
        for number in range(len(sizes)):
            sums, squares = np.zeros(2), np.zeros(2)
            for group in range(3):
                for zero in range(2):
                    influence = by_changed * (zero - share_changed) / rows_changed
                    if group == 2:
                        influence = by_other * (zero - share_other) / rows_other
                    sums[min(group, 1)] += spreads[number, group, zero] * influence
                    squares[min(group, 1)] += spreads[number, group, zero] * influence**2
            weights = sizes[number, ::-1] / sizes[number].sum()
            variance += (weights**2 * (squares - sums**2 / sizes[number])).sum()
        return np.sqrt(max(variance, 0.0))

    # Without a link both arms have one share, which all the controls that are left estimate.
    null = (cells[0, 1] + cells[2, 1] - cells[1, 1]) / (rows_changed + rows_other)
    null = min(max(null, 0.0), 1.0)
    sign = 1 if held == 0 else -1
    z = sign * (changed - other) / max(error(null, null, 1.0, 1.0), 1 / rows_other)
    changed = max(changed, 0.0)
    larger = max(changed, other)
    power = max(-MAX_POWER, min(sign * (changed - other) / larger, MAX_POWER))
    spread = error(changed, other, other / larger**2, changed / larger**2)
    return power, z, max(spread, 1 / (larger * rows_other))
