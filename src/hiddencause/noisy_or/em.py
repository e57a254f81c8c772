"""EM with a free joint distribution of the disturbances."""

from collections.abc import Iterator

import numpy as np

from hiddencause.noisy_or.conditioning import solve_passive
from hiddencause.noisy_or.information import terms_up_to
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import MAX_STRENGTH, Graph, NoisyOr
from hiddencause.noisy_or.transforms import switch_on

_MAX_CYCLES = 200
_SMALLEST_GAIN = 0.01

#: Strengths `[value, source, target]` and P(E), both numbered by position.
Parameters = tuple[np.ndarray, np.ndarray]


def every_link(graph: Graph) -> np.ndarray:
    """Flags that give each forward pair two strengths, so that the data choose its sign."""
    return np.triu(np.ones((2, *graph.links.shape), dtype=bool), k=1)


def starting_strengths(graph: Graph, free: np.ndarray) -> np.ndarray:
    """EM multiplies strengths, so one that started at 0 would stay there."""
    return np.where(free, graph.strengths().clip(0.02, 0.95), graph.strengths())


def signed_model(graph: Graph, strengths: np.ndarray, disturbances: np.ndarray) -> NoisyOr:
    """What a pair's two strengths share fires whatever the source does: it is disturbance."""
    shared = strengths.min(axis=0)
    links = graph.by_variable((strengths[1] - strengths[0]) / (1 - shared))
    disturbances = switch_on(disturbances, 1 - (1 - shared).prod(axis=0))
    return NoisyOr.from_positions(Graph(graph.order, links), disturbances)


class EM:
    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood
        #: About how much a free P(E) takes from each link by memorising rows, as simulated.
        self.weakening = min(0.3, 0.8 * 2 ** len(likelihood.order) / likelihood.rows)

    @property
    def terms(self) -> np.ndarray:
        """The terms of log P(E) that standard errors allow for: all, while that is affordable."""
        size = len(self.likelihood.order)
        degree = size if size <= 10 else 3 if size <= 18 else 2
        return self.likelihood.admitted(terms_up_to(degree, size))

    def fit(self, start: Graph, free: np.ndarray) -> NoisyOr:
        """Fit P(E) and the strengths flagged in `free[value, source, target]`, by position."""
        cycles = climb(self.likelihood, start, free)
        objective, parameters = next(cycles)
        for _ in range(_MAX_CYCLES):
            previous, (objective, parameters) = objective, next(cycles)
            if objective - previous < _SMALLEST_GAIN:
                break
        return signed_model(start, *parameters)


def climb(
    likelihood: Likelihood, start: Graph, free: np.ndarray
) -> Iterator[tuple[float, Parameters]]:
    """Ever better parameters, each with its objective.

    Two EM steps show a direction, and SQUAREM (Varadhan and Roland, 2008) leaps along it. A leap
    that scores worse than the first step is discarded, so the objective never falls.
    """
    current = starting_strengths(start, free), _starting_disturbances(likelihood, start)
    longest_leap = 4.0
    while True:
        objective, first = em_step(likelihood, current, free)
        yield objective, current
        to_beat, second = em_step(likelihood, first, free)
        origin, middle, end = (_unbounded(each, free) for each in (current, first, second))
        step, bend = middle - origin, end - 2 * middle + origin
        leap = float(np.clip(np.sqrt(step @ step / (bend @ bend + 1e-300)), 1, longest_leap))
        landing = _bounded(origin + 2 * leap * step + leap**2 * bend, current[0], free)
        objective, current = em_step(likelihood, landing, free)
        if not objective >= to_beat:
            current, longest_leap = second, max(1.0, leap / 2)
        elif leap == longest_leap:
            longest_leap *= 2


def _starting_disturbances(likelihood: Likelihood, start: Graph) -> np.ndarray:
    """ID's solution where the passive rows are plentiful, else independent disturbances."""
    size = len(start.order)
    independent = switch_on(np.eye(1, 1 << size)[0], np.full(size, 0.3))
    blend = solve_passive(likelihood.experiments, start) + 100 * 2**size * independent
    return _normalised(likelihood, blend)


def _normalised(likelihood: Likelihood, table: np.ndarray) -> np.ndarray:
    """The nearest P(E) in which the exogenous variables, which come first, are independent."""
    table = table.reshape(-1, 1 << likelihood.constraints.exogenous.sum()) / table.sum()
    return np.outer(table.sum(axis=1), table.sum(axis=0)).ravel()


def em_step(
    likelihood: Likelihood, parameters: Parameters, free: np.ndarray
) -> tuple[float, Parameters]:
    """The objective at `parameters`, and the parameters after one E-step and M-step.

    One imaginary row, spread over all states, keeps every entry of P(E) above 0.
    """
    strengths, disturbances = parameters
    expected = likelihood.expect(strengths, disturbances)
    objective = expected.log_likelihood + np.log(disturbances).mean()
    disturbances = disturbances * expected.gradient + 1 / len(disturbances)
    tried = free & (expected.trials > 0)
    strengths = strengths.copy()
    fired = strengths[tried] * expected.hits[tried] / expected.trials[tried]
    strengths[tried] = fired.clip(1e-12, MAX_STRENGTH)
    return objective, (strengths, _normalised(likelihood, disturbances))


def _unbounded(parameters: Parameters, free: np.ndarray) -> np.ndarray:
    strengths, disturbances = parameters
    return np.log(np.concatenate([disturbances, strengths[free] / (1 - strengths[free])]))


def _bounded(point: np.ndarray, fixed: np.ndarray, free: np.ndarray) -> Parameters:
    logs, log_odds = np.split(point, [1 << free.shape[1]])
    disturbances = np.exp((logs - logs.max()).clip(min=-100))
    strengths = fixed.copy()
    strengths[free] = np.minimum(1 / (1 + np.exp(-log_odds.clip(min=-25))), MAX_STRENGTH)
    return strengths, disturbances / disturbances.sum()
