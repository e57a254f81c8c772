"""How often each method reports a confounder where there is none."""

from hiddencause.errors import InputError
from hiddencause.metrics.aggregation import null_runs, summarise
from hiddencause.suite.figures import grids, parts, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import joined, short_names, split

_METRICS = ("false_alarm", "false_alarm_3")


@theme.themed
def figure(runs: Runs) -> Rendered:
    null = null_runs(runs.scores)
    if null.empty:
        raise InputError("False alarms need data sets without confounders.")
    settings, shown = (split(each, swept=runs.swept) for each in (null, null_runs(runs.shown)))
    names = [name.replace("variables", "var.") for name in short_names(shown)]
    lines = list(map(grids.Line, names, (summarise(each.scores, _METRICS) for each in shown)))
    scores = joined(shown)
    drawn = grids.grids(lines, _METRICS, theme.in_order(scores["method"]))
    counts = parts.span(scores.groupby(["setting", "method"]).size())
    caption = (
        "The share of tables without any confounder on which a method reports one. In the first "
        "grid a single <-> edge counts, and in the second only three or more joined variables; "
        "an undecided candidate or a circle mark never does. Only finished runs enter the share. "
        "These are the methods' default settings, and tradeoff shows stricter ones."
    )
    numbers = [setting.labelled(summarise(setting.scores, _METRICS)) for setting in settings]
    key = f"Of {counts} tables each.  {grids.KEY}"
    table = tables.means_table(settings, _METRICS)
    return parts.finish(drawn, numbers, caption, runs, key, table, runs.shown)
