"""Candidate sets that take the place of confounders found earlier."""

import numpy as np

from hiddencause.cdhc.model.posterior import Model, confounders_of, observed_dag, owned_by
from hiddencause.cdhc.search.candidates import Candidate, clear_loadings
from hiddencause.learners.factors import FEWEST_CHILDREN

#: How many further children, mergers and shifts a confounder is offered in a round.
_OFFERS = 4
#: Two children agree on a ratio of weight to loading if they differ by less than this share.
_AGREEMENT = 0.35


def revisions(model: Model) -> list[Candidate]:
    """Each confounder again: as it is, with one more child, merged with a close one, shifted."""
    dag, candidates, confounders = observed_dag(model), [], confounders_of(model)
    numbers, sets = list(confounders), np.array(list(confounders.values()))
    for hidden, children in confounders.items():
        ties = (dag[children] | dag.T[children]).sum(axis=0)
        # Each of these saves edges, so there must be some.
        if ties.sum() < 2:
            continue
        candidates.append(Candidate(children, replaces=(hidden,)))
        for node in _best(ties * ~children):
            candidates.append(
                Candidate(children | (np.arange(len(ties)) == node), replaces=(hidden,))
            )
        for i in _best(sets[: numbers.index(hidden)] @ (ties + 2 * children)):
            candidates.append(Candidate(children | sets[i], replaces=(numbers[i], hidden)))
        candidates += _shifts(model, hidden)
    return candidates


def splits(model: Model) -> list[Candidate]:
    """Each large cause, divided where its children's noises pull in opposite directions."""
    candidates, vectors = [], model.data.vectors
    for hidden, children in confounders_of(model).items():
        nodes = np.flatnonzero(children)
        if len(nodes) >= 2 * FEWEST_CHILDREN:
            # Edges among the children have taken up part of what they share.
            weights = model.weights[nodes] * ~owned_by(model, children)
            noises = vectors[nodes] - weights @ vectors
            cause = vectors[hidden] / np.linalg.norm(vectors[hidden])
            along = noises @ cause
            noises -= np.outer(along, cause)
            sides = np.sign(along) * clear_loadings(noises, model.data.rows)
            members = np.isin(
                np.arange(len(children)), nodes[sides * sides[np.abs(sides).round(6).argmax()] > 0]
            )
            if FEWEST_CHILDREN <= members.sum() <= len(nodes) - FEWEST_CHILDREN:
                candidates.append(Candidate(members, splits=hidden))
    return candidates


def _best(counts: np.ndarray) -> list[int]:
    return [i for i in np.argsort(-counts, kind="stable")[:_OFFERS].tolist() if counts[i] >= 2]


def _shifts(model: Model, hidden: int) -> list[Candidate]:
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
    best, candidates = _best(votes.max(axis=0)), []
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
            candidates.append(Candidate(members, (hidden,), rows))
    return candidates
