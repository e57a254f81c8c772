"""A truth and an answer as matrices over the same nodes, hidden ones included."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from hiddencause.errors import InputError
from hiddencause.network import KINDS, Network

MAX_NODES = 10_000


@dataclass(frozen=True)
class Graph:
    """Boolean matrices indexed [cause, effect]: the observed nodes by name, then the hidden."""

    arrows: np.ndarray
    #: Undirected edges; symmetric.
    lines: np.ndarray
    #: Observed pairs that are said to share a confounder; symmetric.
    confounded_pairs: np.ndarray
    #: Those, and the pairs whose circle marks leave confounding open.
    possible_pairs: np.ndarray

    @property
    def observed(self) -> int:
        return len(self.confounded_pairs)

    @property
    def hidden_edges(self) -> np.ndarray:
        return self.arrows[self.observed :]

    @property
    def confounded_nodes(self) -> np.ndarray:
        return self.hidden_edges.sum(axis=0) > 0

    @property
    def skeleton(self) -> np.ndarray:
        edges = (self.arrows | self.lines)[: self.observed, : self.observed]
        return _symmetric(edges)


def align(truth: Network, estimate: Network) -> tuple[Graph, Graph]:
    """Both networks over the truth's variables, with matched confounders in the same place.

    A confounder without a match faces an isolated node.
    """
    # By name, so that no score depends on the order in which a file lists its variables.
    places = {name: place for place, name in enumerate(sorted(truth.variables, key=str))}
    unknown = [name for name in estimate.variables if name not in places]
    if unknown:
        raise InputError(f"The estimate has variables that the truth lacks: {unknown[:10]}.")
    if len(places) + len(truth.confounders) + len(estimate.confounders) > MAX_NODES:
        raise InputError(f"Scoring takes at most {MAX_NODES:,} variables and confounders.")
    true_marks, estimated_marks = _edges_by_kind(truth, places), _edges_by_kind(estimate, places)
    true_sets, true_pairs = _confounded_sets(truth, true_marks["<->"], places)
    sets, pairs = _confounded_sets(estimate, estimated_marks["<->"], places)
    true_sets, sets = _match(true_sets, sets)
    return _graph(true_marks, true_sets, true_pairs), _graph(estimated_marks, sets, pairs)


def largest_confounded_set(network: Network) -> int:
    """The most variables that one confounder, or one connected group of `<->` edges, joins."""
    places = {name: place for place, name in enumerate(network.variables)}
    sets, _ = _confounded_sets(network, _edges_by_kind(network, places)["<->"], places)
    return int(sets.sum(axis=1).max(initial=0))


def _edges_by_kind(network: Network, places: dict[str, int]) -> dict[str, np.ndarray]:
    marks = {kind: np.zeros((len(places), len(places)), dtype=bool) for kind in KINDS}
    for edge in network.edges:
        marks[edge.kind][places[edge.source], places[edge.target]] = True
    return marks


def _confounded_sets(
    network: Network, bidirected: np.ndarray, places: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Membership [confounder, child] in a canonical order, and the confounded pairs."""
    families = [sorted(places[child] for child in each.children) for each in network.confounders]
    pairs = _symmetric(bidirected)
    for children in families:
        pairs[np.ix_(children, children)] = True
    np.fill_diagonal(pairs, False)
    if bidirected.any():
        _, component = connected_components(bidirected, directed=False)
        joined = np.flatnonzero(np.bincount(component) > 1)
        families += [np.flatnonzero(component == each).tolist() for each in joined]
    sets = np.zeros((len(families), len(places)), dtype=bool)
    for members, children in zip(sets, sorted(families), strict=True):
        members[children] = True
    return sets, pairs


def _match(true_sets: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both stacks of sets, reordered and padded so that row i of one faces row i of the other."""
    shared = true_sets.astype(int) @ sets.T
    rows, columns = linear_sum_assignment(shared, maximize=True)
    related = shared[rows, columns] > 0
    rows, columns = rows[related], columns[related]
    missed, invented = np.delete(true_sets, rows, axis=0), np.delete(sets, columns, axis=0)
    return (
        np.vstack([true_sets[rows], missed, np.zeros_like(invented)]),
        np.vstack([sets[columns], np.zeros_like(missed), invented]),
    )


def _graph(marks: dict[str, np.ndarray], sets: np.ndarray, pairs: np.ndarray) -> Graph:
    hidden, observed = sets.shape
    arrows, lines = np.zeros((2, observed + hidden, observed + hidden), dtype=bool)
    arrows[:observed, :observed] = marks["-->"] | marks["o->"]
    arrows[observed:, :observed] = sets
    lines[:observed, :observed] = marks["---"] | marks["o-o"]
    possible = pairs | _symmetric(marks["o-o"] | marks["o->"])
    return Graph(arrows, _symmetric(lines) & ~_symmetric(arrows), pairs, possible)


def _symmetric(edges: np.ndarray) -> np.ndarray:
    return edges | edges.T
