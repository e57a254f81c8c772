"""What confounders and edges are called wherever a user meets them."""

from hiddencause.network import Edge, Network

EDGE_MEANINGS = {
    "-->": "direct effect",
    "---": "direction unknown",
    "<->": "confounded pair",
    "o->": "effect or confounded pair",
    "o-o": "link of unknown kind",
}


def hidden_names(network: Network) -> list[str]:
    """The user's own, or H1, H2 and so on, with a longer prefix if such a name is taken."""
    numbered = _numbered("Hidden", len(network.confounders), network)
    return [each.name or name for each, name in zip(network.confounders, numbered, strict=True)]


def undecided_names(network: Network) -> list[str]:
    """U1, U2 and so on."""
    return _numbered("Undecided", len(network.undecided), network)


def cause_edges(network: Network) -> list[Edge]:
    """The links among hidden causes, between their names."""
    names = hidden_names(network)
    return [
        Edge(names[link.source], names[link.target], link.kind, link.weight)
        for link in network.cause_links
    ]


def all_edges(network: Network, minor: bool = False) -> list[Edge]:
    """Those among the variables, then those of the hidden causes."""
    edges = list(network.edges)
    for name, cause in zip(hidden_names(network), network.confounders, strict=True):
        loadings = {child: cause.loadings.get(child) for child in cause.children}
        loadings |= cause.minor_loadings if minor else {}
        edges += [Edge(name, child, weight=each) for child, each in loadings.items()]
        edges += [Edge(parent, name, weight=each) for parent, each in cause.parents.items()]
    return edges + cause_edges(network)


def _numbered(word: str, count: int, network: Network) -> list[str]:
    prefix = word[0]
    while True:
        names = [f"{prefix}{number + 1}" for number in range(count)]
        if set(names).isdisjoint(network.variables):
            return names
        prefix = word if prefix == word[0] else f"{prefix}_"
