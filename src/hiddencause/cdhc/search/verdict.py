"""Each confounder against the best model without it."""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.arcs import Arc, arcs_among
from hiddencause.cdhc.model.code import edge_density
from hiddencause.cdhc.model.dense_block import dense_block_saving
from hiddencause.cdhc.model.posterior import Model, confounders_of
from hiddencause.cdhc.search.fitter import CLOSE, DECISIVE, Fitter, with_other_parents
from hiddencause.cdhc.search.rivals import (
    may_exploit_curves,
    own_variance_lead,
    rival_as_block,
    rivals_by_best_children,
    straight_lead,
)
from hiddencause.learners.factors import FEWEST_CHILDREN

#: Nats for saying that a group is a dense block, in a table with no edges and in one with an edge
#: a node. Where nothing else has an edge, a group that one cause explains has just that cause.
_DENSE_BLOCK = 15.0, 4.0


class Comparison(NamedTuple):
    """One confounder against the best model without it."""

    #: Nats by which that rival is longer.
    lead: float
    #: The edges that the rival draws among the confounder's children.
    alternative: list[Arc]
    #: The rival, if it wins.
    rival: Model | None
    #: Whether it owes that to the code for dense blocks.
    dense: bool


class Alternative(NamedTuple):
    """A model that was not chosen."""

    model: Model
    #: Its causes that may be worth showing.
    causes: list[int]
    #: Nats by which it lost.
    shortfall: float
    #: Whether it lost to the code for dense blocks.
    dense: bool = False


class Verdict(NamedTuple):
    model: Model
    score: float
    accepted: dict[int, Comparison]
    #: The models on the way, each with the confounders that were dropped from then on.
    earlier: list[Alternative]


def judge(fitter: Fitter, model: Model) -> Verdict:
    """Drop the confounders whose rivals are shorter, weakest first."""
    earlier: list[Alternative] = []
    comparisons: dict[int, Comparison] = {}
    while True:
        fitter.progress.stage = f"weighing {len(confounders_of(model))} causes"
        score = fitter.score(model)
        for hidden in _faintest_first(model):
            if hidden not in comparisons:
                comparisons[hidden] = compare_with_rival(fitter, model, score, hidden)
            # Dropping it outdates most comparisons, so a clear loser does not wait for them.
            if comparisons[hidden].lead < -CLOSE / 2 and fitter.variant.fair_rival:
                break
        beaten = [(round(each.lead, 2), h) for h, each in comparisons.items() if each.rival]
        if not beaten or not fitter.variant.fair_rival:
            return Verdict(model, score, comparisons, earlier)
        weakest = min(beaten)[1]
        lead, _, rival, dense = comparisons[weakest]
        assert rival is not None
        earlier = [
            Alternative(each.model, [*each.causes, weakest], each.shortfall - lead, each.dense)
            for each in [*earlier, Alternative(model, [], 0.0, dense)]
        ]
        changed = with_other_parents(rival.weights, model.weights)
        comparisons = {
            hidden: each
            for hidden, each in comparisons.items()
            if each.rival is None and not model.weights[changed, hidden].any()
        }
        model = rival


def _faintest_first(model: Model) -> list[int]:
    signals = (model.weights**2 / model.noise[: len(model.order), None]).sum(axis=0)
    return sorted(confounders_of(model), key=lambda hidden: round(signals[hidden], 3))


def compare_with_rival(fitter: Fitter, model: Model, score: float, hidden: int) -> Comparison:
    """`score` is that of `model`."""
    variant, children = fitter.variant, model.weights[:, hidden] != 0
    rivals = [fitter.pruned(fitter.without(model, hidden))]
    if variant.more_candidates and fitter.length(rivals[0]) > fitter.length(model) - CLOSE:
        rivals += rivals_by_best_children(fitter, model, hidden)
    rival = min(rivals, key=lambda each: round(fitter.length(each), 2))
    lead, dense = fitter.score(rival) - score, False
    if variant.blocks and 0 < lead < CLOSE:
        other = rival if variant.learner else rival_as_block(fitter, model, rival, children)
        if fitter.length(other) < fitter.length(rival) - 0.01:
            rival, lead = other, fitter.score(other) - score
    if variant.judge:
        lead = variant.judge(model, rival) - fitter.margin(model)
    if 0 < lead < DECISIVE and may_exploit_curves(fitter, model, hidden):
        lead = min(lead, straight_lead(fitter, model, hidden))
    if model.equations[hidden, : model.data.visible].any():
        lead = min(lead, own_variance_lead(fitter, model, hidden))
    if variant.name_children and _is_a_triangle(model, hidden):
        lead = min(lead, -variant.margin)
    if variant.blocks and 0 < lead < DECISIVE:
        price = float(np.interp(edge_density(model), [0, 1], _DENSE_BLOCK))
        lead -= max(dense_block_saving(rival, children, lead + price) - price, 0)
        dense = lead <= 0
    return Comparison(lead, arcs_among(rival, children), rival if lead <= 0 else None, dense)


def _is_a_triangle(model: Model, hidden: int) -> bool:
    """Three children with nothing else around fit exactly as three edges do, whatever the code."""
    children = model.equations[:, hidden] != 0
    alone = np.count_nonzero(model.equations[children]) == children.sum()
    return bool(children.sum() == FEWEST_CHILDREN and alone and not model.equations[hidden].any())
