"""Hidden groups: how well they are recovered, how often they are invented, and what they cost.

The real tables need the network, or HIDDENCAUSE_DATA.
"""

import logging
from functools import partial

import numpy as np
import pandas as pd
from clocks import seconds

import hiddencause
from hiddencause.datasets.real_tables import real_tables
from hiddencause.datasets.synthetic import simulate
from hiddencause.groups.grouping import find_grouping
from hiddencause.methods.fitting import fit
from hiddencause.methods.registry import find_method
from hiddencause.metrics.recovery import recovery

NUMBERS = range(1000, 1020)
WITHOUT_GROUPS = (
    "sparse",
    "hubs",
    "curved",
    "skewed",
    "counts",
    "five-point",
    "repeated",
    "varied",
)
cdhc = partial(fit, find_method("cdhc"), seed=0, params={})


def recovered() -> None:
    real = {}
    for each in real_tables():
        if each.recorded is not None:
            real[each.name] = recovery(each.recorded, cdhc(each.table).hidden_values)
        elif find_grouping(each.table):
            print(f"{each.name} has groups")
    print(pd.Series(real).round(2).to_dict(), f"mean {np.mean(list(real.values())):.2f}")
    batches = [simulate("batches", number) for number in NUMBERS]
    scores = [recovery(each.recorded, cdhc(each.table).hidden_values) for each in batches]
    print(f"batches: {np.mean(scores):.3f}")


def invented() -> None:
    for generator in WITHOUT_GROUPS:
        tables = [simulate(generator, number, confounders=0).table for number in NUMBERS]
        found = sum(find_grouping(table) is not None for table in tables)
        search = sum(seconds(partial(find_grouping, table)) for table in tables[:5])
        whole = sum(seconds(partial(cdhc, table)) for table in tables[:5])
        print(
            f"{generator}: groups in {found} of {len(tables)}; adds {search / (whole - search):.0%}"
        )


def random_walks() -> None:
    edges = []
    for number in NUMBERS:
        walks = pd.DataFrame(np.random.default_rng(number).normal(size=(500, 10)).cumsum(axis=0))
        edges.append(len(hiddencause.discover(walks.assign(day=range(500))).edges))
    print(f"ten random walks: {np.mean(edges):.2f} false edges, at most {max(edges)}")


if __name__ == "__main__":
    logging.disable()
    recovered()
    invented()
    random_walks()
