"""Seeds that take the place of confounders found earlier."""

import numpy as np

from hiddencause.cdhc.fitter import FEWEST_CHILDREN
from hiddencause.cdhc.model import Model, confounders_of, observed_dag
from hiddencause.cdhc.seeds import Seed

#: How many further children, mergers and shifts a confounder is offered in a round.
_OFFERS = 4
#: Two children agree on a ratio of weight to loading if they differ by less than this share.
_AGREEMENT = 0.35


def revisions(model: Model) -> list[Seed]:
    """Each confounder again: as it is, with one more child, merged with a close one, shifted."""
    dag, seeds, confounders = observed_dag(model), [], confounders_of(model)
    numbers, sets = list(confounders), np.array(list(confounders.values()))
    for hidden, children in confounders.items():
        seeds.append(Seed(children, replaces=(hidden,)))
        ties = (dag[children] | dag.T[children]).sum(axis=0)
        for node in _best(ties * ~children):
            seeds.append(Seed(children | (np.arange(len(ties)) == node), replaces=(hidden,)))
        for i in _best(sets[: numbers.index(hidden)] @ (ties + 2 * children)):
            seeds.append(Seed(children | sets[i], replaces=(numbers[i], hidden)))
        seeds += _shifts(model, hidden)
    return seeds


def _best(counts: np.ndarray) -> list[int]:
    return [i for i in np.argsort(-counts, kind="stable")[:_OFFERS].tolist() if counts[i] >= 2]


def _shifts(model: Model, hidden: int) -> list[Seed]:
    """Z + c·X in place of Z, for parents X whose weights in Z's children follow their loadings.

    The search has then found only the part of the confounder that its earliest child X misses.
    """
    m, children = len(model.order), np.flatnonzero(model.weights[:, hidden])
    loadings = model.weights[children, hidden]
    shared = np.flatnonzero(np.count_nonzero(model.weights[children, :m], axis=0) >= 2)
    ratios = model.weights[np.ix_(children, shared)] / loadings[:, None]
    votes = (np.abs(ratios[:, None] - ratios) < _AGREEMENT * np.abs(ratios[:, None])).sum(axis=1)
    # Between equal votes, the child that measures Z best decides.
    share = loadings**2 / (loadings**2 + model.noise[children])
    ratio = ratios[(votes + share.round(4)[:, None] / 2).argmax(axis=0), np.arange(len(shared))]
    best, seeds = _best(votes.max(axis=0)), []
    for choice in [[i] for i in best] + [best[:k] for k in range(2, len(best) + 1)]:
        parents = shared[choice]
        # A child that precedes those parents cannot take them, and is set free.
        later = children[model.position[children] > model.position[parents].max()]
        members = np.isin(np.arange(m), [*later, *parents])
        rows = model.weights[members]
        shifted = np.isin(np.flatnonzero(members), later)
        rows[np.ix_(shifted, parents)] -= np.outer(rows[shifted, hidden], ratio[choice])
        # What is left of the deciding child's weight is rounding.
        rows[np.abs(rows) < 1e-12 * np.abs(model.weights[members])] = rows[:, hidden] = 0
        if members.sum() >= FEWEST_CHILDREN:
            seeds.append(Seed(members, (hidden,), rows))
    return seeds
