"""What a run of the suite costs, and how much of that the methods get.

    python benchmarks/suite_cost.py measure [SNAKEMAKE ARGUMENTS]
    python benchmarks/suite_cost.py project results/reference paper

`measure` runs the suite in the working folder. `project` prices a preset by the mean seconds that
a finished run took for each method on each kind of table.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from hiddencause.datasets.recipes import GENERATORS, SIZES
from hiddencause.suite.config.settings import load_settings
from hiddencause.suite.planning.plan import Plan
from hiddencause.suite.scores.files import read_scores

KIND = ["method", "generator", *SIZES]


def measure(*arguments: str) -> None:
    started = time.time()
    subprocess.run([sys.executable, "-m", "hiddencause", "run", *arguments], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = usage.ru_utime + usage.ru_stime
    methods = method_seconds(since=started)
    print(f"{time.time() - started:,.0f} s by the clock, {total:,.0f} CPU seconds")
    print(f"methods {methods:,.0f} s, everything else {1 - methods / total:.1%}")


def method_seconds(since: float = 0) -> float:
    """A resumed run is charged only for the batches that it wrote."""
    batches = [*Path().glob("results/*/runs/*/*/*.gz"), *Path().glob("results/*/noisy_or/*/*.csv")]
    return sum(_seconds(file) for file in batches if file.stat().st_mtime > since)


def _seconds(batch: Path) -> float:
    runs = pd.read_csv(batch) if batch.suffix == ".csv" else pd.read_json(batch, lines=True)
    return runs["seconds"].sum() if "seconds" in runs else 0.0


def project(results: str, preset: str) -> None:
    scores = read_scores(Path(results, "scores.csv"))
    # A real collection has one price, whatever the size of each table.
    scores.loc[~scores["generator"].isin(GENERATORS), list(SIZES)] = 0
    prices = scores.groupby(KIND)["seconds"].mean()
    runs = _planned_runs(Plan(load_settings({"preset": preset}))).join(prices, on=KIND)
    runs["hours"] = runs["runs"] * runs["seconds"] / 3600
    table = runs.pivot_table("hours", "method", "collection", aggfunc="sum", margins=True)
    print(f"Core-hours of the methods in {preset}, without the noisy-OR studies:")
    print(table.to_string(na_rep="", float_format="{:.3g}".format))
    unpriced = runs[runs["seconds"].isna()].groupby("method")["runs"].sum().to_dict()
    print(f"{runs['runs'].sum():,} runs. Not priced, for want of a like run: {unpriced or 'none'}")


def _planned_runs(plan: Plan) -> pd.DataFrame:
    rows = {}
    for study in plan.studies.values():
        for entry in study.entries:
            for name in study.collections:
                collection, size = plan.collections[name], plan.size(name, entry)
                kinds = [collection.describe(at) for at in range(len(collection.variants))]
                for at, kind in enumerate(kinds or [dict.fromkeys(SIZES, 0) | {"generator": name}]):
                    if size and (not kinds or entry.spec.fits(kind)):
                        row = {"method": entry.spec.name, "collection": name, **kind}
                        rows[entry.folder, name, at] = row | {"runs": size // max(1, len(kinds))}
    return pd.DataFrame(rows.values())


if __name__ == "__main__":
    commands = {"measure": measure, "project": project}
    if sys.argv[1:2] not in (["measure"], ["project"]):
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
