"""From experiments to links: the named learners, and the choice among them."""

import logging
from dataclasses import dataclass

import numpy as np

from hiddencause.errors import InputError
from hiddencause.noisy_or.adequacy import frequencies_p_value
from hiddencause.noisy_or.conditioning import ec_links, id_links
from hiddencause.noisy_or.contrasts import Estimate
from hiddencause.noisy_or.em import EM
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.ordering import Ordering, chains
from hiddencause.noisy_or.pairwise import Pairwise
from hiddencause.noisy_or.support import agreement_with_contrasts, fit_supported
from hiddencause.noisy_or.transforms import require_table_fits

logger = logging.getLogger(__name__)

METHODS = ("id", "ec", "em", "pairwise")
#: Beyond this, the pairwise fit takes about a minute, or more, and is only run when asked for.
_MAX_DEFAULT_PAIRWISE = 20
#: Rows for each state at which a free P(E) is safe, and at which it is still usable.
_AMPLE_ROWS, _FEWEST_ROWS = 200, 30
#: From this many variables on, a fit takes long enough to be announced.
_SLOW = 18


@dataclass(frozen=True, eq=False)
class Learned:
    method: str
    estimate: Estimate
    #: None for ID and EC, whose P(E) is only worked out when a prediction needs it.
    model: NoisyOr | None = None
    #: Why this method was used.
    reason: str = "It was asked for."
    #: The best model with an unrestricted P(E), if one was fitted on the way.
    free_fit: NoisyOr | None = None


def check_method(method: str, variables: int) -> None:
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. The methods are: {', '.join(METHODS)}.")
    if method != "ec":
        require_table_fits(variables, f"The method {method!r}", "Use 'ec', which needs no table.")


def learn(experiments: Experiments, ordering: Ordering, method: str | None) -> Learned:
    ec, order = ec_links(experiments, ordering), ordering.order
    if ec.open.any() and method != "ec":
        absorbed = chains(ec.may_link)[:, ec.open.any(axis=1)].any(axis=1)
        is_set = experiments.randomised.any(axis=0) | experiments.constraints.exogenous
        if method == "id" or (is_set & absorbed).any():
            reason = "Some pairs are open, and only EC keeps them from biasing the other links."
            if method is not None:
                logger.warning("Used 'ec' and not %r. %s", method, reason)
            return Learned("ec", ec, reason=reason)
        # No experiment reaches the sources of the open links, so they are just more disturbance.
        experiments = experiments.without_links_from(np.asarray(absorbed))
    if method == "id":
        return Learned(method, id_links(experiments, order))
    if method is None:
        return _learn_what_rows_support(experiments, ec)
    if method == "ec":
        return Learned(method, ec)
    learner = EM if method == "em" else Pairwise
    estimate, model = fit_supported(learner(_announced(experiments, order)), ec)
    return Learned(method, estimate, model, free_fit=model if method == "em" else None)


def _learn_what_rows_support(experiments: Experiments, ec: Estimate) -> Learned:
    size, rows = len(experiments.variables), experiments.rows
    if size > _MAX_DEFAULT_PAIRWISE:
        reason = f"Above {_MAX_DEFAULT_PAIRWISE} variables, a table of all states is too slow."
        return Learned("ec", ec, reason=reason)
    if rows < 10 * size**2:
        reason = f"{rows:,.0f} rows are too few to fit the joint distribution of the disturbances."
        return Learned("ec", ec, reason=reason)

    likelihood = _announced(experiments, ec.graph.order)
    states = f"for all {2**size:,} states of the disturbances"
    if rows_are_ample(rows, size):
        return _em_unless_contradicted(experiments, likelihood, ec, f"The rows suffice {states}.")

    estimate, model = fit_supported(Pairwise(likelihood), ec)
    em_is_usable = rows >= _FEWEST_ROWS * 2**size
    if agreement_with_contrasts(experiments, model.graph) > 0.02 and not (
        em_is_usable and _misses_frequencies(experiments, model)
    ):
        return Learned("pairwise", estimate, model, f"The rows are too few {states}.")
    failed = "and a pairwise fit contradicts the experiments."
    if em_is_usable:
        reason = f"The rows just suffice {states}, {failed}"
        return _em_unless_contradicted(experiments, likelihood, ec, reason)
    return Learned("ec", ec, reason=f"The rows are too few {states}, {failed}")


def _em_unless_contradicted(
    experiments: Experiments, likelihood: Likelihood, ec: Estimate, reason: str
) -> Learned:
    """Where noisy-OR does not hold, EM's links can be anything; EC's are still real effects."""
    learner = EM(likelihood)
    estimate, model = fit_supported(learner, ec)
    if agreement_with_contrasts(experiments, model.graph, learner.weakening) < 1e-4:
        return Learned("ec", ec, reason="EM's links contradict the experiments.", free_fit=model)
    return Learned("em", estimate, model, reason, free_fit=model)


def _misses_frequencies(experiments: Experiments, model: NoisyOr) -> bool:
    p_value = frequencies_p_value(experiments, model)
    return p_value is not None and p_value < 0.01


def rows_are_ample(rows: float, variables: int) -> bool:
    """A free P(E) weakens links by about 2ⁿ/rows, which must stay below their error, 2/√rows."""
    return rows >= max(_AMPLE_ROWS * 2**variables, 4**variables / 4)


def _announced(experiments: Experiments, order: np.ndarray) -> Likelihood:
    if len(order) >= _SLOW:
        logger.warning("Fitting all 2^%d states; this may take a minute.", len(order))
    return Likelihood(experiments, order)


def predicting_learner(experiments: Experiments, order: np.ndarray) -> EM | Pairwise:
    """A free P(E) harms predictions far less than it harms links, so fewer rows suffice."""
    learner = EM if experiments.rows >= _FEWEST_ROWS * 2 ** len(order) else Pairwise
    return learner(_announced(experiments, order))


def fit_disturbances(experiments: Experiments, graph: Graph) -> NoisyOr:
    """P(E) from all the rows, with the links held fixed."""
    nothing_free = np.zeros((2, *graph.links.shape), dtype=bool)
    return predicting_learner(experiments, graph.order).fit(graph, nothing_free)
