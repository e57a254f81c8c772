"""The collections of other people's data, as far as a plan must know them."""

from dataclasses import dataclass

from hiddencause.datasets.download import GENE_NETWORKS, REGED, SOS, Source
from hiddencause.datasets.real_index import SOURCES, TASKS

#: Tables drawn for each hidden root of the gene networks.
GENE_NETWORK_DRAWS = 10


@dataclass(frozen=True)
class Published:
    #: How many data sets it has.
    size: int
    sources: list[Source]


PUBLISHED = {
    "reged": Published(66, [REGED]),
    "sos": Published(4, [SOS]),
    "real_tables": Published(len(TASKS), list(SOURCES.values())),
    "gene_networks": Published(7 * GENE_NETWORK_DRAWS, [GENE_NETWORKS]),
}
