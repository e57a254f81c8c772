"""The two learners that read each link from one conditional contrast: ID and EC."""

from dataclasses import replace

import numpy as np

from hiddencause.errors import InputError
from hiddencause.noisy_or.contrasts import Estimate, causal_power, link_threshold
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.ordering import Ordering, chains, clear_effects
from hiddencause.noisy_or.patterns import StateCounts, count_states
from hiddencause.noisy_or.transforms import inverse, silence_table


def id_links(experiments: Experiments, order: np.ndarray) -> Estimate:
    """Follow the identifiability proof: block everything between the two ends, keep every link."""
    links, errors = np.zeros((2, len(order), len(order)))
    allowed = experiments.constraints.allowed
    for last, target in enumerate(order):
        for first, source in enumerate(order[:last]):
            if not allowed[source, target]:
                continue
            between = order[first + 1 : last]
            power, _, error = causal_power(experiments, source, target, between)
            links[source, target], errors[source, target] = power, error
    return Estimate(Graph(order, links), errors, np.zeros_like(allowed))


def id_disturbances(experiments: Experiments, graph: Graph) -> NoisyOr:
    """Solve the proof's triangular system for P(E), from the passive rows alone."""
    solution = solve_passive(count_states(experiments, graph.order), graph)
    if not solution.any():
        raise InputError("The method 'id' predicts from passive rows that have no empty cell.")
    return NoisyOr.from_positions(graph, solution / solution.sum())


def solve_passive(experiments: list[StateCounts], graph: Graph) -> np.ndarray:
    """How many passive rows had each state of the disturbances, by position."""
    passive = np.zeros(1 << len(graph.order))
    for randomised, states, counts in experiments:
        if not randomised.any():
            passive[states] = counts
    return inverse(passive, silence_table(graph.strengths())).clip(min=0)


def ec_links(experiments: Experiments, ordering: Ordering) -> Estimate:
    """Efficient conditioning: block only the paths that exist, and keep significant links.

    An open pair is blocked as if it were a link, which does no harm if it is not.
    """
    size, (_, _, allowed, required) = len(ordering.order), experiments.constraints
    links, errors, statistics = np.zeros((3, size, size))
    is_open = ordering.unseen.copy()
    may_link, ancestors = is_open.copy(), np.zeros((size, size), dtype=bool)
    threshold, covered = link_threshold(size), experiments.comparisons.covered

    def reaches(source: int, target: int, blockers: np.ndarray) -> bool:
        """Estimate the link, and say whether the source may still act on the target."""
        if not covered[source, target]:
            return bool(is_open[source, target])
        power, z, error = causal_power(experiments, source, target, blockers)
        acts = abs(z) > threshold or required[source, target]
        if allowed[source, target]:
            links[source, target], errors[source, target] = power * acts, error
            may_link[source, target], statistics[source, target] = acts, abs(z)
        return bool(acts)

    def untangle(source: int, reached: np.ndarray, blockers: np.ndarray) -> None:
        """Within a knot, a path from the source passes only variables that it reaches."""
        leads = chains(ordering.may_affect[np.ix_(reached, reached)])
        for place in np.argsort(leads.sum(axis=0)):
            target = reached[place]
            between = leads[:, place] & may_link[source, reached] & (reached != target)
            if not (between & leads[place]).any():
                reaches(source, target, np.append(blockers, reached[between]))
            elif allowed[source, target] and not no_cycle_allows[source, target]:
                links[source, target] = 0
                is_open[source, target] = may_link[source, target] = True

    no_cycle_allows = ~covered & ~ordering.unseen
    earlier: list[int] = []
    mates = np.zeros((size, size), dtype=bool)
    for knot in (each.tolist() for each in ordering.knots):
        earlier += knot
        mates[np.ix_(knot, knot)] = True
        leading = np.zeros(size, dtype=bool)
        # Nearest sources first, so that every indirect path is known before it must be blocked.
        for source in reversed(earlier):
            # Any other member of the source's own knot may turn out to lead here too.
            nearby = leading if source in knot else leading | mates[source]
            blockers = first_steps(may_link[source], nearby)
            reached = [each for each in knot if each != source and reaches(source, each, blockers)]
            if len(reached) > 1:
                untangle(source, np.array(reached), blockers)
            if reached and source not in knot and may_link[source, reached].any():
                leading |= ancestors[source]
        leading[knot] = True
        ancestors[knot] = leading
    graph = Graph(_sorted_within_knots(ordering, links), links)
    return Estimate(graph, errors, is_open, statistics)


def _sorted_within_knots(ordering: Ordering, links: np.ndarray) -> np.ndarray:
    """An order in which every link runs forward. One that would close a cycle is removed."""
    order = []
    for knot in ordering.knots:
        inside = np.ix_(knot, knot)
        leads = chains(links[inside] != 0)
        links[inside] *= ~leads.T
        order.append(knot[np.argsort(leads.sum(axis=0))])
    return np.concatenate(order)


def reopened(experiments: Experiments, estimate: Estimate, effects: np.ndarray) -> Estimate:
    """An effect that was good enough for the order may be too faint to rule out its reverse."""
    _, _, allowed, required = experiments.constraints
    shown = chains((estimate.graph.links != 0) | required | clear_effects(effects))
    unseen = allowed & ~experiments.comparisons.covered & ~shown.T
    return replace(estimate, open=estimate.open | unseen)


def first_steps(links_from_source: np.ndarray, ancestors_of_target: np.ndarray) -> np.ndarray:
    """Where each indirect path begins. Blocking a later step would leave the estimate biased."""
    return np.logical_and(links_from_source, ancestors_of_target).nonzero()[0]
