"""Which links the likelihood supports, how precisely, and whether to believe it."""

import numpy as np
from scipy.special import chdtrc

from hiddencause.noisy_or.conditioning import first_steps
from hiddencause.noisy_or.contrasts import MAX_POWER, Estimate, causal_power, critical_z
from hiddencause.noisy_or.em import EM
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.information import newton_step
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import MAX_STRENGTH, Graph, NoisyOr
from hiddencause.noisy_or.pairwise import Pairwise
from hiddencause.noisy_or.transforms import reorder

#: The chance of any false link in a whole graph.
_ALPHA = 0.02
#: A slightly wrong P(E) can imitate a weaker link than this, so an experiment must show it too.
_WEAKEST_UNSEEN = 0.1
_MAX_ROUNDS = 4


def fit_supported(learner: EM | Pairwise, ec: Estimate) -> tuple[Estimate, NoisyOr]:
    """The significant links with their errors, and the model fitted on them.

    From EC's graph, alternate between fitting the links at hand and testing every forward pair.
    """
    order = ec.graph.order
    pairs = tuple(order[ends] for ends in learner.likelihood.pairs)
    required = learner.likelihood.constraints.required[learner.likelihood.pairs]
    seen = ec.graph.links[pairs]
    model = learner.fit(ec.graph, ec.graph.strengths() > 0)
    for _ in range(_MAX_ROUNDS):
        links = model.graph.links[pairs]
        step, covariance = newton_step(learner.likelihood, model, learner.terms)
        # A link that nearly always fires has a huge λ with a huger error, which defeats the test.
        obvious = (links * seen > 0) & (np.abs(links) > 0.5) & (np.abs(seen) > 0.5)
        smallest = np.where(seen != 0, 0, -np.log1p(-_WEAKEST_UNSEEN))
        rates = -np.log1p(-np.abs(links)) + np.where(obvious, 0, step)
        rates, variances = _eliminate(rates, covariance, smallest, obvious | required)
        # Less than no firing at one value of the source means firing at the other.
        signs = np.where(links < 0, -1, 1) * np.sign(rates)
        if np.array_equal(signs, np.sign(links)):
            break
        start = Graph(order, np.zeros_like(ec.errors))
        start.links[pairs] = signs * np.minimum(-np.expm1(-np.abs(rates)), MAX_STRENGTH)
        proposal = learner.fit(start, start.strengths() > 0)
        # The step is only a linear guess, and a poor one where noisy-OR does not hold.
        if _merit(learner.likelihood, proposal) < _merit(learner.likelihood, model):
            break
        model = proposal
    errors = np.zeros_like(ec.errors)
    errors[pairs] = (1 - np.abs(model.graph.links[pairs])) * np.sqrt(variances)
    # The likelihood includes the contrast, so it cannot truly know less.
    errors = np.where(errors < np.minimum(1, ec.errors), errors, ec.errors)
    return Estimate(model.graph, np.hypot(errors, learner.weakening), ec.open), model


def _threshold(pairs: int) -> float:
    return critical_z(_ALPHA / max(1, pairs))


def _merit(likelihood: Likelihood, model: NoisyOr) -> float:
    """The log-likelihood, less what each link must gain in order to be significant."""
    graph = model.graph
    expected = likelihood.expect(graph.strengths(), reorder(model.disturbances, graph.order))
    price = _threshold(len(likelihood.pairs[0])) ** 2 / 2
    return expected.log_likelihood - price * np.count_nonzero(graph.links)


def _eliminate(
    rates: np.ndarray, covariance: np.ndarray, smallest: np.ndarray, protected: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Set the least significant rate to 0 until all pass, moving the others to their new optimum.

    Two links that could stand in for each other both look weak until one has gone. Returns the
    rates, and each one's variance at the end or when it was dropped.
    """
    threshold = _threshold(len(rates))
    kept, variances = np.ones(len(rates), dtype=bool), covariance.diagonal().copy()
    while True:
        z = np.abs(rates) / np.sqrt(variances)
        failing = np.flatnonzero(kept & ~protected & ((z < threshold) | (np.abs(rates) < smallest)))
        if not failing.size:
            return rates * kept, variances
        weakest = failing[z[failing].argmin()]
        kept[weakest] = False
        pull = covariance[weakest] / covariance[weakest, weakest]
        rates = rates - pull * rates[weakest]
        covariance = covariance - np.outer(pull, covariance[weakest])
        variances[kept] = covariance.diagonal()[kept]


def agreement_with_contrasts(experiments: Experiments, graph: Graph, slack: float = 0) -> float:
    """The p-value of the links against their randomised contrasts, which assume nothing of P(E).

    `slack` is an error that the links are known to have.
    """
    ancestors, squares = graph.ancestors(), []
    for source, target in np.argwhere(graph.links).tolist():
        blockers = first_steps(graph.links[source], ancestors[target])
        power, _, error = causal_power(experiments, source, target, blockers)
        # An empty cell gives the extreme power and an error that means little.
        if np.isfinite(error) and abs(power) < MAX_POWER:
            squares.append((power - graph.links[source, target]) ** 2 / (error**2 + slack**2))
    return float(chdtrc(len(squares), sum(squares))) if squares else 1.0
