"""Accuracy against the number of a confounder's children."""

from hiddencause.suite.figures import parts, sweeps
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    drawn, numbers = sweeps.sweep_rows(runs, ["children"], ["f1_conf", "f1_pairs", "f1_net"])
    caption = (
        "Accuracy against the size of the confounded set. CDHC cannot report a confounder of two "
        "children; methods that mark pairs can, and F1 confounded pairs scores their marks as "
        f"given. {sweeps.EXPLANATION}"
    )
    return parts.finish(drawn, numbers, caption, runs, sweeps.KEY)
