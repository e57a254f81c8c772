"""Time and peak memory of each feature, on a usual table and on ten times its rows or columns.

    python benchmarks/features.py [NAME ...] [--shapes usual long wide both]

docs/timings.md says what the peers are. It needs `fork`, so not Windows.
"""

import argparse
import contextlib
import dataclasses
import io
import json
import logging
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from typing import NamedTuple

import networkx
import numpy as np
import pandas as pd
import pyreadstat
from threadpoolctl import threadpool_limits

from hiddencause import Result, discover, noisy_or
from hiddencause.cli import main as command
from hiddencause.datasets.synthetic import simulate
from hiddencause.noisy_or.simulation import HiddenCauses, as_table, run_experiments
from hiddencause.tables.reading import read_table


class Shape(NamedTuple):
    rows: int
    columns: int


SHAPES = {
    "usual": Shape(2_000, 30),
    "long": Shape(20_000, 30),
    "wide": Shape(2_000, 300),
    "both": Shape(20_000, 300),
}
WARM_UP = Shape(400, 14)
Call = Callable[[], object]


class Cost(NamedTuple):
    seconds: float
    added_bytes: int


#: From a shape to the call to be measured, and the CPU seconds of its peer.
Feature = Callable[[Shape], tuple[Call, float]]


def cost(call: Call) -> Cost:
    """In a copy of this process, so that the peak is the call's own and nothing stays cached."""

    def peak() -> int:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

    def child() -> None:
        before, (_, seconds) = peak(), timed(call)
        costs.put(Cost(seconds, peak() - before))

    context = multiprocessing.get_context("fork")
    costs, process = context.SimpleQueue(), context.Process(target=child)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit("The call failed.")
    measured = costs.get()
    # A copy pays for each page that it first touches, which would swamp a quick call.
    if measured.seconds < 0.5:
        return measured._replace(seconds=min(timed(call)[1] for _ in range(2)))
    return measured


def timed(call: Call) -> tuple[object, float]:
    start = time.process_time()
    return call(), time.process_time() - start


@cache
def table(shape: Shape) -> pd.DataFrame:
    """A hidden cause of six columns for every thirty."""
    sizes = {"rows": shape.rows, "variables": shape.columns, "children": 6}
    causes = max(1, shape.columns // 30)
    return simulate("standardised", 0, confounders=causes, **sizes).table.round(5)


@cache
def answer(shape: Shape) -> tuple[Result, float]:
    return timed(partial(discover, table(shape)))


FILES = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "xlsx": (
        partial(pd.DataFrame.to_excel, index=False),
        partial(pd.read_excel, engine="calamine"),
    ),
    "sav": (pyreadstat.write_sav, pyreadstat.read_sav),
    "dta": (pyreadstat.write_dta, pyreadstat.read_dta),
}


def reader(suffix: str, shape: Shape) -> tuple[Call, float]:
    (write, read), file = FILES[suffix], f"table.{suffix}"
    write(table(shape), file)
    return partial(read_table, file), cost(partial(read, file)).seconds


def matrix(plain: pd.DataFrame) -> Call:
    plain.corr().to_csv("matrix.csv")
    return partial(discover, "matrix.csv", rows=len(plain))


def gaps(plain: pd.DataFrame) -> Call:
    return partial(discover, plain.mask(np.random.default_rng(0).random(plain.shape) < 0.05))


def categories(plain: pd.DataFrame) -> Call:
    """One for every thirty columns, of five levels, which shift one column."""
    random, changed = np.random.default_rng(0), plain.copy()
    for name in plain.columns[::30]:
        levels = random.integers(5, size=len(plain))
        changed[name] += levels / 4
        changed[f"kind_{name}"] = np.array(["ash", "elm", "fir", "oak", "yew"])[levels]
    return partial(discover, changed)


def subjects(plain: pd.DataFrame) -> Call:
    subject = np.arange(len(plain)) // 5
    lasting = np.random.default_rng(0).normal(size=plain.shape)[subject]
    return partial(discover, (plain + lasting).assign(patient=subject), subject="patient")


def time_order(plain: pd.DataFrame) -> Call:
    return partial(discover, plain.ewm(alpha=0.5, adjust=False).mean(), time="row")


def groups(plain: pd.DataFrame) -> Call:
    random = np.random.default_rng(0)
    shifts = random.normal(0, 2, (3, plain.shape[1])) * (np.arange(plain.shape[1]) < 6)
    return partial(discover, plain + shifts[random.integers(3, size=len(plain))])


def knowledge(plain: pd.DataFrame) -> Call:
    """Three tiers that agree with the plain answer."""
    edges = answer(Shape(*plain.shape))[0].network.edges
    graph = networkx.DiGraph((edge.source, edge.target) for edge in edges)
    tiers = np.array_split(list(networkx.topological_sort(graph)), 3)
    return partial(discover, plain, tiers=[tier.tolist() for tier in tiers])


def causes(plain: pd.DataFrame) -> Call:
    found = answer(Shape(*plain.shape))[0].network.confounders
    named = {f"cause{at}": list(each.children) for at, each in enumerate(found)}
    return partial(discover, plain, causes=named)


def stability(plain: pd.DataFrame) -> Call:
    return partial(discover, plain, bootstrap=2, jobs=1)


def whole_command(plain: pd.DataFrame) -> Call:
    plain.to_csv("table.csv", index=False)
    outputs = "--plot a.png --graph a.graphml --report a.html --hidden-values a.csv --effect X1 X2"

    def run() -> None:
        if command(["discover", "table.csv", *outputs.split()]):
            sys.exit(1)

    return run


def of_table(prepare: Callable[[pd.DataFrame], Call], shape: Shape) -> tuple[Call, float]:
    return prepare(table(shape)), answer(shape)[1]


def effects(result: Result) -> None:
    for edge in result.network.edges[:10]:
        result.effect(edge.source, edge.target)


def exports(result: Result) -> None:
    for suffix in ("dot", "graphml", "dagitty", "lavaan", "R"):
        result.save_graph(f"graph.{suffix}")
    json.dumps(result.to_dict())


OUTPUTS: dict[str, Callable[[Result], object]] = {
    "summary": repr,
    "effects": effects,
    "hidden-values": lambda result: result.save_hidden_values("values.csv"),
    "new-rows": lambda result: result.transform(result.observations.variables),
    "exports": exports,
    "picture": lambda result: result.save_plot("picture.png"),
    "report": lambda result: result.save_report("report.html"),
}


def refit(shape: Shape) -> tuple[Call, float]:
    result, search = answer(shape)
    return lambda: attrgetter("edges", "loadings", "fit")(dataclasses.replace(result)), search


def of_result(output: Callable[[Result], object], shape: Shape) -> tuple[Call, float]:
    """With the refit made already."""
    result, search = answer(shape)
    assert result.fit
    return partial(output, result), search


@cache
def experiments(shape: Shape) -> tuple[pd.DataFrame, noisy_or.FittedModel, float]:
    """A third as many variables, and a quarter as many rows in each of their experiments."""
    random = np.random.default_rng(0)
    truth = HiddenCauses.draw(shape.columns // 3, random)
    rows = as_table(run_experiments(truth, shape.rows // 4, random))
    return rows, *timed(partial(noisy_or.fit, rows))


def prediction(shape: Shape) -> tuple[Call, float]:
    """With intervals, across each of the three first links."""
    _, model, fitting = experiments(shape)
    links = list(model.links.itertuples())[:3]
    return lambda: [model.interval({e.target: 1}, do={e.source: 1}) for e in links], fitting


def planning(shape: Shape) -> tuple[Call, float]:
    """A whole design, and what completes one that lacks half its experiments."""
    rows, model, fitting = experiments(shape)
    half = rows[: len(rows) // 2]
    return lambda: (noisy_or.plan(model.variables, 3), noisy_or.plan_after(half, 3)), fitting


FEATURES: dict[str, Feature] = {suffix: partial(reader, suffix) for suffix in FILES}
FEATURES |= {"search": partial(of_table, lambda plain: partial(discover, plain))}
FEATURES |= {
    prepare.__name__.replace("_", "-"): partial(of_table, prepare)
    for prepare in (matrix, gaps, categories, subjects, time_order, groups, knowledge, causes)
}
FEATURES |= {"stability": partial(of_table, stability), "refit": refit}
FEATURES |= {name: partial(of_result, output) for name, output in OUTPUTS.items()}
FEATURES |= {"command": partial(of_table, whole_command)}
FEATURES |= {"prediction": prediction, "planning": planning}


def measure(name: str, shapes: list[str]) -> str:
    FEATURES[name](WARM_UP)[0]()  # Imports the libraries and loads the kernels.
    cells = []
    for shape in shapes:
        call, peer = FEATURES[name](SHAPES[shape])
        seconds, added = cost(call)
        cells.append(f"{seconds:7.2f} s {seconds / peer:5.2f}x {added / 1e6:5.0f} MB")
    return f"{name:14}" + " |".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=FEATURES, help=", ".join(FEATURES))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES)[:3])
    args = parser.parse_args()
    if not set(args.names) <= set(FEATURES):
        parser.error(f"the names are {', '.join(FEATURES)}")
    logging.disable()
    print("CPU time, that over the peer's, and the rise in peak memory:", ", ".join(args.shapes))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), threadpool_limits(1):
        for name in args.names:
            with contextlib.redirect_stdout(io.StringIO()):
                line = measure(name, args.shapes)
            print(line, flush=True)


if __name__ == "__main__":
    main()
