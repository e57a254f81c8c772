"""What a whole `hiddencause discover` process costs, against processes that do only the chores.

python benchmarks/discover_command.py [ROWS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "plants.csv"
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Run in a process of its own, since a child's peak memory starts from its parent's.
WRITE_TABLE = """
import sys, pyarrow, pyarrow.csv
from hiddencause.datasets.synthetic import simulate
table = simulate("sparse", 0, rows=int(sys.argv[1])).table.round(5)
pyarrow.csv.write_csv(pyarrow.table(table), sys.argv[2])
"""


def cost(*arguments):
    """CPU seconds and peak bytes of one Python process."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *arguments], env=ONE_THREAD, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit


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
