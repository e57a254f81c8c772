"""Where to try a confounder.

A confounder leaves a clique among its children (Proposition 1), of which a learned graph shows
the stronger edges.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.fitter import FEWEST_CHILDREN, Fitter
from hiddencause.cdhc.model import Model, confounders_of, copy_of, observed_dag
from hiddencause.cdhc.moves import residual_links


class Seed(NamedTuple):
    #: A mask of the nodes to be confounded.
    members: np.ndarray
    #: The hidden regressors whose place the new confounder takes.
    replaces: tuple[int, ...] = ()
    #: The member whose noise becomes the confounder; None for the members' common factor.
    proxy: int | None = None


def propose_seeds(fitter: Fitter, model: Model) -> list[Seed]:
    dag = observed_dag(model)
    arcs, itself = dag.astype(np.float32), np.eye(len(dag), dtype=bool)
    neighbours = dag | dag.T | itself
    boundaries = neighbours | (arcs @ arcs.T > 0)
    if fitter.variant.more_seeds:
        children = dag | itself
        sets = np.vstack([children, dag.T | itself, neighbours, boundaries])
        inside = ((sets @ arcs) * sets).sum(axis=1)
        # A confounder pays only if it can replace about as many edges as it has children.
        sets = sets[(inside >= sets.sum(axis=1)) & (sets.sum(axis=1) >= FEWEST_CHILDREN)]
        seeds = [Seed(members) for members in (*sets, *_linked_sets(fitter, model))]
        hubs = np.flatnonzero(dag.sum(axis=1) >= FEWEST_CHILDREN)
        seeds += [Seed(children[hub], proxy=int(hub)) for hub in hubs]
    else:
        seeds = [Seed(members) for members in boundaries if members.sum() >= FEWEST_CHILDREN]
    if fitter.variant.revisit:
        seeds += _revisions(model, dag | dag.T)
    return list({(seed.members.tobytes(), *seed[1:]): seed for seed in seeds}.values())


def _linked_sets(fitter: Fitter, model: Model) -> list[np.ndarray]:
    """Each node with its residual links, and with theirs."""
    links = residual_links(copy_of(model), fitter.families(model), len(model.position) - 1)
    links |= links.T
    linked = links.any(axis=1)
    near = (links | np.diag(linked))[linked]
    return [*near, *(near.astype(np.float32) @ near.astype(np.float32).T @ near > 0)]


def _revisions(model: Model, adjacent: np.ndarray) -> list[Seed]:
    """Each confounder again: as it is, with one more child, and merged with a close one."""
    seeds, confounders = [], confounders_of(model)
    for hidden, children in confounders.items():
        seeds.append(Seed(children, (hidden,)))
        ties = adjacent[children].sum(axis=0)
        for node in np.flatnonzero((ties >= 2) & ~children):
            seeds.append(Seed(children | (np.arange(len(children)) == node), (hidden,)))
        for other, theirs in confounders.items():
            if other < hidden and ((children & theirs).any() or ties[theirs].sum() >= 2):
                seeds.append(Seed(children | theirs, (other, hidden)))
    return seeds
