"""A network for networkx, Graphviz and dagitty, with the table's own names as nodes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiddencause.network import DIRECTED_KINDS, Network
from hiddencause.output.naming import all_edges, hidden_names
from hiddencause.tables.phrases import distinctly_printable

if TYPE_CHECKING:
    import networkx

_DOT_ENDS = {
    "-->": {},
    "---": {"dir": "none"},
    "<->": {"dir": "both", "style": "dashed"},
    "o->": {"dir": "both", "arrowtail": "odot"},
    "o-o": {"dir": "both", "arrowtail": "odot", "arrowhead": "odot"},
}
_DAGITTY_ENDS = {"-->": "->", "---": "--", "<->": "<->", "o->": "@->", "o-o": "@-@"}


def to_networkx(network: Network) -> "networkx.DiGraph":
    import networkx

    graph = networkx.MultiDiGraph()
    for name in network.variables:
        error = network.measurement_error.get(name)
        graph.add_node(name, **_given(hidden=False, measurement_error=error))
    for name, cause in zip(hidden_names(network), network.confounders, strict=True):
        facts = _given(evidence=cause.evidence, collapsed_onto=cause.collapsed_onto)
        graph.add_node(name, hidden=True, **facts, **_given(groups=cause.groups))
    for edge in all_edges(network):
        graph.add_edge(edge.source, edge.target, **_given(kind=edge.kind, weight=edge.weight))
        # A single arc would pass for a direction. The weight holds only one way round.
        if edge.kind not in DIRECTED_KINDS:
            graph.add_edge(edge.target, edge.source, kind=edge.kind)
    simple = networkx.DiGraph(graph)
    return simple if simple.size() == graph.size() else graph


def write_graphml(network: Network, path: Path) -> None:
    import networkx

    networkx.write_graphml(to_networkx(_printable(network)), path)


def to_dot(network: Network) -> str:
    network = _printable(network)
    hidden = hidden_names(network)
    lines = ["node [shape=box, style=rounded]"]
    for name in network.variables:
        # Graphviz reads entities in a label, which is the node's name unless it is given.
        label = {"label": name.replace("&", "&amp;")} if "&" in name else {}
        lines.append(_quoted(name) + _attributes(label))
    # DoWhy knows a hidden node by `observed`.
    look = {"shape": "circle", "style": "dashed", "observed": "no"}
    lines += [_quoted(name) + _attributes(look) for name in hidden]
    for edge in all_edges(network):
        look = {} if edge.weight is None else {"label": f"{edge.weight:.3g}"}
        look |= _DOT_ENDS[edge.kind] | ({"color": "#D55E00"} if edge.source in hidden else {})
        lines.append(f"{_quoted(edge.source)} -> {_quoted(edge.target)}{_attributes(look)}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def to_dagitty(network: Network) -> str:
    """With the minor loadings, since an adjustment set must block them too."""
    network = _printable(network)
    edges = all_edges(network, minor=True)
    kinds = {edge.kind for edge in edges}
    graph = "pag" if kinds & {"o->", "o-o"} else "pdag" if "---" in kinds else "dag"
    lines = [*map(_quoted, network.variables)]
    lines += [f"{_quoted(name)} [latent]" for name in hidden_names(network)]
    lines += [f"{_quoted(e.source)} {_DAGITTY_ENDS[e.kind]} {_quoted(e.target)}" for e in edges]
    return f"{graph} {{\n" + "".join(f"{line}\n" for line in lines) + "}\n"


def _printable(network: Network) -> Network:
    return network.renamed(distinctly_printable(network.variables))


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _attributes(values: dict[str, str]) -> str:
    pairs = ", ".join(f"{name}={_quoted(value)}" for name, value in values.items())
    return f" [{pairs}]" if values else ""


def _given(**attributes: Any) -> dict[str, Any]:
    return {
        name: float(value) if isinstance(value, float) else value
        for name, value in attributes.items()
        if value is not None
    }
