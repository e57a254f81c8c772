"""What confounders and edges are called wherever a user meets them."""

from hiddencause.network import Network

EDGE_MEANINGS = {
    "-->": "direct effect",
    "---": "direction unknown",
    "<->": "confounded pair",
    "o->": "effect or confounded pair",
    "o-o": "link of unknown kind",
}


def hidden_names(network: Network) -> list[str]:
    """H1, H2 and so on, with a longer prefix if a variable already has such a name."""
    prefix = "H"
    while True:
        names = [f"{prefix}{number + 1}" for number in range(len(network.confounders))]
        if set(names).isdisjoint(network.variables):
            return names
        prefix = "Hidden" if prefix == "H" else f"{prefix}_"
