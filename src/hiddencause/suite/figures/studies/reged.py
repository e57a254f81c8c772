"""Figure 1 of the paper's supplement: decision rates on the REGED tasks."""

import pandas as pd

from hiddencause.metrics.aggregation import shared_runs, summarise
from hiddencause.suite.figures import curves, parts, references, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting
from hiddencause.suite.figures.theme import themed

_METRICS = ("f1_net", "f1_conf", "f1_possible")


@themed
def figure(runs: Runs) -> Rendered:
    settings, shown = _on_equal_tasks(runs.scores), _on_equal_tasks(runs.shown)
    levels = references.reference_scores(runs.scores, runs.truths, most=len(runs.scores))

    def levels_of(setting: Setting) -> pd.DataFrame:
        return levels[levels["dataset"].isin(setting.scores["dataset"])]

    drawn = curves.curve_rows(shown, _METRICS, list(map(levels_of, shown)))
    numbers = curves.curve_numbers(settings, _METRICS) + [
        setting.labelled(summarise(levels_of(setting), _METRICS).assign(fraction=1.0))
        for setting in settings
    ]
    caption = (
        "Decision rates on REGED, as in Figure 1 of the CDHC paper's supplement. Each task hides "
        "a node with five or more children, and shows those children and as many random genes. "
        "One confounder of all columns would thus score 2/3 on F1 confounded. "
        f"{curves.EXPLANATION} {curves.CIRCLE_MARKS} The pale bands are the mean scores of that "
        "one cause and of the true PAG, the FCI family's answer from unlimited data; they can pass "
        "it through <-> edges that the truth does not imply. The last panel also credits circle "
        "marks."
    )
    table = tables.means_table(settings, _METRICS)
    return parts.finish(drawn, numbers, caption, runs, curves.KEY, table, runs.shown)


def _on_equal_tasks(scores: pd.DataFrame) -> list[Setting]:
    """Slow methods may get only the small tasks. Curves in one panel must rest on the same."""
    tasks = scores["dataset"].nunique()
    complete = scores[scores.groupby("method")["dataset"].transform("nunique") == tasks]
    settings = [Setting({"generator": "REGED"}, complete, f"all {tasks} tasks")]
    if len(complete) < len(scores):
        shared = shared_runs(scores)
        remark = f"the {shared['dataset'].nunique()} tasks that every method was given"
        settings.append(Setting({"generator": "REGED"}, shared, remark))
    return [setting for setting in settings if len(setting.scores)]
