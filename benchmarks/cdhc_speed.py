"""CDHC's CPU time over FLOP's (penalty 2, 10 restarts), on the same tables in one run.

    OMP_NUM_THREADS=1 python benchmarks/cdhc_speed.py [--reged]

With --reged, it instead hides five large hubs among all REGED genes.
"""

import resource
import sys
import time
from collections import Counter

from hiddencause.datasets.reged import DIAGNOSIS, whole_reged
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods import cdhc
from hiddencause.rivals import flop

CASES = [("sparse", 50, 30), ("hubs", 50, 30), ("dense", 50, 8), ("sparse", 200, 8)]


def seconds(method, tables, clock=time.process_time, **settings):
    start = clock()
    for table in tables:
        method.discover(table, 0, **settings)
    return (clock() - start) / len(tables)


def against_flop():
    for method in (cdhc, flop):
        seconds(method, [simulate("sparse", 0).table])
    for generator, variables, count in CASES:
        tables = [simulate(generator, 9000 + i, variables=variables).table for i in range(count)]
        ours, theirs = seconds(cdhc, tables), seconds(flop, tables)
        print(f"{generator} {variables}: {ours:.3f} s over {theirs:.3f} s = {ours / theirs:.2f}")
    one, two = (seconds(cdhc, tables, time.perf_counter, threads=threads) for threads in (1, 2))
    print(f"Two threads on the last are {one / two:.2f} times as fast as one")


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
    all_of_reged() if "--reged" in sys.argv else against_flop()
