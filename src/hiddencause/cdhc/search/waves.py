"""Which candidate sets a round tries, and in what order: cheap and likely ones first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import Model, confounders_of
from hiddencause.cdhc.search.candidates import (
    Candidate,
    dense_sets,
    faint_factor,
    group_candidates,
    markov_boundaries,
    stars,
    without_a_parent,
)
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.groups import Growth
from hiddencause.cdhc.search.revisions import revisions, splits

#: The densest few sets go first, and the best is relearned at once if it saves this many nats.
_FIRST_CANDIDATES, _CLEAR_WIN = 6, 15.0
#: A round tries this many dense sets in all, and as many stars; more on a wide table.
_MOST_CANDIDATES = 26


class Wave(NamedTuple):
    candidates: list[Candidate]
    #: How many of them may be relearned.
    finalists: int
    #: The most nats that a finalist may lose in its trial.
    worst: float = np.inf


def waves(fitter: Fitter, model: Model) -> Iterator[Wave]:
    """A later wave is worked out only if the earlier ones come to nothing."""
    variant, confounders, m = fitter.variant, confounders_of(model), len(model.order)
    # Theorem 2 identifies no more confounders than a quarter of the nodes.
    room = len(confounders) < max(1, m // 4)
    candidates, most = [], max(_MOST_CANDIDATES, m // 8)
    if room and variant.more_candidates:
        candidates = dense_sets(model)[:most]
        yield Wave(candidates[:_FIRST_CANDIDATES], 1, -_CLEAR_WIN)
    elif room:
        candidates = markov_boundaries(model)
    if variant.revisit:
        candidates += revisions(model)
    if variant.related:
        candidates += splits(model)
    if variant.groups:
        growth = Growth(model)
        candidates += group_candidates(model, growth.groups() if room else [])
        for hidden in confounders if variant.revisit else ():
            candidates += group_candidates(model, growth.extended(hidden), replaces=(hidden,))
    yield Wave(candidates, variant.finalists)
    if variant.more_candidates:
        unlikely = stars(model)[:most] + faint_factor(model) if room else []
        yield Wave(without_a_parent(model, candidates) + unlikely, variant.finalists)
