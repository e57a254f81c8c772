"""The paper's Table 1: F1 confounded against the number of confounders."""

import pandas as pd
from matplotlib.axes import Axes

from hiddencause.metrics.aggregation import summarise
from hiddencause.suite.figures import curves, parts, references, sweeps, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting, joined, short_names, split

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
_OUR_NAMES = {"CDHC": "cdhc-paper", "DCD": "dcd", "3OFF2": "3off2", "GFCI": "gfci"}
#: In inches.
_HEIGHT, _MARGIN = 1.7, 0.65


@theme.themed
def figure(runs: Runs) -> Rendered:
    settings, shown = (
        split(scores, pooled=["confounders"], swept=runs.swept)
        for scores in (runs.scores, runs.shown)
    )
    shown = shown[: parts.fitting_page([_HEIGHT] * len(shown), _MARGIN)]
    scores, styles = joined(shown), theme.styles(runs.shown["method"])
    drawn, rows = parts.titled_rows(
        [setting.title for setting in shown],
        [_HEIGHT] * len(shown),
        [1, 1],
        _MARGIN,
        parts.handles(scores, styles, ["setting", "confounders"]) + references.handles(),
    )
    for setting, (ours, theirs) in zip(shown, rows, strict=True):
        levels = sweeps.reference_summary(setting, "confounders", ["f1_conf"], runs)
        sweeps.draw_sweep(ours, pd.concat([_summary(setting), levels]), "confounders", styles)
        parts.metric_axis(ours, "f1_conf")
        ours.set_title("This run")
        _draw_published(theirs)
    numbers = [each.labelled(_summary(each)).assign(source="this run") for each in settings]
    paper = PUBLISHED.reset_index().melt("confounders", var_name="method", value_name="mean")
    numbers.append(paper.assign(metric="f1_conf", source=parts.PAPER))
    caption = (
        "F1 confounded against the number of confounders, as in Table 1 of the CDHC paper. Its "
        "figures are not strictly comparable: it states neither its number of rows nor how it "
        f"scores hidden nodes. Its CDHC is cdhc-paper here. {curves.CIRCLE_MARKS} "
        f"{references.EXPLANATION}"
    )
    return parts.finish(drawn, numbers, caption, runs, sweeps.KEY, _table(settings), scores)


def _summary(setting: Setting) -> pd.DataFrame:
    return summarise(setting.scores, ["f1_conf"], by=["confounders"])


def _draw_published(ax: Axes) -> None:
    styles = theme.styles(_OUR_NAMES.values())
    for method, values in PUBLISHED.items():
        ax.plot(values, label=method, **styles[_OUR_NAMES[method]].line())
    ax.set(
        title="The paper (not strictly comparable)", xlabel="Confounders", xticks=PUBLISHED.index
    )
    parts.metric_axis(ax, "f1_conf")
    ax.legend(ncols=2)


def _table(settings: list[Setting]) -> pd.DataFrame:
    """As the paper's: a column for each number of confounders."""
    lines = []
    for name, setting in zip(short_names(settings), settings, strict=True):
        summary = _summary(setting).sort_values("confounders")
        for method in theme.in_order(summary["method"]):
            own = summary[summary["method"] == method]
            line = {"Data": name, "Method": method, "Tables": parts.span(own["datasets"])}
            line["Failed"] = str(own["failed"].sum())
            cells = {f"{row.confounders:.0f}": tables.plus_minus(row) for row in own.itertuples()}
            lines.append(line | cells)
    for method, values in PUBLISHED.items():
        cells = {str(count): f"{value:.2f}" for count, value in values.items()}
        lines.append({"Data": parts.PAPER, "Method": method, **cells})
    return pd.DataFrame(lines).fillna("")
