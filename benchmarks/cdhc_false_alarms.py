"""How often CDHC reports a confounder in tables that have none.

    python benchmarks/cdhc_false_alarms.py [--tables 100] [--first 10000] [KIND ...]

Besides the suite's generators, it tries departures from the model that no generator has.
"""

import argparse
import logging

import numpy as np
import pandas as pd

from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.cdhc import discover


def generated(generator, **settings):
    return lambda number: simulate(generator, number, confounders=0, **settings).table


def distorted(distort):
    """Tables of `standardised` whose values have passed through `distort(values, random)`."""

    def table(number):
        values = generated("standardised")(number).to_numpy()
        return pd.DataFrame(distort(values, np.random.default_rng(number))).add_prefix("X")

    return table


def mechanism(effect=lambda x, random: x, noise=lambda random, rows: random.normal(size=rows)):
    """Tables of 50 variables with a mean degree of 2, each standardised as it is generated."""

    def table(number, rows=1000, variables=50):
        random, columns = np.random.default_rng(number), []
        for _ in range(variables):
            column = noise(random, rows)
            for parent in columns:
                if random.random() < 2 / (variables - 1):
                    weight, acting = (
                        random.choice([-1, 1]) * random.uniform(0.5, 2),
                        effect(parent, random),
                    )
                    column += weight * acting / acting.std()
            columns.append((column - column.mean()) / column.std())
        return pd.DataFrame(np.column_stack(columns)).add_prefix("X")

    return table


CURVES = [np.square, np.abs, lambda x: np.sin(2 * x), lambda x: np.maximum(x, 0), np.tanh]
KINDS = {
    **{name: generated(name) for name in ("sparse", "hubs", "standardised")},
    **{name: generated(name) for name in ("curved", "skewed", "modular")},
    **{name: generated(name) for name in ("five-point", "yes-no", "many-zeros", "noisy", "counts")},
    **{name: generated(name) for name in ("related", "misfit", "repeated", "rare-yes")},
    "unequal-noise": distorted(
        lambda x, random: x + random.normal(0, np.sqrt(random.uniform(0, 0.2, x.shape[1])), x.shape)
    ),
    "5-columns": generated("sparse", variables=5, rows=300, weights=(0.2, 0.8)),
    "10-columns": generated("sparse", variables=10),
    "strong-modules": generated("modular", weights=(0.3, 1)),
    "small-modules": generated("modular", block_size=5, block_probability=0.8),
    "full-modules": generated("modular", block_probability=0.8),
    "50-rows": generated("sparse", variables=20, rows=50),
    "100-rows": generated("sparse", rows=100),
    "wide": generated("sparse", variables=100, rows=60),
    "squares": mechanism(lambda x, random: x * x),
    "mixed-curves": mechanism(lambda x, random: CURVES[random.integers(len(CURVES))](x)),
    "heavy-tails": mechanism(noise=lambda random, rows: random.standard_t(3, rows)),
    "skewed-noise": mechanism(noise=lambda random, rows: random.exponential(size=rows)),
    "cubed": distorted(lambda x, random: x**3),
    "wild-cells": distorted(
        lambda x, random: x + (random.random(x.shape) < 0.005) * random.normal(0, 15, x.shape)
    ),
    "wild-rows": distorted(lambda x, random: x * np.where(random.random((len(x), 1)) < 0.02, 8, 1)),
    "gaps": distorted(lambda x, random: np.where(random.random(x.shape) < 0.1, np.nan, x)),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--first", type=int, default=10000, help="lower numbers served for tuning")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    for kind in args.kinds:
        numbers = range(args.first, args.first + args.tables)
        alarms = [number for number in numbers if discover(KINDS[kind](number), 0).confounders]
        print(f"{kind:14}{len(alarms):4} of {args.tables}", *alarms[:8], flush=True)
