"""Time and accuracy against the size of the table."""

from hiddencause.suite.figures import parts, sweeps
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    metrics = ["seconds", "f1_net", "f1_conf"]
    drawn, numbers = sweeps.sweep_rows(runs, ["variables", "rows"], metrics)
    caption = (
        "CPU time and accuracy against the number of variables and of rows. Times leave out "
        f"imports and compilation, and count only finished runs. {sweeps.EXPLANATION}"
    )
    return parts.finish(drawn, numbers, caption, runs, sweeps.KEY)
