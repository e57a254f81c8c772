"""Time and accuracy against the size of the table."""

from hiddencause.suite.figures import parts, sweeps, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split
from hiddencause.suite.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    metrics = ["seconds", "f1_net", "f1_conf"]
    swept = ["variables", "rows"]
    drawn, shown = sweeps.sweep_rows(runs, swept, metrics, with_levels=False)
    caption = (
        "CPU time and accuracy against the number of variables and of rows. Times leave out "
        f"imports and compilation, and count only finished runs. {sweeps.EXPLANATION}"
    )
    numbers = sweeps.sweep_numbers(runs, swept, metrics)
    table = tables.means_table(split(runs.scores, swept=runs.swept), metrics)
    return parts.finish(drawn, numbers, caption, runs, sweeps.KEY, table, shown)
