"""Search from a graph and from factors, and keep the shorter model."""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.code import edge_density
from hiddencause.cdhc.model.posterior import Model, confounders_of, observed_dag
from hiddencause.cdhc.search.calibration import (
    at_effective_rows,
    refitted,
    with_best_error,
    with_error,
    with_error_of,
)
from hiddencause.cdhc.search.cancellation import without_cancellation
from hiddencause.cdhc.search.factors import Spectrum, factor_models, relinked
from hiddencause.cdhc.search.fitter import CLOSE, DECISIVE, Fitter
from hiddencause.cdhc.search.loop import Search
from hiddencause.cdhc.search.verdict import Alternative, Verdict, judge
from hiddencause.learners.factors import FEWEST_CHILDREN
from hiddencause.learners.order_search import least_predictable_first

#: A much longer table is first searched as if it had this many rows. With very many, the
#: slightest misfit earns an edge, and such edges trap the search.
_FIRST_ROWS = 1000.0
#: The base graph is searched again, up to this often, while that saves this many nats.
_MOST_ATTEMPTS, _STILL_FALLING = 10, 10.0
#: The share of what its edges cost that a graph may gain or lose by a change of start.
_REACH = 1 / 3


class Outcome(NamedTuple):
    verdict: Verdict
    #: The score of the shortest model without confounders.
    base_score: float
    alternatives: list[Alternative]


def shortest_model(fitter: Fitter) -> Outcome:
    fitter.progress.stage = "learning a graph"
    graph = first_graph(fitter)
    if len(fitter.design.curve_owners):
        fitter.curve_rows = fitter.approximation(graph).effective_rows
    base_score, cost = fitter.score(graph), fitter.length(graph) - graph.misfit[0]
    factors = _factor_starts(fitter, graph, base_score, fitter.everywhere)
    if not factors and 0.5 < (crowded := _crowded(graph)).mean() < 1:
        factors = _factor_starts(fitter, graph, base_score, crowded)
    factor_score = fitter.score(factors[0]) if factors else np.inf

    exact = graph
    verdicts: list[Verdict] = []
    alternatives: list[Alternative] = []
    if factor_score > base_score - _REACH * cost - DECISIVE:
        plain = exact = searched(fitter, graph)
        if fitter.design.rounding_error.any():
            exact = searched(fitter, with_error(fitter, plain))
        graph = with_best_error(fitter, at_effective_rows(fitter, exact))
        graph = searched(fitter, graph) if fitter.is_noisy(graph) else graph
        base_score = fitter.score(graph)
        # Causes added to a graph one at a time catch up from far only where edges matter.
        reach = np.interp(edge_density(factors[0]), [0, 1], [CLOSE, DECISIVE]) if factors else 0
        if factor_score > base_score - reach:
            model = _from_graph(fitter, plain, graph, alternatives)
            verdicts.append(_concluded(fitter, model, alternatives))
            best = verdicts[0]
            if not factors and best.accepted and _is_tangled(best.model):
                factors = _factor_starts(fitter, best.model, best.score, _crowded(best.model))
                factor_score = fitter.score(factors[0]) if factors else np.inf
    if factors and all(factor_score < each.score + DECISIVE for each in verdicts):
        verdicts.append(_concluded(fitter, _grown(fitter, factors[0], alternatives), alternatives))
    verdicts.append(Verdict(graph, base_score, {}, []))

    best = min(verdicts, key=lambda each: round(each.score, 2))
    for verdict in verdicts:
        behind = verdict.score - best.score
        alternatives += [
            each._replace(shortfall=each.shortfall + behind) for each in verdict.earlier
        ]
    for model in [*factors, *(each.model for each in verdicts if each.accepted)]:
        if model is not best.model and (behind := fitter.score(model) - best.score) > 0:
            alternatives.append(Alternative(model, list(confounders_of(model)), behind))
    # Misfit can stand in for a whole graph, since each edge pays for its place. Where that is
    # hardly shorter, the graph says more.
    is_loose = not best.accepted and best.model.data.rows < exact.data.rows
    if is_loose and fitter.score(exact) < best.score + CLOSE / 2:
        best = best._replace(model=exact)
    if fitter.variant.revisit:
        best = best._replace(model=without_cancellation(fitter, best.model))
    return Outcome(best, min(each.score for each in verdicts if not each.accepted), alternatives)


def first_graph(fitter: Fitter) -> Model:
    """A model without confounders, from one descent of the base learner."""
    rows = fitter.observed.rows
    if rows > 2 * _FIRST_ROWS and fitter.variant.approximate:
        rows = _FIRST_ROWS
    model = fitter.built(fitter.empty_parameters(), rows)
    if fitter.variant.learner:
        fitter.relearn(model, fitter.variant.learner)
    else:
        model.order[:] = fitter.constraints.ordered(least_predictable_first(fitter.observed))
        if fitter.variant.name_children:
            # The first edge of all is dearer by this much than those of a graph.
            model.data.prices[: len(model.order), :-1] -= np.log(len(model.order))
        fitter.reorder(model, fitter.everywhere, kicks=0)
    return fitter.renewed(model)


def searched(fitter: Fitter, model: Model) -> Model:
    """`model` after searching all orders again and again, as prices follow from the graph."""
    for attempt in range(0 if fitter.variant.learner else _MOST_ATTEMPTS):
        model, before = fitter.renewed(model), fitter.length(model)
        fitter.reorder(model, fitter.everywhere, len(model.order), salt=-2 - attempt)
        if fitter.length(model) > before - _STILL_FALLING:
            break
    return fitter.renewed(model)


def _from_graph(
    fitter: Fitter, plain: Model, graph: Model, alternatives: list[Alternative]
) -> Model:
    """Add causes to a graph. `plain` takes the columns as exact, and `graph` has their errors.

    With errors, the best child of a cause stands in for it so well that it leaves no clique behind.
    So causes are first sought without them.
    """
    model = _grown(fitter, plain, alternatives)
    if not graph.error.any():
        return model
    if confounders_of(model):
        model = with_error_of(fitter, model, graph)
        verdict = judge(fitter, _grown(fitter, model, alternatives))
        if verdict.score < fitter.score(graph):
            graph = fitter.renewed(verdict.model)
    return _grown(fitter, graph, alternatives)


def _crowded(model: Model) -> np.ndarray:
    """A mask of the nodes with a hidden parent, or with three neighbours of the same kind.

    Edges among them may stand in for further causes, in a table whose other columns form a network.
    """
    dag, confounded = observed_dag(model), model.weights[:, model.data.visible :].any(axis=1)
    nodes, ties = np.ones(len(dag), bool), dag | dag.T
    while (loose := nodes & ~confounded & (ties[nodes].sum(axis=0) < FEWEST_CHILDREN)).any():
        nodes &= ~loose
    return nodes


def _is_tangled(model: Model) -> bool:
    """Whether the crowded nodes have a quarter more parents among them than one cause each."""
    nodes = _crowded(model)
    among = observed_dag(model)[np.ix_(nodes, nodes)].sum()
    return among + np.count_nonzero(model.weights[:, model.data.visible :]) > 1.25 * nodes.sum()


def _factor_starts(fitter: Fitter, graph: Model, score: float, nodes: np.ndarray) -> list[Model]:
    """The best factor models of `nodes` with edges allowed, if they can rival `graph`."""
    if (
        not fitter.variant.factors
        or (nodes & ~fitter.constraints.exogenous).sum() <= FEWEST_CHILDREN
    ):
        return []
    spectrum, cost = (
        Spectrum(fitter, nodes),
        (fitter.length(graph) - graph.misfit[0]) * nodes.mean(),
    )
    rows = min(graph.data.rows, _FIRST_ROWS)
    if not spectrum.count or rows * spectrum.misfit(spectrum.count + 1) > cost:
        return []
    fitter.progress.stage = "fitting factors"
    models = [
        at_effective_rows(fitter, relinked(fitter, with_error(fitter, refitted(fitter, model))))
        for own, model in factor_models(fitter, spectrum, graph, hopeless=score + cost)
        if own < score + _REACH * cost
    ]
    return sorted(models, key=lambda model: round(fitter.score(model), 2))


def _grown(fitter: Fitter, model: Model, alternatives: list[Alternative]) -> Model:
    search = Search(fitter, model)
    model = search.run()
    alternatives += [Alternative(each, [len(each.noise) - 1], loss) for loss, each in search.misses]
    return model


def _concluded(fitter: Fitter, model: Model, alternatives: list[Alternative]) -> Verdict:
    """The verdict, after searching on if the model's effective rows or errors have changed."""
    calibrated = at_effective_rows(fitter, model)
    if confounders_of(calibrated) and edge_density(calibrated) > 0:
        calibrated = with_best_error(fitter, calibrated)
    if calibrated is not model:
        model = _grown(fitter, calibrated, alternatives)
    return judge(fitter, model)
