"""What 5% of missing values cost `discover` on 1,000 columns, as a ratio of CPU times."""

import logging
import sys
from time import process_time

import numpy as np
import pandas as pd

import hiddencause
from hiddencause.datasets.synthetic import simulate


def seconds(table: pd.DataFrame) -> float:
    start = process_time()
    hiddencause.discover(table)
    return process_time() - start


def main(sizes: list[int]) -> None:
    logging.disable()
    for rows in sizes:
        table = simulate("sparse", 0, variables=1000, rows=rows).table
        gappy = table.mask(np.random.default_rng(0).random(table.shape) < 0.05)
        seconds(gappy.iloc[:200, :20])  # Loads the kernels.
        whole, with_gaps = seconds(table), seconds(gappy)
        print(f"{rows:,} rows: {with_gaps:.1f} s against {whole:.1f} s, {with_gaps / whole:.1f}")


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [500, 1000, 3000])
