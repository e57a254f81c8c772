"""The scores of one answer. docs/metrics.md defines them."""

import os

import gadjid
import numpy as np
from scipy.sparse.csgraph import connected_components

from hiddencause.learners.equivalence import causal_order, cpdag, extend
from hiddencause.metrics.matching import Graph, align
from hiddencause.network import Network

# gadjid reads this at its first call, and would otherwise take every core from parallel jobs.
os.environ.setdefault("RAYON_NUM_THREADS", "1")


def score(truth: Network, estimate: Network) -> dict[str, float]:
    """Every metric, by name. Variables that the estimate leaves out count as unconnected."""
    true, found = align(truth, estimate)
    true_dag, found_dag = _as_dag(true), _as_dag(found)
    true_edges, found_edges = _direction_shares(true), _direction_shares(found)
    return {
        "f1_net": _f1(true_edges, found_edges),
        "f1_conf": _f1(true.hidden_edges, found.hidden_edges),
        "f1_nodes": _f1(true.confounded_nodes, found.confounded_nodes),
        "shd": _differing_pairs((true.arrows != found.arrows) | (true.lines != found.lines)),
        "sid": _intervention_distance(true_dag, found_dag),
        "f1_pairs": _f1(true.confounded_pairs, found.confounded_pairs),
        "f1_possible": _f1(true.possible_pairs, found.possible_pairs),
        "f1_skeleton": _f1(true.skeleton, found.skeleton),
        "shd_cpdag": _differing_pairs(
            _equivalence_class(true_dag, true.observed)
            != _equivalence_class(found_dag, found.observed)
        ),
        "precision_net": _share_in(found_edges, true_edges),
        "recall_net": _share_in(true_edges, found_edges),
        "precision_conf": _share_in(found.hidden_edges, true.hidden_edges),
        "recall_conf": _share_in(true.hidden_edges, found.hidden_edges),
    }


def _f1(true: np.ndarray, found: np.ndarray) -> float:
    total = true.sum() + found.sum()
    return float(2 * np.minimum(true, found).sum() / total) if total else 1.0


def _share_in(items: np.ndarray, others: np.ndarray) -> float:
    """The share of `items` that `others` has too. Without items, it is what F1 is."""
    if not items.any():
        return float(not others.any())
    return float(np.minimum(items, others).sum() / items.sum())


def _direction_shares(graph: Graph) -> np.ndarray:
    """In halves: an arrow puts two on its direction, an undirected edge one on each."""
    return 2 * graph.arrows.astype(np.int8) + graph.lines


def _differing_pairs(differs: np.ndarray) -> int:
    return int(np.count_nonzero(differs | differs.T)) // 2


def _as_dag(graph: Graph) -> np.ndarray:
    """One DAG that the graph stands for. Arrows on a cycle give no order and count as lines."""
    pdag = graph.arrows | graph.lines
    if _has_cycle(graph.arrows):
        _, component = connected_components(graph.arrows, connection="strong")
        pdag |= graph.arrows.T & (component[:, None] == component)
    return extend(pdag)


def _has_cycle(arrows: np.ndarray) -> bool:
    position = np.argsort(causal_order(arrows))
    return bool((arrows & (position[:, None] > position)).any())


def _intervention_distance(true_dag: np.ndarray, found_dag: np.ndarray) -> int:
    if len(true_dag) < 2:
        return 0
    dags = true_dag.astype(np.int8), found_dag.astype(np.int8)
    return int(gadjid.sid(*dags, edge_direction="from row to column")[1])


def _equivalence_class(dag: np.ndarray, observed: int) -> np.ndarray:
    """The CPDAG, given that hidden nodes are roots."""
    # Two unconnected parents make each hidden node a collider, which compels its outgoing edges.
    size = len(dag)
    anchored = np.zeros((size + 2, size + 2), dtype=bool)
    anchored[:size, :size] = dag
    anchored[size:, observed:size] = True
    return cpdag(anchored)[:size, :size]
