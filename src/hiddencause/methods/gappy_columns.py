"""An answer about well-measured columns that a very gappy one does not weaken.

A method has one number of rows for the whole table, and the gappiest column sets it. So the
well-measured columns are also fitted alone, and the fit of all columns is asked only about what
involves a gappy one: its own edges and causes, and the links among others that it explains.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

import networkx

from hiddencause.network import DIRECTED_KINDS, Confounder, Edge, Network


def merged(alone: Network, whole: Network) -> Network:
    """`alone` is the answer without the gappy columns, and `whole` the one with them."""
    gappy = set(whole.variables).difference(alone.variables)
    effects = _joined_through(gappy, alone, whole)
    partners = [_counterpart(each, whole.confounders, gappy) for each in alone.confounders]
    explained = [
        each
        for each, partner in zip(alone.confounders, partners, strict=True)
        if partner is None and len(effects.intersection(each.children)) > 1
    ]
    revealed = [
        each
        for each in whole.confounders
        # Each fit labels groups in its own way, so one cannot lend the other a child.
        if (each not in partners or each.kind == "groups") and gappy & {*each.children}
    ]
    # The causes come from one answer, since their values and links belong together.
    base, unsettled = whole, {name for each in explained + revealed for name in each.children}
    if not unsettled:
        causes = zip(alone.confounders, partners, strict=True)
        base = replace(
            alone,
            variables=whole.variables,
            confounders=tuple(_with_gappy_children(*pair, gappy, effects) for pair in causes),
        )

    involved = gappy | effects | unsettled

    def needs_whole(edge: Edge) -> bool:
        return not involved.isdisjoint((edge.source, edge.target))

    def of_both(field: str) -> dict:
        theirs = {name: each for name, each in getattr(whole, field).items() if name in gappy}
        return getattr(alone, field) | theirs

    kept = [edge for edge in alone.edges if not needs_whole(edge)]
    return replace(
        base,
        edges=_without_cycles(kept, filter(needs_whole, whole.edges)),
        transforms=of_both("transforms"),
        measurement_error=of_both("measurement_error"),
    )


def _joined_through(gappy: set[str], alone: Network, whole: Network) -> set[str]:
    """The columns that a gappy one may drive, and so tie to its other causes and effects."""
    skeleton = networkx.Graph((edge.source, edge.target) for edge in whole.edges)
    children = {name for each in whole.confounders for name in each.children}
    ties = [{edge.source, edge.target} for edge in alone.edges]
    ties += [set(each.children) for each in alone.confounders]
    effects: set[str] = set()
    for group in networkx.connected_components(skeleton.subgraph(gappy)):
        near = set(networkx.node_boundary(skeleton, group))
        causes = {e.source for e in whole.edges if e.target in group and e.kind in DIRECTED_KINDS}
        # A column that joins others leaves a trace in the answer without it.
        if any(len(near & tie) > 1 for tie in ties) or group & children:
            effects |= near - causes
    return effects


def _counterpart(
    cause: Confounder, others: Collection[Confounder], gappy: set[str]
) -> Confounder | None:
    """The one with mostly the same well-measured children."""

    def overlap(other: Confounder) -> float:
        theirs = set(other.children) - gappy
        return 2 * len(theirs.intersection(cause.children)) / (len(theirs) + len(cause.children))

    best = max((each for each in others if each.kind == cause.kind), key=overlap, default=None)
    return best if best and overlap(best) > 0.5 else None


def _with_gappy_children(
    cause: Confounder, partner: Confounder | None, gappy: set[str], effects: set[str]
) -> Confounder:
    if partner is None:
        return cause
    parents = {name: weight for name, weight in partner.parents.items() if name in gappy}
    added = [name for name in partner.children if name in gappy]
    if not added and not parents:
        return cause
    # Without its gappy parent, a grandchild looks like a child.
    own = [name for name in cause.children if name in partner.children or name not in effects]
    # Each fit chooses the sign of a cause for itself.
    agreement = sum(cause.loadings.get(name, 0) * partner.loadings.get(name, 0) for name in own)
    sign = -1 if agreement < 0 else 1
    loadings = {name: value for name, value in cause.loadings.items() if name in own}
    loadings |= {name: sign * partner.loadings[name] for name in added if name in partner.loadings}
    intervals = {name: ends for name, ends in cause.intervals.items() if name in own}
    for name in partner.intervals.keys() & gappy:
        low, high = sorted(sign * end for end in partner.intervals[name])
        intervals[name] = (low, high)
    parents = cause.parents | {name: weight and sign * weight for name, weight in parents.items()}
    return replace(
        cause, children=(*own, *added), loadings=loadings, intervals=intervals, parents=parents
    )


def _without_cycles(kept: list[Edge], added: Iterable[Edge]) -> tuple[Edge, ...]:
    """Where the two answers disagree on the order, the added edge loses its direction."""
    arcs = networkx.DiGraph((edge.source, edge.target) for edge in kept if edge.kind == "-->")
    edges = list(kept)
    for edge in added:
        if edge.kind == "-->":
            arcs.add_nodes_from([edge.source, edge.target])
            if networkx.has_path(arcs, edge.target, edge.source):
                edge = replace(edge, kind="---")
            else:
                arcs.add_edge(edge.source, edge.target)
        edges.append(edge)
    return tuple(edges)
