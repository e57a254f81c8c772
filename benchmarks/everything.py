"""Every method, metric, reader and figure against a peer, small and ten times larger.

    python benchmarks/everything.py [PART ...] [--only NAME ...]

docs/timings.md says what the sizes and the peers are.
"""

import argparse
import contextlib
import io
import json
import logging
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace as Wildcards
from typing import NamedTuple

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ScoreBased.GES import ges
from clocks import cost, seconds
from scoring import half_right, scores_and_sid, signed_rank_and_baycomp
from staged_run import stage, studies_of, wire
from suite_cost import method_seconds
from threadpoolctl import threadpool_limits
from tqdm import tqdm

import hiddencause
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.registry import METHODS
from hiddencause.metrics.decision_rate import decision_rate
from hiddencause.network import Network
from hiddencause.noisy_or.reading import read_experiments
from hiddencause.noisy_or.simulation import HiddenCauses, as_table, run_experiments
from hiddencause.rivals import flop
from hiddencause.suite.execution.noisy_or_learners import answer_with
from hiddencause.suite.execution.runner import warm_up_table
from hiddencause.suite.figures.rendering import render, save_pictures
from hiddencause.suite.scores.scoring import score_study
from hiddencause.tables.reading import read_table

SCALES = {"small": 1, "large": 10}


class Timing(NamedTuple):
    route: str
    peer: str
    seconds: float
    peer_seconds: float


Timings = Iterator[Timing]


@cache
def importing(libraries: str) -> float:
    return min(cost("-c", f"import {libraries}")[0] for _ in range(3))


def command(words: list, work: float) -> Timing:
    """A process can at best import its libraries and do the `work` that Python was timed on."""
    total, _ = cost("-m", "hiddencause", *words)
    return Timing("command", "Python + imports", total, work + importing("pandas, numba"))


def job(
    config: dict, rule: str, output: str, work: float, libraries: str = "pandas, numba"
) -> Timing:
    """A job costs what Snakemake takes for it, less what it takes to find nothing to do."""
    Path("job.yaml").write_text(json.dumps(config))
    words = ["-m", "hiddencause", "run", output, "--allowed-rules", rule, "--cores", 1]
    words += ["--configfile", "job.yaml"]
    forced, idle = cost(*words, "--force")[0], cost(*words)[0]
    return Timing("workflow", "Python + imports", forced - idle, work + importing(libraries))


METHOD_PEERS = {
    "FLOP": lambda table: flop.discover(table, 0),
    "causal-learn's GES": lambda table: ges(table.to_numpy()),
    "causal-learn's FCI": lambda table: fci(table.to_numpy(), show_progress=False),
}


def peer_of(method: str) -> str:
    if method.startswith("cdhc"):
        return "FLOP"
    allows_confounding = "fci" in method or method in ("3off2", "dcd", "rcd", "rlcd")
    return "causal-learn's FCI" if allows_confounding else "causal-learn's GES"


def table_size(scale: int) -> dict[str, int]:
    """Ten times the cells; RLCD takes no more variables than this."""
    variables = 10 if scale == 1 else 20
    return {"variables": variables, "rows": 2000 * scale // variables, "children": 5}


@cache
def peer_seconds(peer: str, scale: int) -> float:
    return seconds(partial(METHOD_PEERS[peer], simulate("sparse", 0, **table_size(scale)).table))


def method(name: str, scale: int) -> Timings:
    sizes, peer = table_size(scale), peer_of(name)
    table = simulate("sparse", 0, **sizes).table
    table.to_csv("table.csv", index=False)
    if scale == 1:
        METHODS[name].load()(warm_up_table(), 0)
    work = seconds(partial(hiddencause.discover, table, name))
    yield Timing("Python", peer, work, peer_seconds(peer, scale))
    yield command(["discover", "table.csv", "--method", name], work)
    own = {"own": {"generator": "sparse", **sizes}}
    # Another name, since the suite's studies pass some methods settings of their own.
    timed = {"timed": {"builtin": name}}
    config = {"preset": "paper", "extra_datasets": own, "extra_methods": timed}
    runs = Path("results/paper/runs/timed")
    marker = Path("results/paper/warmed", METHODS[name].module.rpartition(".")[2])
    marker.parent.mkdir(parents=True)
    marker.touch()
    yield job(config, "run_batch", f"{runs}/own/0-1.jsonl.gz", work)


def experiments_file(rows: int) -> str:
    random = np.random.default_rng(0)
    experiments = run_experiments(HiddenCauses.draw(6, random), rows, random)
    as_table(experiments).to_csv("experiments.csv", index=False)
    return "experiments.csv"


def noisy_or(name: str, scale: int) -> Timings:
    file = experiments_file(1000 * scale)
    experiments = read_experiments(file)
    fit = partial(hiddencause.noisy_or.fit, experiments, name)
    peer = partial(answer_with, "bn", experiments)
    fit(), peer()
    yield Timing("Python", "a Bayesian network", work := seconds(fit), seconds(peer))
    yield command(["noisy-or", file, "--method", name], work)


def noisy_or_batch(scale: int) -> Timings:
    """One job runs all learners, and notes the time of each."""
    sizes = {"accuracy": {"variables": 6, "rows": [1000 * scale]}}
    batch = "results/quick/noisy_or/accuracy/0-5.csv"
    timing = job({"noisy_or": sizes}, "noisy_or_batch", batch, 0)
    yield timing._replace(peer_seconds=timing.peer_seconds + pd.read_csv(batch)["seconds"].sum())


def network_files(truth: Network) -> list[str]:
    files = {"truth.json": truth, "answer.json": half_right(truth)}
    for name, network in files.items():
        Path(name).write_text(json.dumps(network.to_dict()))
    return list(files)


def scores(scale: int) -> Timings:
    truth = simulate("sparse", 0, variables=50 * scale).truth
    scores_and_sid(truth)
    work, sid = scores_and_sid(truth)
    yield Timing("Python", "gadjid's SID alone", work, sid)
    yield command(["score", *network_files(truth)], work)


def signed_rank(scale: int) -> Timings:
    yield Timing("Python", "baycomp", *signed_rank_and_baycomp(100 * scale))


def decision_rates(scale: int) -> Timings:
    runs = pd.DataFrame(np.random.default_rng(0).random((100 * scale, 2)))
    ours = seconds(partial(decision_rate, runs[0], runs[1]))
    theirs = seconds(lambda: runs.sort_values(1)[0].expanding().agg(["mean", "sem"]))
    yield Timing("Python", "pandas' expanding mean", ours, theirs)


#: For each kind of file: pandas' name for the format, and the options that write and read it.
FORMATS = {
    "plain.csv": ("csv", {}),
    "gaps.csv": ("csv", {}),
    "semicolons.csv": ("csv", {"sep": ";", "decimal": ","}),
    "packed.csv.gz": ("csv", {}),
    "workbook.xlsx": ("excel", {}),
    "columns.parquet": ("parquet", {}),
}


def table_reader(file: str, scale: int) -> Timings:
    dataset = simulate("sparse", 0, variables=10, children=5, rows=5000 * scale)
    table, (kind, options) = dataset.table.round(5), FORMATS[file]
    if file == "gaps.csv":
        table = table.mask(np.random.default_rng(0).random(table.shape) < 0.02)
    getattr(table, f"to_{kind}")(file, index=False, **options)
    quickest = {"engine": "calamine"} if kind == "excel" else {}
    theirs = partial(getattr(pd, f"read_{kind}"), file, **options, **quickest)
    hiddencause.discover(file)
    yield Timing("Python", "pandas", work := seconds(partial(read_table, file)), seconds(theirs))
    yield command(["discover", file], seconds(partial(hiddencause.discover, file)))
    own = {"own": {"table": file, "truth": network_files(dataset.truth)[0]}}
    yield job({"extra_datasets": own}, "prepare_data", "results/quick/data/own.pickle", work)


def experiments_reader(scale: int) -> Timings:
    file = experiments_file(1000 * scale)
    ours, theirs = partial(read_experiments, file), partial(pd.read_csv, file)
    yield Timing("Python", "pandas", seconds(ours), seconds(theirs))


def network_reader(scale: int) -> Timings:
    file = Path(network_files(simulate("sparse", 0, variables=50 * scale).truth)[0])
    ours = seconds(partial(Network.read, file))
    yield Timing("Python", "json", ours, seconds(lambda: json.loads(file.read_bytes())))


def figure(study: str, scale: int) -> Timings:
    config = studies_of(2 * scale)
    wiring, wildcards = wire(**config), Wildcards(study=study)
    if wiring.plan.obstacle(study):
        return
    stage(wiring, study, 2 * scale)
    table = wiring.scores_of(study)
    if wiring.plan.parts(study):
        work = seconds(partial(score_study, Path(table), study, wiring.parts(wildcards)))
        yield job(config, "score_study", table, work)._replace(route="workflow, scoring")
    keywords = wiring.figure(wildcards) | {"scores": table}
    del keywords["look"]
    import_module(keywords["module"])
    figures = []
    work = seconds(lambda: figures.append(render(**keywords)))
    save = partial(save_pictures, figures[-1], Path("figure.png"), Path("figure.pdf"))
    work += seconds(save)
    yield Timing("Python", "saving it again", work, seconds(save))
    yield job(
        config, "draw_figure", wiring.figure_files(study)[0], work, "pandas, matplotlib.figure"
    )


def whole_run(scale: int) -> Timings:
    own = {"own": {"generator": "sparse", "count": 10 * scale}}
    config = {"targets": ["own"], "methods": ["cdhc", "gfci"], "extra_datasets": own}
    Path("own.yaml").write_text(json.dumps(config))
    total, _ = cost("-m", "hiddencause", "run", "--cores", 1, "--configfile", "own.yaml")
    Path("Snakefile").write_text("rule all:\n    shell: 'true'\n")
    bare, _ = cost("-m", "snakemake", "--cores", 1)
    yield Timing("workflow", "methods + bare Snakemake", total, method_seconds() + bare)


def each(time: Callable[[str, int], Timings], names) -> dict[str, Callable[[int], Timings]]:
    return {name: partial(time, name) for name in names}


PARTS = {
    "methods": each(method, [name for name in METHODS if not METHODS[name].extra]),
    "noisy-or": each(noisy_or, ["id", "ec", "em", "pairwise"]) | {"batch": noisy_or_batch},
    "metrics": {"scores": scores, "signed-rank": signed_rank, "decision-rate": decision_rates},
    "readers": each(table_reader, FORMATS)
    | {"experiments.csv": experiments_reader, "network.json": network_reader},
    "figures": each(figure, wire(**studies_of(1)).plan.studies),
    "suite": {"run": whole_run},
}


def measure(part: str, name: str) -> Iterator[dict]:
    for size, scale in SCALES.items():
        # causal-learn prints as it goes.
        quiet = contextlib.redirect_stdout(io.StringIO())
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), quiet:
            timings = list(PARTS[part][name](scale))
        yield from ({"part": part, "name": name, "size": size} | t._asdict() for t in timings)


def worst_first(rows: pd.DataFrame) -> pd.DataFrame:
    by_size = rows.pivot(index=["part", "name", "route", "peer"], columns="size")
    ours = by_size["seconds"]
    table = (ours / by_size["peer_seconds"])[list(SCALES)].rename_axis(columns=None)
    order = table.max(axis="columns").sort_values(ascending=False).index
    table["large/small"], table["large, seconds"] = ours["large"] / ours["small"], ours["large"]
    return table.loc[order].reset_index()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--only", nargs="+", metavar="NAME", help="such as cdhc, or set_size")
    args = parser.parse_args()
    if not set(args.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    offered = [(part, name) for part in args.parts for name in PARTS[part]]
    names = [name for _, name in offered]
    if not set(args.only or ()) <= set(names):
        parser.error(f"the names are {', '.join(names)}")
    chosen = [(part, name) for part, name in offered if name in (args.only or names)]
    logging.disable()
    with threadpool_limits(1):
        rows = [row for pair in tqdm(chosen, disable=None) for row in measure(*pair)]
    if rows:
        print("`small` and `large` are CPU time over the peer's.")
        print(worst_first(pd.DataFrame(rows)).to_string(index=False, float_format="{:.3g}".format))
    for _, name in chosen:
        if name not in {row["name"] for row in rows}:
            print(f"Left out {name}, whose data are not available.")


if __name__ == "__main__":
    main()
