"""Tables without a truth: each method's graph and time, and how far the methods agree."""

from itertools import combinations

import pandas as pd

from hiddencause.metrics.aggregation import summarise
from hiddencause.metrics.scores import score
from hiddencause.suite.figures import gallery, grids, parts, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.gallery import Panel

#: Both are the same whichever of two answers stands for the truth.
_TITLES = {"f1_pairs": "Agreement on confounded pairs", "f1_skeleton": "Agreement on the skeleton"}
_EXPLANATION = (
    "Agreement is the F1 between two methods' answers: over the pairs of variables that share a "
    "cause, and over adjacent pairs. Two methods that find nothing agree fully."
)


def figure(runs: Runs) -> Rendered:
    """The graphs of a single table, or else the mean agreement over all."""
    methods = theme.in_order(runs.scores["method"])
    agreements = _agreements(runs, methods)
    times = summarise(runs.scores, ["seconds", "largest_set"])
    shown = theme.in_order(runs.shown["method"])
    if runs.shown["dataset"].nunique() == 1:
        name = runs.shown["dataset"].iloc[0]
        panels = [_panel(runs, name, method) for method in shown]
        columns = 2 if len(panels) <= 6 else 3
        height = min(2.4, 7.5 / -(-len(panels) // columns) - 0.55)
        drawn = gallery.gallery({theme.literal(name): panels}, None, max(1.4, height), columns)
        caption, key = "Each method's graph of a table without a truth.", gallery.KEY
    else:
        lines = [grids.Line(each, agreements[agreements["other"] == each]) for each in shown]
        drawn, key = grids.grids(lines, list(_TITLES), shown, _TITLES), ""
        count = runs.scores["dataset"].nunique()
        caption = f"Mean agreement between the methods on {count:,} tables without a truth."
    table = _table(times, agreements, methods, runs.method_under_test)
    caption = f"{caption} The table has the times. {_EXPLANATION}"
    return parts.finish(drawn, [times, agreements], caption, runs, key, table, runs.shown)


def _agreements(runs: Runs, methods: list[str]) -> pd.DataFrame:
    """As `summarise` gives them, for each method and each `other`."""
    rows = []
    for dataset in runs.scores["dataset"].unique():
        answers = {m: runs.answers[dataset, m] for m in methods if (dataset, m) in runs.answers}
        for a, b in combinations(answers, 2):
            scores = score(answers[a], answers[b])
            rows += [(*pair, *(scores[name] for name in _TITLES)) for pair in ((a, b), (b, a))]
    pairs = pd.DataFrame(rows, columns=["method", "other", *_TITLES])
    return summarise(pairs.assign(status="ok", confounders=None), list(_TITLES), by=["other"])


def _panel(runs: Runs, dataset: str, method: str) -> Panel:
    run = runs.scores.set_index(["dataset", "method"]).loc[dataset, method]
    remark = f"{run['seconds']:.2f} s" if run["status"] == "ok" else run["status"]
    return Panel(method, runs.answers.get((dataset, method)), remark)


def _table(
    times: pd.DataFrame, agreements: pd.DataFrame, methods: list[str], tested: str
) -> pd.DataFrame:
    """The numbers have every pair; a page has room for the agreement with one method."""
    other = tested if tested in methods else methods[0]
    lines: dict[str, dict] = {method: {"Method": method} for method in methods}
    headings = {"seconds": "CPU seconds", "largest_set": "Largest confounded set"}
    for row in times.itertuples():
        lines[row.method] |= {"Tables": row.datasets, "Failed": row.failed}
        lines[row.method][headings[row.metric]] = tables.plus_minus(row)
    for row in agreements[agreements["other"] == other].itertuples():
        lines[row.method][f"{_TITLES[row.metric]} with {other}"] = tables.plus_minus(row)
    return pd.DataFrame(lines.values()).fillna("")
