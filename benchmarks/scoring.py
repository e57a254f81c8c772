"""CPU time of scoring and of the signed-rank test, each against a peer in the same run."""

from dataclasses import replace
from functools import partial

import gadjid
import networkx as nx
import numpy as np
from baycomp import SignedRankTest
from clocks import seconds
from threadpoolctl import threadpool_limits

from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.scores import score
from hiddencause.metrics.signed_rank import ROPE, posterior
from hiddencause.network import Network

DRAWS = 500


def matrix(network: Network) -> np.ndarray:
    graph = nx.empty_graph(network.variables, create_using=nx.DiGraph)
    graph.add_edges_from((edge.source, edge.target) for edge in network.edges)
    graph.add_edges_from((0, child) for child in network.confounders[0].children)
    return nx.to_numpy_array(graph, dtype=np.int8)


def half_right(truth: Network) -> Network:
    return replace(truth, edges=truth.edges[::2])


def scores_and_sid(truth: Network) -> tuple[float, float]:
    answer = half_right(truth)
    sid = partial(gadjid.sid, matrix(truth), matrix(answer), "from row to column")
    return seconds(partial(score, truth, answer)), seconds(sid)


def signed_rank_and_baycomp(datasets: int) -> tuple[float, float]:
    z = np.random.default_rng(0).normal(0, 0.1, datasets)
    theirs = partial(SignedRankTest, np.zeros(datasets), z, ROPE, nsamples=DRAWS)
    return seconds(partial(posterior, z, draws=DRAWS)), seconds(theirs)


def report(task: str, peer: str, ours: float, theirs: float) -> None:
    print(f"{task}: {1000 * ours:.2f} ms, {ours / theirs:.3f} times {peer}")


def main() -> None:
    for generator in ("sparse", "dense"):
        times = scores_and_sid(simulate(generator, 0).truth)
        report(f"all scores, {generator}", "gadjid's SID alone", *times)
    times = signed_rank_and_baycomp(1000)
    report(f"signed-rank test, 1,000 data sets, {DRAWS} draws", "baycomp", *times)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
