"""Where to try a confounder.

A confounder leaves a clique among its children (Proposition 1), of which a learned graph shows
the stronger edges.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.fitter import FEWEST_CHILDREN, Fitter
from hiddencause.cdhc.model import Model, confounders_of, copy_of, observed_dag
from hiddencause.cdhc.moves import residual_links

#: How many further children, and how many mergers, a confounder is offered in a round.
_OFFERS = 4
#: How many small cliques get a second look.
_SECOND_LOOKS = 6


class Seed(NamedTuple):
    #: A mask of the nodes to be confounded.
    members: np.ndarray
    #: Edges inside it beyond those that a confounder costs and that chance would put there.
    promise: float = 0.0
    #: The hidden regressors whose place the new confounder takes.
    replaces: tuple[int, ...] = ()
    #: The member whose noise becomes the confounder; None for the members' common factor.
    proxy: int | None = None
    #: A member whose edges from other members are taken as real.
    spared: int | None = None
    #: An edge (member, outsider) to turn round first.
    turned: tuple[int, int] | None = None


def propose_seeds(fitter: Fitter, model: Model) -> list[Seed]:
    dag, seeds = observed_dag(model), []
    # Theorem 2 identifies no more confounders than a quarter of the nodes.
    if len(confounders_of(model)) < max(1, len(dag) // 4):
        arcs, itself = dag.astype(np.float32), np.eye(len(dag), dtype=bool)
        neighbours = dag | dag.T | itself
        boundaries = neighbours | (arcs @ arcs.T > 0)
        if fitter.variant.more_seeds:
            children = dag | itself
            seeds = _dense_sets(arcs, np.vstack([children, dag.T | itself, neighbours, boundaries]))
            seeds += [Seed(members) for members in _linked_sets(fitter, model)]
            hubs = np.flatnonzero(dag.sum(axis=1) >= FEWEST_CHILDREN).tolist()
            seeds += [Seed(children[hub], proxy=hub) for hub in hubs]
        else:
            seeds = [Seed(members) for members in boundaries if members.sum() >= FEWEST_CHILDREN]
    if fitter.variant.revisit:
        seeds += _revisions(model, dag | dag.T)
    return seeds


def second_thoughts(model: Model, seeds: list[Seed]) -> list[Seed]:
    """Variations of the best small seeds, for when none has worked as it stands."""
    small = [seed for seed in seeds if FEWEST_CHILDREN < seed.members.sum() < 9]
    dense = [seed for seed in small if seed.proxy is None and not seed.replaces]
    dense.sort(key=lambda seed: -seed.promise)
    best = list({seed.members.tobytes(): seed for seed in dense}.values())[:_SECOND_LOOKS]
    dag, variations = observed_dag(model), []
    for seed in best:
        # One real edge inside a seed can spoil it.
        inner = np.flatnonzero(dag[seed.members].any(axis=0) & seed.members)
        variations += [seed._replace(spared=node) for node in inner.tolist() if seed.promise > 0]
    for seed in best + [seed for seed in small if seed.replaces]:
        # A child's own parent joins the clique, and the learner cannot tell which is which.
        lone = seed.members & (dag.sum(axis=0) == 1)
        for member, outsider in np.argwhere(dag & np.outer(seed.members, lone)).tolist():
            rest = seed.members & (np.arange(len(dag)) != outsider)
            variations.append(seed._replace(members=rest, turned=(member, outsider)))
    return variations


def _dense_sets(arcs: np.ndarray, sets: np.ndarray) -> list[Seed]:
    """Those of `sets` in which a confounder could replace as many edges as it has children."""
    size, inside = sets.sum(axis=1), ((sets @ arcs) * sets).sum(axis=1)
    promise = inside - size - np.floor(arcs.mean() * (size - 1) * (size - 2))
    return [Seed(sets[i], promise[i]) for i in np.flatnonzero((promise >= 0) & (size > 2))]


def _linked_sets(fitter: Fitter, model: Model) -> list[np.ndarray]:
    """Each node with its residual links, and with theirs."""
    links = residual_links(copy_of(model), fitter.families(model), len(model.position) - 1)
    links |= links.T
    linked = links.any(axis=1)
    near = (links | np.diag(linked))[linked].astype(np.float32)
    return [*(near > 0), *(near @ near.T @ near > 0)]


def _revisions(model: Model, adjacent: np.ndarray) -> list[Seed]:
    """Each confounder again: as it is, with one more child, and merged with a close one."""
    seeds, confounders = [], confounders_of(model)
    numbers, sets = list(confounders), np.array(list(confounders.values()))
    for hidden, children in confounders.items():
        seeds.append(Seed(children, replaces=(hidden,)))
        ties = adjacent[children].sum(axis=0)
        for node in _most_tied(ties * ~children):
            seeds.append(Seed(children | (np.arange(len(ties)) == node), replaces=(hidden,)))
        for i in _most_tied(sets[: numbers.index(hidden)] @ (ties + 2 * children)):
            seeds.append(Seed(children | sets[i], replaces=(numbers[i], hidden)))
    return seeds


def _most_tied(ties: np.ndarray) -> list[int]:
    return [i for i in np.argsort(-ties, kind="stable")[:_OFFERS].tolist() if ties[i] >= 2]
