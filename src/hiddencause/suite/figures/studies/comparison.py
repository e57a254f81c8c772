"""The figure of any study without one of its own: mean scores by setting, or along a sweep."""

from hiddencause.suite.figures import dots, parts, sweeps
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split
from hiddencause.suite.figures.theme import in_order, themed

_METRICS = (*parts.MAIN_METRICS, "seconds")


@themed
def figure(runs: Runs) -> Rendered:
    swept = [column for column in runs.swept if column != "generator"]
    if swept:
        drawn, numbers = sweeps.sweep_rows(runs, swept, _METRICS)
        caption = f"Accuracy and time against {' and '.join(swept)}. {sweeps.EXPLANATION}"
        return parts.finish(drawn, numbers, caption, runs, sweeps.KEY)
    drawn, numbers = dots.dot_rows(split(runs.scores), _METRICS, in_order(runs.scores["method"]))
    caption = "Each method's mean accuracy and time, with one standard error."
    return parts.finish(drawn, numbers, caption, runs, dots.KEY)
