"""What randomising one variable does to another: causal power, and the causal order."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from statistics import NormalDist

import numpy as np

from hiddencause.errors import InputError
from hiddencause.noisy_or.experiments import NOBODY, Experiments
from hiddencause.noisy_or.model import Graph
from hiddencause.numerics.compiled import kernel

#: Contrasts stop here: behind a link that always fires, the disturbance could never be seen.
MAX_POWER = 0.99
#: The chance, over all pairs, of refusing data from an acyclic system as cyclic.
_CYCLE_ALPHA = 1e-4


@dataclass(frozen=True, eq=False)
class Estimate:
    """Links with their uncertainty."""

    graph: Graph
    #: Standard error of each forward `[source, target]`, linked or not; inf if it is untested.
    errors: np.ndarray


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
    return _mantel_haenszel(experiments.tally(source, target, blockers))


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


def total_effects(experiments: Experiments) -> np.ndarray:
    """|z| of each `[source, target]` with no path blocked."""
    size = len(experiments.variables)
    effects = np.zeros((size, size))
    for source, target in np.argwhere(~np.eye(size, dtype=bool)).tolist():
        effects[source, target] = abs(causal_power(experiments, source, target)[1])
    return effects


def causal_order(effects: np.ndarray) -> np.ndarray:
    """Put causes before effects, trusting the clearest total effects first."""
    size = len(effects)
    no_later = np.eye(size, dtype=bool)
    for pair in np.argsort(-effects, axis=None, kind="stable").tolist():
        first, second = divmod(pair, size)
        if not (no_later[first, second] or no_later[second, first]):
            no_later[no_later[:, first] & ~no_later[:, second]] |= no_later[second]
    return np.argsort(no_later.sum(axis=0))


def refuse_cycles(effects: np.ndarray, variables: tuple[str, ...]) -> None:
    clear = effects > critical_z(_CYCLE_ALPHA / effects.size)
    causes = {target: np.flatnonzero(column).tolist() for target, column in enumerate(clear.T)}
    try:
        TopologicalSorter(causes).prepare()
    except CycleError as error:
        cycle = " -> ".join(variables[variable] for variable in error.args[1])
        raise InputError(
            f"The experiments imply a cycle: {cycle}. Randomising each of these clearly changes "
            "the next, and a noisy-OR model has no feedback. Check that `intervened` names what "
            "was really randomised, or leave out a variable of the cycle."
        ) from None
