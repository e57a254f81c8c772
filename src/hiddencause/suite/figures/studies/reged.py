"""Figure 1 of the paper's supplement: decision rates on the REGED tasks."""

from dataclasses import replace

from hiddencause.metrics.aggregation import shared_runs, summarise
from hiddencause.metrics.ceiling import ceiling_scores
from hiddencause.suite.figures import curves, parts
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting
from hiddencause.suite.figures.theme import themed

_METRICS = ("f1_net", "f1_conf", "f1_possible")


@themed
def figure(runs: Runs) -> Rendered:
    # Tasks differ in size, and slow methods may get only the small ones. Curves in one panel
    # must still rest on the same tasks.
    scores = runs.scores
    tasks = scores["dataset"].nunique()
    complete = scores[scores.groupby("method")["dataset"].transform("nunique") == tasks]
    settings = [Setting({"generator": "REGED"}, complete, f"all {tasks} tasks")]
    if len(complete) < len(scores):
        shared = shared_runs(scores)
        remark = f"the {shared['dataset'].nunique()} tasks that every method was given"
        settings.append(replace(settings[0], scores=shared, remark=remark))

    ceiling = ceiling_scores(scores, runs.truths)
    ceilings = [ceiling[ceiling["dataset"].isin(each.scores["dataset"])] for each in settings]
    drawn, numbers = curves.curve_rows(settings, _METRICS, ceilings)
    numbers += [
        setting.labelled(summarise(perfect, _METRICS).assign(fraction=1.0))
        for setting, perfect in zip(settings, ceilings, strict=True)
    ]
    caption = (
        "Decision rates on REGED, as in Figure 1 of the CDHC paper's supplement. Each task hides "
        "a node with five or more children, and shows those children and as many random genes. "
        "One confounder of all columns would thus score 2/3 on F1 confounded. "
        f"{curves.EXPLANATION} {curves.CIRCLE_MARKS} The grey bar is the mean score of the true "
        "PAG, that family's answer from unlimited data; they can pass it through <-> edges "
        "that the truth does not imply. The last panel also credits circle marks."
    )
    return parts.finish(drawn, numbers, caption, runs, curves.KEY)
