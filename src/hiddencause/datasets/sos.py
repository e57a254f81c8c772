"""The SOS DNA repair network of E. coli (Ronen et al. 2002), with its regulator lexA hidden."""

import pandas as pd

from hiddencause.datasets.dataset import Dataset
from hiddencause.datasets.download import SOS
from hiddencause.network import Edge, Network

REGULATOR = "lexA"


def sos_experiments() -> list[Dataset]:
    """The four experiments, `sos-1` to `sos-4`: 50 time points of seven genes."""
    return [whole_experiment(number).hiding([REGULATOR]) for number in range(1, 5)]


def whole_experiment(number: int) -> Dataset:
    """All eight genes: lexA regulates the other seven, and recA acts back on it."""
    by_gene = pd.read_csv(SOS.fetch(f"Exp{number}.txt"), sep="\t", index_col=0)
    genes = tuple(by_gene.index)
    edges = (
        *(Edge(REGULATOR, gene) for gene in genes if gene != REGULATOR),
        Edge("recA", REGULATOR),
    )
    table = pd.DataFrame(by_gene.to_numpy(float).T, columns=list(genes))
    return Dataset(f"sos-{number}", table, Network(genes, edges))
