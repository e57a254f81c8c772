"""The SOS DNA repair network of E. coli (Ronen et al. 2002), with its regulator lexA hidden."""

import pandas as pd

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.download import Source
from hiddencause.network import Edge, Network

SOURCE = Source(
    "SOS",
    "https://raw.githubusercontent.com/AsmitaBanerjee/"
    "Gene-Regulatory-Network-Reconstruction-based-on-a-Hybridization-of-RNN-and-Half-Systems/"
    "fef3291eec7d9eda153793ba7643e83439e89215/",
    {
        "Exp1.txt": "8cf6e077b0321bd60d47e957b6d4c9afd36b42ead1520b57ec084ca7e584db3e",
        "Exp2.txt": "e87b493e9c07c4e3db840dd7a3c884007061d99946fd3a9d9b93e32fece85fbd",
        "Exp3.txt": "6ad831ec72bd9001e303b3681c2358a267ead8d2e91bb053f74b47f51baad421",
        "Exp4.txt": "d8f2a0df7fd484529ed1498f34491504b8d0fec6629b8daac9eb6d67fb018191",
    },
)

REGULATOR = "lexA"


def sos_experiments() -> list[Dataset]:
    """The four experiments, `sos-1` to `sos-4`: 50 time points of seven genes."""
    return [whole_experiment(number).hiding([REGULATOR]) for number in range(1, 5)]


def whole_experiment(number: int) -> Dataset:
    """All eight genes: lexA regulates the other seven, and recA acts back on it."""
    by_gene = pd.read_csv(SOURCE.fetch(f"Exp{number}.txt"), sep="\t", index_col=0)
    genes = tuple(by_gene.index)
    edges = (
        *(Edge(REGULATOR, gene) for gene in genes if gene != REGULATOR),
        Edge("recA", REGULATOR),
    )
    table = pd.DataFrame(by_gene.to_numpy(float).T, columns=list(genes))
    return Dataset(f"sos-{number}", table, Network(genes, edges))
