"""What it gains and costs to take the heads off unclear arrows.

Usage: python benchmarks/arrows.py [RESAMPLES [TABLES]]
"""

import logging
import sys
import time
from unittest.mock import patch

import numpy as np
import pandas as pd

from hiddencause.cdhc import answer
from hiddencause.cdhc.model.directions import with_clear_arrows
from hiddencause.datasets.real_tables import real_tables
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.cdhc import discover
from hiddencause.metrics.scores import score
from hiddencause.network import Network

GENERATORS = ["sparse", "standardised", "hubs", "dense", "tangled", "modular", "hidden-hub"]
GENERATORS += ["related", "curved", "five-point"]
_FIRST = 5000


def both_answers(table: pd.DataFrame, seconds: list[float]) -> dict[str, Network]:
    """With every arrow of the equivalence class, and with the clear ones only."""
    answers: dict[str, Network] = {}

    def recorded(network: Network, *fit: object) -> Network:
        start = time.process_time()
        clear = with_clear_arrows(network, *fit)
        seconds.append(time.process_time() - start)
        answers.update(before=network, after=clear)
        return clear

    with patch.object(answer, "with_clear_arrows", recorded):
        discover(table, 0)
    return answers


def on_real_tables(resamples: int) -> pd.DataFrame:
    rows, random = [], np.random.default_rng(_FIRST)
    for dataset in real_tables():
        whole = both_answers(dataset.table, [])
        for _ in range(resamples if any(e.kind == "-->" for e in whole["before"].edges) else 0):
            drawn = dataset.table.sample(frac=1, replace=True, random_state=random)
            for step, again in both_answers(drawn, []).items():
                links = {frozenset((edge.source, edge.target)): edge for edge in again.edges}
                for edge in (each for each in whole[step].edges if each.kind == "-->"):
                    if other := links.get(frozenset((edge.source, edge.target))):
                        is_arrow, same = other.kind == "-->", other.source == edge.source
                        rows.append((step, is_arrow and same, is_arrow and not same))
    return pd.DataFrame(rows, columns=["step", "kept", "reversed"]).groupby("step").mean()


def on_generators(tables: int) -> pd.DataFrame:
    rows = []
    for generator in GENERATORS:
        for number in range(_FIRST, _FIRST + tables):
            dataset, seconds, start = simulate(generator, number), [], time.process_time()
            answers = both_answers(dataset.table, seconds)
            share = sum(seconds) / (time.process_time() - start)
            scores = {step: score(dataset.truth, each)["f1_net"] for step, each in answers.items()}
            rows.append({"generator": generator, **scores, "share of the time": share})
    means = pd.DataFrame(rows).groupby("generator", sort=False).mean()
    return pd.concat([means, means.mean().to_frame("all").T])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    resamples, tables = [*map(int, sys.argv[1:]), *(20, 10)[len(sys.argv[1:]) :]]
    print(on_real_tables(resamples).round(3), on_generators(tables).round(3), sep="\n\n")
