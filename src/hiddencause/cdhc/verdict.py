"""Which of the confounders in the shortest model deserve to be reported.

The code length makes every edge pay for its position, so one factor can look cheaper than a
group of variables that really do act on each other; and a few wild rows can pass for a common
cause. Each confounder therefore meets its rival again, on its neighbourhood alone, with cheap
edges and without wild rows.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.design import Design
from hiddencause.cdhc.fitter import MARGIN, Fitter
from hiddencause.cdhc.model import (
    Model,
    build_model,
    confounders_of,
    hidden_columns,
    observed_dag,
)
from hiddencause.cdhc.refit import STEPWISE
from hiddencause.cdhc.search import Candidate
from hiddencause.cdhc.variant import Variant
from hiddencause.learners.moments import Moments
from hiddencause.learners.order_search import regressors_of

#: Nats that a confounder must save when edges pay only for their weights.
PLAIN_MARGIN = 5.0
LOG: list = []


class Verdict(NamedTuple):
    model: Model
    #: For each accepted confounder, the nats that it saves and the best model without it.
    rivals: dict[int, tuple[float, Model]]
    rejected: list[Candidate]


def judge(fitter: Fitter, design: Design, model: Model) -> Verdict:
    """Drop confounders that fail, weakest first, refitting the graph after each."""
    variant, rejected = fitter.variant, []
    while True:
        rivals = {h: _evidence(fitter, model, h) for h in confounders_of(model)}
        for hidden in sorted(rivals, key=lambda h: rivals[h][0]):
            evidence, rival = rivals[hidden]
            reason = None
            if variant.fair_rival and evidence <= MARGIN:
                reason = "a graph without it describes the data about as briefly"
            elif variant.checks:
                reason = _doubt(fitter, design, model, hidden, evidence)
            if reason:
                rejected.append(Candidate(model.weights[:, hidden].copy(), evidence, reason))
                model = fitter.renewed(fitter.pruned(rival))
                break
        else:
            return Verdict(model, rivals, rejected)


def _evidence(fitter: Fitter, model: Model, hidden: int) -> tuple[float, Model]:
    rival = fitter.without(model, hidden)
    if fitter.variant.judge:
        return fitter.variant.judge(model, rival), rival
    return fitter.length(rival) - fitter.length(model), rival


def _doubt(
    fitter: Fitter, design: Design, model: Model, hidden: int, evidence: float
) -> str | None:
    """Why the confounder should not be believed, if there is a reason."""
    adjacent, children = observed_dag(model), model.weights[:, hidden] != 0
    near = children | adjacent[:, children].any(axis=1)
    near |= (adjacent | adjacent.T)[near].sum(axis=0) >= 2
    nodes = np.flatnonzero(near)
    regressors = np.flatnonzero(near[fitter.observed.owner])
    moments, wild = _tame_moments(design, regressors, len(nodes))

    owners = np.searchsorted(nodes, fitter.observed.owner[regressors[len(nodes) :]])
    observed = regressors_of(moments, len(nodes), np.log(moments.rows) / 2, owners)
    local = Fitter(observed, moments.deviations, Variant(name_children=False), fitter.seed)
    others = [h for h in hidden_columns(model) if h != hidden and model.weights[near, h].any()]
    weights = model.weights[np.ix_(nodes, [*regressors, *others, hidden])]
    order = np.searchsorted(nodes, model.order[near[model.order]])
    confounded = build_model(observed, order, weights, model.noise[nodes])
    local.polish(confounded, local.everywhere, STEPWISE)
    local.reorder(confounded, local.everywhere, 1)
    rival = local.without(confounded, weights.shape[1] - 1, kicks=4)
    saved = local.length(rival) - local.length(confounded)
    LOG.append(
        (
            children.copy(),
            evidence,
            saved,
            wild,
            int(adjacent[np.ix_(children, children)].sum()),
            int(np.count_nonzero(confounded.weights[:, -1])),
            int(np.count_nonzero(rival.weights) - np.count_nonzero(confounded.weights)),
            len(nodes),
        )
    )
    if saved > PLAIN_MARGIN:
        return None
    if wild:
        return f"without {wild} outlying rows, edges among its children explain the data as well"
    return "its children could as well be a tightly connected group that act on each other"


def _tame_moments(design: Design, regressors: np.ndarray, nodes: int) -> tuple[Moments, int]:
    """Moments of some regressors without the rows in which the first `nodes` lie far out."""
    everyone = Moments(design.moments.root[:, regressors], design.moments.rows)
    rows = len(design.values)
    if rows < 5 * nodes:
        return everyone, 0
    values = design.values[:, design.columns[regressors]]
    # The chi-squared quantile (Wilson and Hilferty) that normal rows pass once in 300,000.
    spread = 2 / (9 * nodes)
    limit = nodes * (1 - spread + 4.5 * np.sqrt(spread)) ** 3
    moments, tame = everyone, np.ones(rows, bool)
    for _ in range(4):
        whitener = np.linalg.inv(np.linalg.qr(moments.root[:, :nodes], mode="r"))
        shocks = (
            values[:, :nodes] - values[:, :nodes].mean(axis=0, where=tame[:, None])
        ) @ whitener
        within = tame & (np.einsum("ij,ij->i", shocks, shocks) < limit)
        kept = values[within] if within.sum() < tame.sum() - rows // 10_000 else None
        if kept is None or (kept.std(axis=0) < 0.01 * everyone.deviations).any():
            break
        tame = within
        moments = Moments(Moments.of(kept).root, everyone.rows * len(kept) // rows)
    return moments, rows - int(tame.sum())
