"""CDHC's CPU time over FLOP's (penalty 2, 10 restarts), on the same tables in one run.

    OMP_NUM_THREADS=1 python benchmarks/cdhc_speed.py [--reged | --broad]

With --reged, it instead hides five large hubs among all REGED genes. With --broad, it times
causes of many columns against `factor-ges`.
"""

import resource
import sys
import time
from collections import Counter

import numpy as np

from hiddencause.datasets.real_tables import real_table
from hiddencause.datasets.reged import DIAGNOSIS, whole_reged
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods import cdhc
from hiddencause.rivals import factor_ges, flop

#: A generator, its settings, and the number of tables.
CASES = [
    ("sparse", {}, 30),
    ("hubs", {}, 30),
    ("dense", {}, 8),
    ("sparse", {"confounders": 5, "children": 5}, 20),
    ("tangled", {}, 20),
    ("sparse", {"variables": 20, "children": 6}, 40),
    ("sparse", {"variables": 200}, 8),
]


def seconds(method, tables):
    start = time.process_time()
    for table in tables:
        method.discover(table, 0)
    return (time.process_time() - start) / len(tables)


def compare(name, tables, peer):
    """In turns, so that a change in the machine's load meets both."""
    times = [(seconds(cdhc, [table]), seconds(peer, [table])) for table in tables]
    ours, theirs = np.mean(times, axis=0)
    print(f"{name}: {ours:.3f} s over {theirs:.3f} s = {ours / theirs:.2f}", flush=True)


def warm_up(peer):
    for method in (cdhc, peer):
        seconds(method, [simulate(name, 0).table for name in ("sparse", "misfit", "five-point")])


def against_flop():
    warm_up(flop)
    for generator, settings, count in CASES:
        tables = [simulate(generator, 12000 + i, **settings).table for i in range(count)]
        compare(f"{generator} {settings or ''}", tables, flop)


def against_factor_ges():
    causes = {"degree": 0, "weights": (0.6, 1.4)}
    tables = {
        "1 cause of 300": simulate("sparse", 0, variables=300, children=300, **causes).table,
        "5 causes of 30": simulate("related", 0, variables=150, confounders=5, children=30).table,
        "27 scales of 5 five-point items": simulate(
            "misfit", 0, variables=135, confounders=27, children=5, rows=4000, response="five-point"
        ).table,
        "big-five": real_table("big-five").table.dropna(),
        "coping": real_table("coping").table.dropna(),
    }
    warm_up(factor_ges)
    for name, table in tables.items():
        compare(name, [table] * 3, factor_ges)
    wide = simulate("related", 0, variables=1000, confounders=10, children=100).table
    print(f"10 causes of 100: {seconds(cdhc, [wide]):.0f} s,", end=" ")
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def all_of_reged():
    whole = whole_reged()
    children = Counter(edge.source for edge in whole.truth.edges if edge.source != DIAGNOSIS)
    task = whole.hiding([hub for hub, _ in children.most_common(5)])
    start = time.process_time()
    answer = cdhc.discover(task.table.drop(columns=DIAGNOSIS, errors="ignore"), 0)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{time.process_time() - start:.0f} s, {megabytes:.0f} MB")
    for found in answer.confounders:
        shared = [len({*hub.children} & {*found.children}) for hub in task.truth.confounders]
        print(f"{len(found.children)} children, of which the hubs have {shared}")
    print("The hubs' own numbers of children:", [len(h.children) for h in task.truth.confounders])


if __name__ == "__main__":
    {"--reged": all_of_reged, "--broad": against_factor_ges}.get(sys.argv[-1], against_flop)()
