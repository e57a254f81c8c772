"""What a whole `hiddencause discover` process costs, against processes that do only the chores.

python benchmarks/discover_command.py [ROWS]
"""

import statistics
import sys
import tempfile
from pathlib import Path

from clocks import cost

EXAMPLE = Path(__file__).parents[1] / "examples" / "plants.csv"
# Run in a process of its own, since a child's peak memory starts from its parent's.
WRITE_TABLE = """
import sys, pyarrow, pyarrow.csv
from hiddencause.datasets.synthetic import simulate
table = simulate("sparse", 0, rows=int(sys.argv[1])).table.round(5)
pyarrow.csv.write_csv(pyarrow.table(table), sys.argv[2])
"""


def discover(path):
    return cost("-m", "hiddencause", "discover", str(path))


def main(rows=1_000_000):
    discover(EXAMPLE)  # Compiles, if this is the first run.
    ratios = [discover(EXAMPLE)[0] / cost("-c", "import pandas, numba")[0] for _ in range(9)]
    print(f"small table: {statistics.median(ratios):.2f} times importing pandas and numba")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        cost("-c", WRITE_TABLE, str(rows), str(path))
        seconds, peak = discover(path)
        reading, _ = cost("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", str(path))
    print(f"{rows:,} rows by 50: {seconds:.1f} s, {seconds / reading:.2f} times pandas.read_csv")
    print(f"peak memory: {peak / (rows * 50 * 8):.2f} times the numbers")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
