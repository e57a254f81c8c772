"""Files for other programs, in which the user's names stay mere text."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiddencause.errors import InputError
from hiddencause.network import DIRECTED_KINDS, Network
from hiddencause.output.naming import cause_edges, hidden_names
from hiddencause.tables.phrases import distinctly_printable, listed

if TYPE_CHECKING:
    import networkx
    import pandas as pd

PICTURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg")
GRAPH_SUFFIXES = (".dot", ".gv", ".graphml")
TABLE_SUFFIXES = (".csv", ".tsv")

_SIGNED_NUMBER = re.compile(r"\s*[-+]([\d.,]*(?<=\d)([eE][-+]?\d+)?%?|Inf|inf)?\s*")
_DOT_ENDS = {
    "-->": {},
    "---": {"dir": "none"},
    "<->": {"dir": "both", "style": "dashed"},
    "o->": {"dir": "both", "arrowtail": "odot"},
    "o-o": {"dir": "both", "arrowtail": "odot", "arrowhead": "odot"},
}


def check_output(path: str | Path, suffixes: Collection[str], source: Path | None) -> Path:
    """Refuse a destination that cannot be written, or that is the table that was read."""
    path = Path(path).expanduser()
    if source and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the input table. Choose another name for the output.")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The name {path} must end in one of {listed(suffixes)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


@contextmanager
def writing(path: str | Path, suffixes: Collection[str], source: Path | None) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is whole."""
    try:
        path = check_output(path, suffixes, source)
        target = path.resolve()
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            yield path  # A pipe takes the output as it comes, and anything else refuses it.
            return
        with tempfile.TemporaryDirectory(prefix=".hiddencause-", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}") from error


def to_networkx(network: Network) -> "networkx.DiGraph":
    import networkx

    graph = networkx.MultiDiGraph()
    for name in network.variables:
        error = network.measurement_error.get(name)
        graph.add_node(name, **_given(hidden=False, measurement_error=error))
    for edge in (*network.edges, *cause_edges(network)):
        graph.add_edge(edge.source, edge.target, **_given(kind=edge.kind, weight=edge.weight))
        # A single arc would pass for a direction. The weight holds only one way round.
        if edge.kind not in DIRECTED_KINDS:
            graph.add_edge(edge.target, edge.source, kind=edge.kind)
    for name, confounder in zip(hidden_names(network), network.confounders, strict=True):
        facts = _given(evidence=confounder.evidence, collapsed_onto=confounder.collapsed_onto)
        graph.add_node(name, hidden=True, **facts)
        for child in confounder.children:
            graph.add_edge(name, child, **_given(kind="-->", weight=confounder.loadings.get(child)))
    simple = networkx.DiGraph(graph)
    return simple if simple.size() == graph.size() else graph


def _given(**attributes: Any) -> dict[str, Any]:
    return {
        name: float(value) if isinstance(value, float) else value
        for name, value in attributes.items()
        if value is not None
    }


def to_dot(network: Network) -> str:
    import graphviz

    graph = graphviz.Digraph(node_attr={"shape": "box", "style": "rounded"})
    hidden = hidden_names(network)
    # Graphviz reads ports into a node's name, and escapes and entities into its label.
    nodes = {name: f"n{at}" for at, name in enumerate([*network.variables, *hidden])}
    labels = distinctly_printable(nodes)
    for name, node in nodes.items():
        look = {"shape": "circle", "style": "dashed"} if name in hidden else {}
        graph.node(node, graphviz.escape(labels[name].replace("&", "&amp;")), **look)

    def connect(source: str, target: str, weight: float | None, **look: str) -> None:
        graph.edge(
            nodes[source], nodes[target], None if weight is None else f"{weight:.3g}", **look
        )

    for edge in (*network.edges, *cause_edges(network)):
        connect(edge.source, edge.target, edge.weight, **_DOT_ENDS[edge.kind])
    for name, confounder in zip(hidden, network.confounders, strict=True):
        for child in confounder.children:
            connect(name, child, confounder.loadings.get(child), color="#D55E00")
    return graph.source


def write_graph(network: Network, path: Path) -> None:
    if path.suffix.lower() == ".graphml":
        import networkx

        networkx.write_graphml(
            to_networkx(network.renamed(distinctly_printable(network.variables))), path
        )
    else:
        path.write_text(to_dot(network), encoding="utf-8")


def write_table(table: "pd.DataFrame", path: Path) -> None:
    """Write the index and the columns."""
    import pandas as pd

    table = table.reset_index(allow_duplicates=True)
    for at, dtype in enumerate(table.dtypes):
        if dtype.kind in "OU":
            # `map` alone would turn whole numbers beside a gap into fractions.
            cells = [_inert(cell) for cell in table.iloc[:, at]]
            table.isetitem(at, pd.Series(cells, dtype=object))
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    table.rename(columns=_inert).to_csv(path, sep=separator, index=False)


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _SIGNED_NUMBER.fullmatch(cell) else cell
