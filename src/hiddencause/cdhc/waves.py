"""Which seeds a round tries, and in what order: cheap and likely ones first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.fitter import Fitter
from hiddencause.cdhc.groups import Growth
from hiddencause.cdhc.model import Model, confounders_of
from hiddencause.cdhc.revisions import revisions
from hiddencause.cdhc.seeds import (
    Seed,
    dense_sets,
    faint_factor,
    group_seeds,
    markov_boundaries,
    second_thoughts,
    stars,
)

#: The densest few sets go first, and the best is relearned at once if it saves this many nats.
_FIRST_SEEDS, _CLEAR_WIN = 6, 15.0
#: A round tries this many dense sets in all, and as many stars; more on a wide table.
_MOST_SEEDS = 26


class Wave(NamedTuple):
    seeds: list[Seed]
    #: How many of them may be relearned.
    finalists: int
    #: The most nats that a finalist may lose in its trial.
    worst: float = np.inf


def waves(fitter: Fitter, model: Model) -> Iterator[Wave]:
    """A later wave is worked out only if the earlier ones come to nothing."""
    variant, confounders, m = fitter.variant, confounders_of(model), len(model.order)
    # Theorem 2 identifies no more confounders than a quarter of the nodes.
    room = len(confounders) < max(1, m // 4)
    seeds, most = [], max(_MOST_SEEDS, m // 8)
    if room and variant.more_seeds:
        seeds = dense_sets(model)[:most]
        yield Wave(seeds[:_FIRST_SEEDS], 1, -_CLEAR_WIN)
    elif room:
        seeds = markov_boundaries(model)
    if variant.revisit:
        seeds += revisions(model)
    if variant.groups:
        growth = Growth(fitter, model)
        seeds += group_seeds(model, growth.groups() if room else [])
        for hidden in confounders if variant.revisit else ():
            seeds += group_seeds(model, growth.extended(hidden), replaces=(hidden,))
    yield Wave(seeds, variant.finalists)
    if variant.more_seeds:
        unlikely = stars(model)[:most] + faint_factor(model) if room else []
        yield Wave(second_thoughts(model, seeds) + unlikely, variant.finalists)
