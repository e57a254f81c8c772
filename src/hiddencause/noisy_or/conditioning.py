"""The two learners that read each link from one conditional contrast: ID and EC."""

import numpy as np

from hiddencause.noisy_or.contrasts import Estimate, causal_power, link_threshold
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.likelihood import StateCounts, count_states
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.transforms import inverse, silence_table


def id_links(experiments: Experiments, order: np.ndarray) -> Estimate:
    """Follow the identifiability proof: block everything between the two ends, keep every link."""
    links, errors = np.zeros((2, len(order), len(order)))
    for last, target in enumerate(order):
        for first, source in enumerate(order[:last]):
            between = order[first + 1 : last]
            power, _, error = causal_power(experiments, source, target, between)
            links[source, target], errors[source, target] = power, error
    return Estimate(Graph(order, links), errors)


def id_disturbances(experiments: Experiments, graph: Graph) -> NoisyOr:
    """Solve the proof's triangular system for P(E), from the passive rows alone."""
    solution = solve_passive(count_states(experiments, graph.order), graph)
    return NoisyOr.from_positions(graph, solution / solution.sum())


def solve_passive(experiments: list[StateCounts], graph: Graph) -> np.ndarray:
    """How many passive rows had each state of the disturbances, by position."""
    passive = np.zeros(1 << len(graph.order))
    for randomised, states, counts in experiments:
        if not randomised.any():
            passive[states] = counts
    return inverse(passive, silence_table(graph.strengths())).clip(min=0)


def ec_links(experiments: Experiments, order: np.ndarray) -> Estimate:
    """Efficient conditioning: block only the paths that exist, and keep significant links."""
    size = len(order)
    links, errors = np.zeros((2, size, size))
    ancestors = np.zeros((size, size), dtype=bool)
    threshold = link_threshold(size)
    for last, target in enumerate(order.tolist()):
        # Nearest sources first, so that every indirect path is known before it must be blocked.
        for source in reversed(order[:last].tolist()):
            blockers = first_steps(links[source], ancestors[target])
            power, z, errors[source, target] = causal_power(experiments, source, target, blockers)
            if abs(z) > threshold:
                links[source, target] = power
                ancestors[target] |= ancestors[source]
                ancestors[target, source] = True
    return Estimate(Graph(order, links), errors)


def first_steps(links_from_source: np.ndarray, ancestors_of_target: np.ndarray) -> np.ndarray:
    """Where each indirect path begins. Blocking a later step would leave the estimate biased."""
    return np.logical_and(links_from_source, ancestors_of_target).nonzero()[0]
