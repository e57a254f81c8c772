from collections import defaultdict
from itertools import combinations, product

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hiddencause.learners.equivalence import cpdag, extend


def is_acyclic(arcs):
    return nx.is_directed_acyclic_graph(nx.DiGraph(arcs))


def skeleton_and_colliders(dag):
    joined = dag | dag.T
    colliders = frozenset(
        (a, node, b)
        for node in range(len(dag))
        for a, b in combinations(np.flatnonzero(dag[:, node]), 2)
        if not joined[a, b]
    )
    return joined.tobytes(), colliders


def test_every_class_on_four_nodes_is_the_union_of_its_members():
    classes = defaultdict(list)
    for marks in product(range(3), repeat=6):
        dag = np.zeros((4, 4), bool)
        for (a, b), mark in zip(combinations(range(4), 2), marks, strict=True):
            dag[a, b], dag[b, a] = mark == 1, mark == 2
        if is_acyclic(dag):
            classes[skeleton_and_colliders(dag)].append(dag)
    assert len(classes) == 185
    for key, members in classes.items():
        union = np.any(members, axis=0)
        assert all((cpdag(member) == union).all() for member in members)
        assert skeleton_and_colliders(extend(union)) == key


@settings(derandomize=True, deadline=None)
@given(arrays(bool, (8, 8), fill=st.nothing()))
def test_any_graph_extends_to_a_dag_on_its_skeleton_and_stays_in_its_class(arcs):
    np.fill_diagonal(arcs, False)
    dag = extend(arcs)
    assert is_acyclic(dag)
    assert ((dag | dag.T) == (arcs | arcs.T)).all()
    member = extend(cpdag(dag))
    assert skeleton_and_colliders(member) == skeleton_and_colliders(dag)
    assert (cpdag(member) == cpdag(dag)).all()
