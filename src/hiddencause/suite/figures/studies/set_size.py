"""Accuracy against the number of a confounder's children."""

from hiddencause.suite.figures import parts, references, sweeps, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split
from hiddencause.suite.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    metrics = ["f1_conf", "f1_pairs", "f1_net"]
    drawn, shown = sweeps.sweep_rows(runs, ["children"], metrics)
    caption = (
        "Accuracy against the size of the confounded set. CDHC cannot report a confounder of two "
        "children; methods that mark pairs can, and F1 confounded pairs scores their marks as "
        f"given. {sweeps.EXPLANATION} {references.EXPLANATION}"
    )
    numbers = sweeps.sweep_numbers(runs, ["children"], metrics)
    table = tables.means_table(split(runs.scores, swept=runs.swept), metrics)
    return parts.finish(drawn, numbers, caption, runs, sweeps.KEY, table, shown)
