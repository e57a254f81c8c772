"""The paper's Table 1: F1 confounded against the number of confounders."""

import pandas as pd

from hiddencause.metrics.aggregation import summarise
from hiddencause.suite.figures import curves, parts, sweeps, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split

#: Table 1 of the CDHC paper, by number of confounders.
PUBLISHED = pd.DataFrame(
    {
        "CDHC": [0.43, 0.38, 0.35, 0.23, 0.15],
        "DCD": [0.35, 0.18, 0.11, 0.07, 0.03],
        "3OFF2": [0.36, 0.20, 0.14, 0.11, 0.04],
        "GFCI": [0.22, 0.11, 0.05, 0.02, 0.01],
    },
    index=pd.RangeIndex(1, 6, name="confounders"),
)


@theme.themed
def figure(runs: Runs) -> Rendered:
    settings = split(runs.scores, pooled=["confounders"], swept=runs.swept)
    styles = theme.styles(runs.scores["method"])
    counts = sorted({*runs.scores["confounders"].astype(int), *PUBLISHED.index})
    published = {
        method: [f"{column[count]:.2f}" if count in column else "" for count in counts]
        for method, column in PUBLISHED.items()
    }
    drawn, rows = parts.titled_rows(
        [setting.title for setting in settings],
        [parts.row_height(setting.scores, 2 + len(published)) for setting in settings],
        [2.6, 1.45 * (len(counts) + 1.25)],
    )
    numbers = []
    for setting, (plot, table) in zip(settings, rows, strict=True):
        summary = summarise(setting.scores, ["f1_conf"], by=["confounders"])
        sweeps.draw_sweep(plot, summary, "confounders", styles)
        parts.metric_axis(plot, "f1_conf")
        cells = {(row.method, row.confounders): parts.estimate(row) for row in summary.itertuples()}
        ours = {
            method: [cells.get((method, count), "") for count in counts]
            for method in theme.in_order(summary["method"])
        }
        parts.table(table, ["Confounders", *map(str, counts)], ours, published, styles)
        numbers.append(setting.labelled(summary).assign(source="this run"))
    paper = PUBLISHED.reset_index().melt("confounders", var_name="method", value_name="mean")
    numbers.append(paper.assign(metric="f1_conf", source=parts.PAPER))
    caption = (
        "F1 confounded against the number of confounders, as in Table 1 of the CDHC paper. Its "
        "figures are not strictly comparable: it states neither its number of rows nor how it "
        f"scores hidden nodes. Its CDHC is cdhc-paper here. {curves.CIRCLE_MARKS}"
    )
    return parts.finish(drawn, numbers, caption, runs, parts.TABLE_KEY)
