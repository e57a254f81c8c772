"""How often 95% intervals hold the true value, with the graph learned from the same table.

Usage: python benchmarks/intervals.py [TABLES [FIRST [GENERATOR ...]]]

Every interval that the answer gives is judged, so that of a false edge or child is a miss.
"""

import logging
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hiddencause import InputError, Result, discover
from hiddencause.datasets.synthetic import simulate
from hiddencause.network import Network

GENERATORS = ["sparse", "standardised", "hubs", "tangled", "related", "misfit", "non-normal"]
_EFFECTS = 10


def judged(
    result: Result, truth: Network, random: np.random.Generator
) -> Iterator[tuple[str, Any]]:
    names = list(truth.variables)
    weights = pd.DataFrame(0.0, names, names)
    for edge in truth.edges:
        weights.loc[edge.source, edge.target] = edge.weight
    for row in result.edges.itertuples():
        # A weight holds for one direction, which an undirected edge does not claim.
        if row.kind == "-->" or not weights.loc[row.target, row.source]:
            yield "weights", row.low <= weights.loc[row.source, row.target] <= row.high

    for _, rows in result.loadings.groupby("cause"):
        options = [[c.loadings.get(each, 0) for each in rows["child"]] for c in truth.confounders]
        true = max(np.array(options), key=lambda each: abs(each @ rows["loading"]))
        true = true * np.sign(true @ rows["loading"])
        yield from (("loadings", each) for each in (rows["low"] <= true) & (true <= rows["high"]))

    totals = np.linalg.inv(np.eye(len(names)) - weights.to_numpy()) - np.eye(len(names))
    for source, target in random.permutation(np.argwhere(np.abs(totals) > 1e-9))[:_EFFECTS]:
        try:
            effect = result.effect(names[source], names[target])
        except InputError:
            continue
        yield "effects", effect.low <= totals[source, target] <= effect.high


def main(tables: int, first: int, generators: list[str]) -> None:
    logging.disable(logging.WARNING)
    rows = []
    for generator in generators:
        for number in range(first, first + tables):
            dataset = simulate(generator, number)
            verdicts = judged(discover(dataset.table), dataset.truth, np.random.default_rng(number))
            rows += [(generator, *each) for each in verdicts]
    table = pd.DataFrame(rows, columns=["generator", "kind", "covered"])
    print(table.pivot_table("covered", "generator", "kind", margins=True, sort=False).round(3))


if __name__ == "__main__":
    counts = [*map(int, sys.argv[1:3]), *(20, 5000)[len(sys.argv[1:3]) :]]
    main(*counts, sys.argv[3:] or GENERATORS)
