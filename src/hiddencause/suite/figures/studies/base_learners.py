"""Table 1 of the paper's supplement: F1 network at three points of the decision-rate curve."""

import pandas as pd

from hiddencause.metrics.aggregation import method_curve
from hiddencause.metrics.decision_rate import at_fractions
from hiddencause.suite.figures import dots, parts, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting, joined, short_names, split

FRACTIONS = (0.01, 0.5, 1.0)
PUBLISHED = pd.DataFrame(
    {"CDHC": [0.92, 0.85, 0.53], "GGSL": [0.68, 0.42, 0.24], "GES": [0.64, 0.35, 0.21]},
    index=pd.Index(FRACTIONS, name="fraction"),
)
_OUR_NAMES = {"CDHC": "cdhc-paper", "GGSL": "ggsl", "GES": "ges"}
_KEY = "Bars: ± 1 standard error.  Grey strokes: the paper's figures."


@theme.themed
def figure(runs: Runs) -> Rendered:
    settings = split(runs.scores, swept=runs.swept)
    shown = dots.fitting_page(split(runs.shown, swept=runs.swept))
    order = theme.in_order(runs.scores["method"])
    drawn, rows = parts.titled_rows(
        [setting.title for setting in shown], list(map(dots.height, shown)), [1] * len(FRACTIONS)
    )
    for setting, axes in zip(shown, rows, strict=True):
        methods, points = dots.label_lines(axes, setting.scores, order), _points(setting)
        for ax, fraction in zip(axes, FRACTIONS, strict=True):
            dots.draw_dots(ax, points[points["fraction"] == fraction], methods, order)
            for theirs, ours in _OUR_NAMES.items():
                if ours in methods:
                    level = PUBLISHED.loc[fraction, theirs]
                    ax.plot(level, methods.index(ours), "|", color=theme.GREY, markersize=7)
            parts.metric_axis(ax, "f1_net", along="x")
            ax.set_xlabel(f"F1 network, top {fraction:.0%}")
    numbers = [setting.labelled(_points(setting)).assign(source="this run") for setting in settings]
    paper = PUBLISHED.reset_index().melt("fraction", var_name="method", value_name="mean")
    numbers.append(paper.assign(metric="f1_net", source=parts.PAPER))
    caption = (
        "F1 network over each method's most confident data sets (at least one), as in Table 1 of "
        "the CDHC paper's supplement. Its figures are not strictly comparable: it states neither "
        "its number of rows nor how it scores hidden nodes and undirected edges. Methods "
        "starred in the table have no confidence and are sorted by F1 itself, "
        "which is their best case."
    )
    return parts.finish(drawn, numbers, caption, runs, _KEY, _table(settings), joined(shown))


def _points(setting: Setting) -> pd.DataFrame:
    """Each method's curve at the three fractions. A method whose every run failed may lack one."""
    curves = {
        method: method_curve(setting.scores[setting.scores["method"] == method], "f1_net")
        for method in theme.in_order(setting.scores["method"])
    }
    points = [
        at_fractions(curve, FRACTIONS).assign(method=method, fraction=FRACTIONS)
        if len(curve)
        else curve.assign(method=method)
        for method, curve in curves.items()
    ]
    return pd.concat(points, ignore_index=True)


def _table(settings: list[Setting]) -> pd.DataFrame:
    lines = []
    for name, setting in zip(short_names(settings), settings, strict=True):
        for method, points in _points(setting).groupby("method", sort=False):
            last = points.iloc[-1]
            line = {"Data": name, "Method": method + "*" * bool(last["best_case"])}
            line |= {"Tables": str(last["datasets"]), "Failed": str(last["failed"])}
            cells = {
                f"Top {row.fraction:.0%}": tables.plus_minus(row) for row in points.itertuples()
            }
            lines.append(line | cells)
    for method, values in PUBLISHED.items():
        cells = {f"Top {fraction:.0%}": f"{value:.2f}" for fraction, value in values.items()}
        lines.append({"Data": parts.PAPER, "Method": method, **cells})
    return pd.DataFrame(lines).fillna("")
