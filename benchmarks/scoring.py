"""CPU time of scoring and of the signed-rank test, each against a peer in the same run."""

import time
import timeit
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import gadjid
import networkx as nx
import numpy as np
from baycomp import SignedRankTest
from threadpoolctl import threadpool_limits

from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.scores import score
from hiddencause.metrics.signed_rank import ROPE, posterior
from hiddencause.network import Network


def milliseconds(call: Callable[[], object], times: int) -> float:
    return 1000 * min(timeit.repeat(call, timer=time.process_time, number=times, repeat=3)) / times


def report(task: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{task}: {ours:.2f} ms, {ours / theirs:.3f} times {peer}")


def matrix(network: Network) -> np.ndarray:
    graph = nx.empty_graph(network.variables, create_using=nx.DiGraph)
    graph.add_edges_from((edge.source, edge.target) for edge in network.edges)
    graph.add_edges_from((0, child) for child in network.confounders[0].children)
    return nx.to_numpy_array(graph, dtype=np.int8)


def main() -> None:
    for generator in ("sparse", "dense"):
        truth = simulate(generator, 0).truth
        answer = replace(truth, edges=truth.edges[::2])
        ours = milliseconds(partial(score, truth, answer), 50)
        sid = partial(gadjid.sid, matrix(truth), matrix(answer), "from row to column")
        report(f"all scores, {generator}", ours, "gadjid's SID alone", milliseconds(sid, 50))

    z, draws = np.random.default_rng(0).normal(0, 0.1, 1000), 500
    ours = milliseconds(partial(posterior, z, draws=draws), 1)
    theirs = milliseconds(partial(SignedRankTest, np.zeros(len(z)), z, ROPE, nsamples=draws), 1)
    report(f"signed-rank test, {len(z)} data sets, {draws} draws", ours, "baycomp", theirs)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
