"""A network from JSON, from a list of edges, or from a labelled adjacency matrix."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hiddencause.errors import InputError
from hiddencause.network import KINDS, Confounder, Edge, Network
from hiddencause.tables.phrases import quoted

#: What a header may call the two ends of an edge.
_SOURCES = ("source", "from", "cause", "parent")
_TARGETS = ("target", "to", "effect", "child")
_SPELLINGS = {kind: kind for kind in KINDS} | {"->": "-->", "--": "---", "": "-->"}
#: Such as `a --> b`, or with Tetrad's numbering `1. a --> b`.
_ARROW = re.compile(r"(?:\d+\. +)?(.+?) +([<o-]?-[>o-]) +(.+)")

Rows = list[list[str]]


def read_network(
    path: str | Path, variables: Sequence[str] = (), hidden: Collection[str] = ()
) -> Network:
    """A list of edges omits unconnected variables, so it is given `variables` as well.

    The nodes that are `hidden` become confounders of their children.
    """
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the network file {path}: {error}") from error
    try:
        is_json = Path(path).suffix.lower() == ".json" or text.lstrip().startswith("{")
        network = None if is_json else _parse(text, variables)
    except (InputError, csv.Error) as error:
        raise InputError(f"Cannot read the network file {path}: {error}") from error
    return _hiding(network or Network.read(path), hidden)


def _parse(text: str, variables: Sequence[str]) -> Network:
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if not lines:
        raise InputError("It is empty. For a graph without edges, write the header source,target.")
    # Tetrad's text format lists the nodes first.
    if tetrad := re.search(r"Graph Nodes:\s+(.*)\s+Graph Edges:((?:\s+\d+\. .*)*)", text):
        rows = [line.split()[1:4] for line in tetrad[2].split("\n") if line.strip()]
        return _from_edges([[a, b, kind] for a, kind, b in rows], re.split("[;,]", tetrad[1]))
    arrows = [_ARROW.fullmatch(line.strip()) for line in lines]
    if all(arrows):
        return _from_edges([[each[1], each[3], each[2]] for each in arrows if each], variables)
    separator = next((each for each in "\t;," if each in lines[0]), " ")
    cells = csv.reader(map(str.rstrip, lines), delimiter=separator, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in cells]
    if _is_unlabelled_matrix(rows):
        raise InputError("A matrix needs the variables' names in its first line.")
    return _from_matrix(rows) if _is_matrix(rows) else _from_edges(_edge_rows(rows), variables)


def _is_matrix(rows: Rows) -> bool:
    """Whether the first line names the rows, with or without a corner and the rows' own labels."""
    header, *body = rows
    labelled = len(body) > 1 and sorted(header[-len(body) :]) == sorted(row[0] for row in body)
    bare = len(body) == len(header) and all(_is_number(cell) for row in body for cell in row)
    if _is_edge_header(header):
        return False
    return bare or (labelled and all(_is_number(cell or "0") for row in body for cell in row[1:]))


def _is_unlabelled_matrix(rows: Rows) -> bool:
    is_square = all(len(row) == len(rows) and all(map(_is_number, row)) for row in rows)
    return is_square and not any(float(row[at]) for at, row in enumerate(rows))


def _is_edge_header(row: list[str]) -> bool:
    words = {cell.lower() for cell in row}
    return not words.isdisjoint(_SOURCES) and not words.isdisjoint(_TARGETS)


def _from_matrix(rows: Rows) -> Network:
    names, body = rows[0][-len(rows[1:]) :], rows[1:]
    if {len(row) for row in body} not in ({len(names)}, {len(names) + 1}):
        raise InputError(f"Each row of the matrix needs {len(names)} numbers.")
    if len(body[0]) > len(names):
        body = [row[1:] for row in sorted(body, key=lambda row: names.index(row[0]))]
    values = np.array([[float(cell or 0) for cell in row] for row in body])
    np.fill_diagonal(values, 0)
    arcs = values != 0
    if not np.isfinite(values).all():
        raise InputError("The matrix holds something other than finite numbers.")
    if (arcs == arcs.T).all() and not np.allclose(values, values.T):
        raise InputError(
            "The matrix seems to code the mark at each end of an edge, as causal-learn and pcalg "
            "do, each in its own way. Write the edges as lines such as `a o-> b`."
        )
    return Network.from_matrix(names, arcs)


def _edge_rows(rows: Rows) -> Rows:
    """Source, target and kind, by the header if there is one. An edge of weight 0 is none."""
    if _is_edge_header(rows[0]):
        header, rows = [cell.lower() for cell in rows[0]], rows[1:]
    else:
        third = "weight" if all(_is_number(row[-1]) for row in rows) else "kind"
        header = ["source", "target", third]
    edges = []
    for row in rows:
        cells = dict(zip(header, row, strict=False))
        ends = [next((cells[n] for n in names if n in cells), "") for names in (_SOURCES, _TARGETS)]
        if not all(ends) or len(row) > len(header):
            raise InputError(
                f"The line {quoted(row)} is no edge (source, target and perhaps kind), and the "
                "file is no square matrix with the same names on its rows and columns."
            )
        weight = cells.get("weight", "")
        if not (_is_number(weight) and float(weight) == 0):
            edges.append([*ends, cells.get("kind", cells.get("type", ""))])
    return edges


def _from_edges(rows: Rows, variables: Sequence[str]) -> Network:
    """Opposite arrows are one undirected edge, as in a matrix."""
    for *_, kind in rows:
        if kind not in _SPELLINGS:
            raise InputError(f"Unknown edge kind {kind!r}; use one of {KINDS}.")
    marked = dict.fromkeys((source, target, _SPELLINGS[kind]) for source, target, kind in rows)
    edges = (
        Edge(min(a, b), max(a, b), "---")
        if kind == "-->" and (b, a, kind) in marked
        else Edge(a, b, kind)
        for a, b, kind in marked
    )
    names = dict.fromkeys([*variables, *(name for row in rows for name in row[:2])])
    return Network(tuple(names), tuple(dict.fromkeys(edges)))


def _hiding(network: Network, hidden: Collection[str]) -> Network:
    causes = [name for name in network.variables if name in hidden]
    if not causes:
        return network
    leaving = [edge for edge in network.edges if edge.target not in hidden]
    families = (
        tuple(dict.fromkeys(edge.target for edge in leaving if edge.source == cause))
        for cause in causes
    )
    return replace(
        network,
        variables=tuple(name for name in network.variables if name not in hidden),
        edges=tuple(edge for edge in leaving if edge.source not in hidden),
        confounders=network.confounders + tuple(Confounder(each) for each in families if each[1:]),
        cause_correlations=(),
    )


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
