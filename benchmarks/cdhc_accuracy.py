"""CDHC's mean F1 on the settings for which it has a target.

python benchmarks/cdhc_accuracy.py [--tables 100] [--first 10000] [--without PART] [SETTING ...]

`--without` switches off one field of `Variant`, such as `groups`. `--gene-networks FOLDER` adds the
setting `genes`; see gene_networks.py for the files.
"""

import argparse
import logging

import pandas as pd
from gene_networks import hidden_roots

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.datasets.reged import reged_tasks
from hiddencause.datasets.synthetic import simulate
from hiddencause.metrics.scores import score

SMALL = {"variables": 20, "children": 6}
#: Name: generator, its settings, and the share of `--tables` that it gets.
SETTINGS = {
    "sparse": ("sparse", {}, 1),
    "sparse-100000-rows": ("sparse", {"rows": 100_000}, 0.3),
    "sparse-5x5": ("sparse", {"confounders": 5, "children": 5}, 0.5),
    "hubs": ("hubs", {}, 1),
    "hubs-5x5": ("hubs", {"confounders": 5, "children": 5}, 0.5),
    "dense": ("dense", {}, 0.3),
    **{f"dense-{k}x5": ("dense", {"confounders": k, "children": 5}, 0.2) for k in range(1, 6)},
    "tangled": ("tangled", {}, 0.5),
    "hidden-hub": ("hidden-hub", {}, 0.5),
    **{name: (name, SMALL, 1) for name in ("curved", "skewed", "modular")},
}


def datasets(name, first, tables, folder):
    if name == "genes":
        return (task for i in range(tables // 10) for task in hidden_roots(folder, first + i))
    if name == "reged":
        return reged_tasks()
    generator, settings, share = SETTINGS[name]
    return (simulate(generator, first + i, **settings) for i in range(round(share * tables)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("settings", nargs="*", default=[*SETTINGS, "reged"])
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--first", type=int, default=10000, help="lower numbers served for tuning")
    parser.add_argument("--without", action="append", default=[])
    parser.add_argument("--gene-networks")
    args = parser.parse_args()
    variant = Variant(**dict.fromkeys(args.without, False))
    logging.disable(logging.WARNING)
    for name in args.settings + ["genes"] * bool(args.gene_networks):
        tasks = datasets(name, args.first, args.tables, args.gene_networks)
        scores = pd.DataFrame(
            score(task.truth, find_confounders(task.table, 0, variant)) for task in tasks
        )
        means = (
            f"{key} {scores[key].mean():.3f} ± {scores[key].sem():.3f}"
            for key in ("f1_conf", "f1_net")
        )
        print(f"{name:20}{len(scores):4} tables ", *means, flush=True)
