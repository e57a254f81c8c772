"""The paper's Figure 4."""

from hiddencause.suite.figures import curves, parts, references, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import joined, split
from hiddencause.suite.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    settings, shown = (split(scores, swept=runs.swept) for scores in (runs.scores, runs.shown))
    shown = shown[: parts.fitting_page([curves.HEIGHT] * len(shown))]
    levels = [references.reference_scores(setting.scores, runs.truths) for setting in shown]
    drawn = curves.curve_rows(shown, parts.MAIN_METRICS, levels)
    caption = (
        "Decision rates on simulated data, as in Figure 4 of the CDHC paper, whose text describes "
        f"the generator dense; its CDHC is cdhc-paper. {curves.EXPLANATION} "
        f"{references.EXPLANATION} {curves.CIRCLE_MARKS}"
    )
    numbers = curves.curve_numbers(settings, parts.MAIN_METRICS)
    table = tables.means_table(settings, parts.MAIN_METRICS)
    return parts.finish(drawn, numbers, caption, runs, curves.KEY, table, joined(shown))
