"""Which of the confounders in the shortest model deserve to be reported.

The code length makes every edge pay for its position, so one factor can look cheaper than a
group of variables that really do act on each other; and a few wild rows can pass for a common
cause. Each confounder therefore meets its rival again, on its neighbourhood alone, with cheap
edges and without wild rows.
"""

from functools import partial
from math import comb
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.arcs import Arc, arcs_among
from hiddencause.cdhc.design import Design
from hiddencause.cdhc.fitter import (
    FEWEST_CHILDREN,
    FEWEST_CHOICES,
    MARGIN,
    Fitter,
    kicks_for,
    with_other_parents,
)
from hiddencause.cdhc.model import (
    Model,
    build_model,
    confounders_of,
    hidden_columns,
    observed_dag,
)
from hiddencause.cdhc.outliers import tame_rows
from hiddencause.cdhc.refit import STEPWISE
from hiddencause.cdhc.screening import TIED, Candidate
from hiddencause.cdhc.search import DECISIVE
from hiddencause.cdhc.variant import Variant
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of

#: A confounder must win under both prices, by this many nats in all.
_BOTH_MARGINS = 8.0
#: The share of the pairs near it that may have an edge without raising the margin, unless the
#: whole graph is denser. The margin then rises by up to 90 nats, over a further share of 0.3.
_LOOSE, _TIGHTER, _TIGHT_MARGIN = 0.15, 0.3, 90.0
#: On a regular table, the plain saving is hardly ever below minus this.
_PLAIN_DOUBT = 10.0
#: A smaller plain saving must be confirmed without curves.
_CURVED_MARGIN = 10.0


class Hearing(NamedTuple):
    """One confounder against the best model without it."""

    evidence: float
    #: The edges that this rival draws among the confounder's children.
    alternative: list[Arc]
    doubt: str | None


class Verdict(NamedTuple):
    model: Model
    accepted: dict[int, Hearing]
    rejected: list[Candidate]


def judge(fitter: Fitter, design: Design, model: Model) -> Verdict:
    """Drop the confounders that fail, weakest first, refitting the graph after each."""
    rejected: list[Candidate] = []
    hearings: dict[int, Hearing] = {}
    while True:
        waiting = [hidden for hidden in confounders_of(model) if hidden not in hearings]
        hear = partial(_hear, fitter, design, model)
        hearings.update(zip(waiting, fitter.map(hear, waiting), strict=True))
        failed = [(each.evidence, h, each.doubt) for h, each in hearings.items() if each.doubt]
        if not failed:
            return Verdict(model, hearings, rejected)
        saved, hidden, doubt = min(failed)
        rejected.append(Candidate(model.weights[:, hidden].copy(), saved, doubt))
        rival = fitter.pruned(fitter.without(model, hidden))
        changed = with_other_parents(rival.weights, model.weights)
        hearings = {h: each for h, each in hearings.items() if not model.weights[changed, h].any()}
        model = rival


def _hear(fitter: Fitter, design: Design, model: Model, hidden: int) -> Hearing:
    variant, rival = fitter.variant, fitter.without(model, hidden)
    if variant.judge:
        evidence = variant.judge(model, rival)
    else:
        evidence = fitter.length(rival) - fitter.length(model)
    doubt = None
    if variant.fair_rival and evidence <= MARGIN:
        doubt = TIED
    elif variant.checks:
        doubt = _doubt(fitter, design, model, hidden, evidence)
    return Hearing(evidence, arcs_among(rival, model.weights[:, hidden] != 0), doubt)


def _doubt(
    fitter: Fitter, design: Design, model: Model, hidden: int, evidence: float
) -> str | None:
    """Why the confounder should not be believed, if there is a reason."""
    dag, children = observed_dag(model), model.weights[:, hidden] != 0
    near = children | dag[:, children].any(axis=1)
    near |= (dag | dag.T)[near].sum(axis=0) >= 2
    nodes, regressors = np.flatnonzero(near), np.flatnonzero(near[fitter.observed.owner])
    moments, wild = _without_wild_rows(design, regressors, len(nodes))
    margin = _margin(model, hidden, dag, near)
    safe = DECISIVE if design.irregular else min(DECISIVE, margin + _PLAIN_DOUBT)
    if not wild and evidence > safe:
        return None
    saved = _plain_saving(fitter, model, hidden, regressors, moments)
    if 0 < saved < _CURVED_MARGIN and len(regressors) > len(nodes):
        # Skewed noise bends relations against their direction, and such curves mislead.
        straight = Moments(moments.root[:, : len(nodes)], moments.rows)
        if _plain_saving(fitter, model, hidden, nodes, straight) <= 0:
            return "it wins narrowly, and only if relations are taken as curved"
    if saved > 0 and saved + evidence > margin:
        return None
    if wild:
        return "without the outlying rows, edges among its children do about as well"
    return "its children could as well be a tightly connected group that act on each other"


def _margin(model: Model, hidden: int, dag: np.ndarray, near: np.ndarray) -> float:
    """Among many edges, some sets look by chance like the children of one weak cause.

    It is as weak as the share of noise in its third best child, since two children prove nothing.
    """
    priced = dag.sum() / comb(max(len(dag), FEWEST_CHOICES), 2)
    excess = dag[np.ix_(near, near)].sum() / comb(near.sum(), 2) - max(_LOOSE, priced)
    noise_shares = model.noise / (model.noise + model.weights[:, hidden] ** 2)
    weakness = np.sort(noise_shares)[FEWEST_CHILDREN - 1]
    return _BOTH_MARGINS + weakness * np.interp(excess, [0, _TIGHTER], [0, _TIGHT_MARGIN])


def _without_wild_rows(design: Design, regressors: np.ndarray, nodes: int) -> tuple[Moments, bool]:
    """Moments of `regressors` where the first `nodes` of them are tame; whether any row is not."""
    values, rows = (
        design.values[np.ix_(design.sample, design.columns[regressors])],
        design.moments.rows,
    )
    tame = tame_rows(values[:, :nodes], leniency=1, most_lost=0.5)
    if tame.all():
        return Moments(design.moments.root[:, regressors], rows), False
    return Moments(Moments.of(values[tame]).root, int(min(rows, len(tame)) * tame.mean())), True


def _plain_saving(
    fitter: Fitter, model: Model, hidden: int, regressors: np.ndarray, moments: Moments
) -> float:
    """Nats that the confounder saves under equation 5, among `regressors` alone."""
    nodes = regressors[regressors < len(model.order)]
    owners = np.searchsorted(nodes, fitter.observed.owner[regressors[len(nodes) :]])
    observed = regressors_of(moments, len(nodes), owners)
    local = Fitter(observed, moments.deviations, Variant(name_children=False), fitter.seed)

    others = [h for h in hidden_columns(model) if h != hidden and model.weights[nodes, h].any()]
    weights = model.weights[np.ix_(nodes, np.array([*regressors, *others, hidden]))]
    order = np.searchsorted(nodes, model.order[np.isin(model.order, nodes)])
    confounded = build_model(observed, order, weights, model.noise[nodes])
    local.polish(confounded, local.everywhere, STEPWISE)
    local.reorder(confounded, local.everywhere, kicks_for(confounded, local.everywhere))
    if not confounded.weights[:, -1].any():
        return 0.0
    rival = local.without(confounded, weights.shape[1] - 1, zeal=4)
    return local.length(rival) - local.length(confounded)
