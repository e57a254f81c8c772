"""Time and accuracy against the size of the table."""

from hiddencause.figures import parts, sweeps
from hiddencause.figures.contract import Rendered, Runs
from hiddencause.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    metrics = ["seconds", "f1_net", "f1_conf"]
    drawn, numbers = sweeps.sweep_rows(runs, ["variables", "rows"], metrics)
    caption = (
        "CPU time and accuracy against the number of variables and of rows. Times leave out "
        f"imports and compilation, and count only finished runs. {sweeps.EXPLANATION}"
    )
    return parts.finish(drawn, numbers, caption, runs, sweeps.KEY)
