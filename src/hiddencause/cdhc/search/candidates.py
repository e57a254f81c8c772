"""Where to try a new confounder.

A confounder leaves a clique among its children (Proposition 1), of which a learned graph shows
the stronger edges.
"""

from typing import NamedTuple

import numpy as np

from hiddencause.cdhc.model.posterior import Model, observed_dag, owned_by, residuals_of
from hiddencause.cdhc.search.groups import Grown
from hiddencause.learners.factors import FEWEST_CHILDREN

#: How many small cliques get a second look.
_SECOND_LOOKS = 6


class Candidate(NamedTuple):
    #: A mask of the nodes to be confounded.
    members: np.ndarray
    #: The hidden regressors whose place the new confounder takes.
    replaces: tuple[int, ...] = ()
    #: The members' weights to start from; None for their own, less the edges among them.
    rows: np.ndarray | None = None
    #: An edge (member, outsider) to turn round first.
    turned: tuple[int, int] | None = None
    #: The hidden regressor from which the new confounder takes over the members.
    splits: int | None = None


def markov_boundaries(model: Model) -> list[Candidate]:
    """The paper's candidate sets."""
    dag = observed_dag(model)
    arcs = dag.astype(np.float32)
    boundaries = dag | dag.T | (arcs @ arcs.T > 0) | np.eye(len(dag), dtype=bool)
    return [Candidate(members) for members in boundaries if members.sum() >= FEWEST_CHILDREN]


def dense_sets(model: Model) -> list[Candidate]:
    """Nodes with their children or neighbours, and edges with their ends' common neighbours.

    Only those count in which a confounder could replace as many edges as it has children. The
    densest come first.
    """
    dag = observed_dag(model)
    arcs, children = dag.astype(np.float32), dag | np.eye(len(dag), dtype=bool)
    neighbours, (causes, effects) = children | children.T, np.nonzero(dag)
    sets = np.vstack([children, neighbours, neighbours[causes] & neighbours[effects]])
    sets = sets[sets.sum(axis=1) >= FEWEST_CHILDREN]
    size, inside = sets.sum(axis=1), ((sets @ arcs) * sets).sum(axis=1)
    spare = inside - size - np.floor(arcs.mean() * (size - 1) * (size - 2))
    best = np.argsort(-(spare + 0.5) / np.sqrt(size), kind="stable")[: np.count_nonzero(spare >= 0)]
    return list({members.tobytes(): Candidate(members) for members in sets[best]}.values())


def stars(model: Model) -> list[Candidate]:
    """Each hub with its children, largest first, in case it only stands in for a hidden one."""
    dag, candidates = observed_dag(model), []
    sizes = dag.sum(axis=1)
    for hub in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= FEWEST_CHILDREN)]:
        members = dag[hub] | (np.arange(len(dag)) == hub)
        rows = model.weights[members]
        rows[:, owned_by(model, members)] = 0
        candidates.append(Candidate(members, rows=rows))
    return candidates


def group_candidates(
    model: Model, groups: list[Grown], replaces: tuple[int, ...] = ()
) -> list[Candidate]:
    candidates = []
    for group in groups:
        members = np.zeros(len(model.order), bool)
        members[group.members] = True
        candidates.append(Candidate(members, replaces, group.weights[np.argsort(group.members)]))
    return candidates


def faint_factor(model: Model) -> list[Candidate]:
    """Nodes whose residuals share a factor, though few pairs are alike enough for an edge."""
    members = clear_loadings(residuals_of(model), model.data.rows) != 0
    return [Candidate(members)] if members.sum() >= FEWEST_CHILDREN else []


def clear_loadings(residuals: np.ndarray, rows: float) -> np.ndarray:
    """The large entries of the first principal component, if it stands out from noise; else 0."""
    units = residuals / np.linalg.norm(residuals, axis=1, keepdims=True)
    values, components = np.linalg.eigh(units @ units.T)
    # Independent noises reach about this eigenvalue (Marchenko and Pastur).
    first, by_chance = components[:, -1], (1 + np.sqrt(len(values) / rows)) ** 2
    return first * (first**2 > 0.5 / len(first)) * (values[-1] > by_chance)


def without_a_parent(model: Model, candidates: list[Candidate]) -> list[Candidate]:
    """The first small cliques of `candidates`, each without a member that may be a child's parent.

    A child's own parent joins the clique, and the learner cannot tell which is which.
    """
    small = [
        candidate
        for candidate in candidates
        if candidate.rows is None and 3 < candidate.members.sum() < 9
    ]
    new = [candidate for candidate in small if not candidate.replaces][:_SECOND_LOOKS]
    dag, variations = observed_dag(model), []
    parents = dag.sum(axis=0)
    for candidate in new + [candidate for candidate in small if candidate.replaces]:
        lone = candidate.members & (parents <= 1 + len(candidate.replaces))
        for member, outsider in np.argwhere(dag & np.outer(candidate.members, lone)).tolist():
            rest = candidate.members & (np.arange(len(dag)) != outsider)
            variations.append(candidate._replace(members=rest, turned=(member, outsider)))
    return variations
