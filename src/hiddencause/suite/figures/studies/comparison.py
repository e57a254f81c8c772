"""The figure of any study without one of its own: mean scores by setting, or along a sweep."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from hiddencause.metrics.aggregation import summarise, with_alarms
from hiddencause.metrics.signed_rank import ROPE
from hiddencause.suite.figures import agreement, dots, grids, parts, references, sweeps, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import joined, short_names, split
from hiddencause.suite.figures.kinds import kinds
from hiddencause.suite.figures.theme import in_order, themed

_METRICS = (*parts.MAIN_METRICS, "seconds", "precision_conf", "recall_conf")
_DRAWN = ("f1_conf", "f1_net", "shd", "seconds")
_TESTED = ("f1_conf", "f1_net")


@themed
def figure(runs: Runs) -> Rendered:
    has_truth = runs.scores["f1_net"].notna()
    if not has_truth.any():
        return agreement.figure(runs)
    bare = runs.scores.loc[~has_truth, "dataset"].nunique()
    runs = replace(runs, scores=with_alarms(runs.scores[has_truth]))
    settings = split(runs.scores, swept=runs.swept)
    alarms = ["false_alarm", "false_alarm_3"] if runs.scores["false_alarm"].notna().any() else []
    tests = [tables.signed_rank_tests(s.scores, _TESTED, runs.method_under_test) for s in settings]
    numbers = [
        setting.labelled(summarise(setting.scores, [*_METRICS, *alarms]).merge(test, "left"))
        for setting, test in zip(settings, tests, strict=True)
    ]
    # Tables with and without a confounder are two questions, and no sweep.
    is_pair = runs.scores["confounders"].nunique() == 2 and alarms
    swept = [c for c in runs.swept if c != "generator" and not (is_pair and c == "confounders")]
    drawn, shown, caption, key = _along_sweeps(runs, swept) if swept else _by_setting(runs)
    if any(map(len, tests)):
        caption += (
            f" The table has a Bayesian signed-rank test of {runs.method_under_test} against each "
            "other method, on the tables that both had: how often being better, equal within "
            f"± {ROPE} and worse is the most probable."
        )
    if bare:
        caption += f" Tables without a truth ({bare:,}) have figures of their own."
    table = tables.means_table(settings, [*_METRICS, *alarms], tests)
    return parts.finish(drawn, numbers, caption, runs, key, table, shown)


def _along_sweeps(runs: Runs, swept: list[str]) -> tuple[Figure, pd.DataFrame, str, str]:
    drawn, shown = sweeps.sweep_rows(runs, swept, _DRAWN)
    caption = f"Accuracy and time along each sweep. {sweeps.EXPLANATION} {references.EXPLANATION}"
    return drawn, shown, caption, sweeps.KEY


def _by_setting(runs: Runs) -> tuple[Figure, pd.DataFrame, str, str]:
    """Dots if they fit the page, and otherwise a grid."""
    found, methods = kinds(runs.shown), in_order(runs.shown["method"])
    has_null = any(len(kind.null) for kind in found)
    metrics = [{"shd": "false_alarm"}.get(name, name) if has_null else name for name in _DRAWN]
    settings = [kind.setting for kind in found]
    summaries = [kind.summary(metrics) for kind in found]
    if len(dots.fitting_page(settings)) < len(settings):
        lines = list(map(grids.Line, short_names(settings), summaries))
        drawn = grids.grids(lines, [name for name in metrics if name != "shd"], methods)
        counts = parts.span(joined(settings).groupby(["setting", "method"]).size())
        caption = f"Each method's mean accuracy and time, over {counts} tables of each kind."
        return drawn, runs.shown, caption, grids.KEY
    levels = [references.reference_scores(setting.scores, runs.truths) for setting in settings]
    drawn = dots.dot_rows(settings, summaries, metrics, methods, levels)
    caption = "Each method's mean accuracy and time, with one standard error."
    return drawn, runs.shown, f"{caption} {references.EXPLANATION}", dots.KEY
