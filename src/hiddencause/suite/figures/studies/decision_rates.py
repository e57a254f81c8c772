"""The paper's Figure 4, for every generator."""

from hiddencause.suite.figures import curves, parts
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split
from hiddencause.suite.figures.theme import themed


@themed
def figure(runs: Runs) -> Rendered:
    drawn, numbers = curves.curve_rows(split(runs.scores, swept=runs.swept), parts.MAIN_METRICS)
    caption = (
        "Decision rates on simulated data, as in Figure 4 of the CDHC paper, whose text describes "
        f"the generator dense. {curves.EXPLANATION} {curves.CIRCLE_MARKS}"
    )
    return parts.finish(drawn, numbers, caption, runs, curves.KEY)
