"""CDHC's mean F1 on the settings for which it has a target.

python benchmarks/cdhc_accuracy.py [--tables 100] [--first 10000] [--without PART] [SETTING ...]

`--without` switches off one field of `Variant`, such as `groups`. The settings `keyed`, `scales`,
`genes` and `reged` need the published data.
"""

import argparse
import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from hiddencause.cdhc.answer import find_confounders
from hiddencause.cdhc.variant import Variant
from hiddencause.datasets.gene_networks import gene_network_tasks
from hiddencause.datasets.real_tables import real_table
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
    **{f"{name}-10": (name, {"variables": 10, "children": 5}, 1) for name in ("sparse", "hubs")},
    **{name: (name, {}, 0.5) for name in ("related", "misfit", "five-point", "yes-no", "noisy")},
    "rare-items": ("rare-yes", {"variables": 12, "children": 12, "degree": 0}, 0.5),
    "varied": ("varied", {}, 0.5),
}
KEYED = ("tests-9", "tests-24", "democracy", "big-five", "moods", "school", "coping")


def some_scales(number):
    """Half or more of the rows, and some of the scales, of one of the three widest tables."""
    whole, random = real_table(KEYED[(1, 3, 6)[number % 3]]), np.random.default_rng(number)
    scales = list(whole.truth.confounders)
    kept = random.permutation(len(scales))[: random.integers(1, len(scales) + 1)]
    names = [name for at in kept for name in scales[at].children]
    table = whole.table[names].sample(frac=random.uniform(0.5, 1), random_state=random)
    return replace(whole.hiding([], keep=names), table=table.dropna(how="all"))


def datasets(name, first, tables):
    if name == "genes":
        return (task for i in range(tables // 10) for task in gene_network_tasks(first + i))
    if name == "keyed":
        return map(real_table, KEYED)
    if name == "scales":
        return map(some_scales, range(first, first + tables // 2))
    if name == "reged":
        return reged_tasks()
    generator, settings, share = SETTINGS[name]
    return (simulate(generator, first + i, **settings) for i in range(round(share * tables)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "settings", nargs="*", default=[*SETTINGS, "keyed", "scales", "genes", "reged"]
    )
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--first", type=int, default=10000, help="lower numbers served for tuning")
    parser.add_argument("--without", action="append", default=[])
    args = parser.parse_args()
    variant = Variant(**dict.fromkeys(args.without, False))
    logging.disable(logging.WARNING)
    for name in args.settings:
        tasks = datasets(name, args.first, args.tables)
        scores = pd.DataFrame(
            score(task.truth, find_confounders(task.table, 0, variant)) for task in tasks
        )
        means = (
            f"{key} {scores[key].mean():.3f} ± {scores[key].sem():.3f}"
            for key in ("f1_conf", "f1_net")
        )
        print(f"{name:20}{len(scores):4} tables ", *means, flush=True)
