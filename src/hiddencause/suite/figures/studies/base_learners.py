"""Table 1 of the paper's supplement: F1 network at three points of the decision-rate curve."""

import pandas as pd

from hiddencause.metrics.aggregation import method_curve
from hiddencause.metrics.decision_rate import at_fractions
from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split

FRACTIONS = (0.01, 0.5, 1.0)
PUBLISHED = pd.DataFrame(
    {"CDHC": [0.92, 0.85, 0.53], "GGSL": [0.68, 0.42, 0.24], "GES": [0.64, 0.35, 0.21]},
    index=pd.Index(FRACTIONS, name="fraction"),
)


@theme.themed
def figure(runs: Runs) -> Rendered:
    settings = split(runs.scores, swept=runs.swept)
    styles = theme.styles(runs.scores["method"])
    header = ["F1 network", *(f"{fraction:.0%} of data sets" for fraction in FRACTIONS)]
    published = {method: [f"{value:.2f}" for value in row] for method, row in PUBLISHED.items()}
    drawn, rows = parts.titled_rows(
        [setting.title for setting in settings],
        [parts.row_height(setting.scores, 2 + len(published)) for setting in settings],
        [6.8],
        margin=0.1,
    )
    numbers = []
    for setting, (ax,) in zip(settings, rows, strict=True):
        ours = {}
        for method in theme.in_order(setting.scores["method"]):
            curve = method_curve(setting.scores[setting.scores["method"] == method], "f1_net")
            if curve.empty:
                ours[method] = ["every run failed"]
                continue
            points = at_fractions(curve, FRACTIONS).assign(fraction=FRACTIONS)
            # Which data sets failed is known only for the whole curve.
            shown = points.assign(failed=points["failed"].where(points["fraction"] == 1, 0))
            ours[method] = [
                parts.estimate(row) + ("*" if row.best_case else "") for row in shown.itertuples()
            ]
            points.insert(0, "method", method)
            numbers.append(setting.labelled(points).assign(source="this run"))
        parts.table(ax, header, ours, published, styles)
    paper = PUBLISHED.reset_index().melt("fraction", var_name="method", value_name="mean")
    numbers.append(paper.assign(metric="f1_net", source=parts.PAPER))
    caption = (
        "F1 network over each method's most confident data sets (at least one), as in Table 1 of "
        "the CDHC paper's supplement. Its figures are not strictly comparable: it states neither "
        "its number of rows nor how it scores hidden nodes and undirected edges. Starred methods "
        "have no confidence and are sorted by F1 itself, which is their best case."
    )
    return parts.finish(drawn, numbers, caption, runs, f"{parts.TABLE_KEY}  * best case.")
