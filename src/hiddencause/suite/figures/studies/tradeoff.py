"""F1 confounded against false alarms, as each method's threshold varies."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from hiddencause.errors import InputError
from hiddencause.metrics.aggregation import summarise
from hiddencause.suite.figures import parts, references, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs, family
from hiddencause.suite.figures.grouping import Setting, joined, short_names
from hiddencause.suite.figures.kinds import kinds

_ALARMS = {
    "false_alarm": "Any confounder or <-> edge",
    "false_alarm_3": "Three or more joined variables",
}
_ACCURACY = ["f1_conf", "precision_conf", "recall_conf"]
_MOST_COLUMNS = 4
_KEY = "Large markers: default settings.  Bars: ± 1 standard error.  Top left is best."


@theme.themed
def figure(runs: Runs) -> Rendered:
    settings, shown = _paired(runs.scores), _paired(runs.shown)[:_MOST_COLUMNS]
    if not shown:
        raise InputError("This figure needs tables with and without a confounder.")
    scores = joined(shown)
    families = scores.assign(point=scores["method"], method=scores["method"].map(family))
    tested = family(runs.method_under_test)
    with theme.looking(replace(theme.look(), method_under_test=tested)):
        styles = theme.styles(families["method"])
    legend = parts.handles(families, styles, ["setting", "point", "confounders"])
    drawn, rows = parts.titled_rows(
        [f"Alarm: {text[0].lower()}{text[1:]}" for text in _ALARMS.values()],
        [1.6] * len(_ALARMS),
        [1] * len(shown),
        margin=0.65,
        legend=legend + references.handles(),
    )
    for column, (setting, name) in enumerate(zip(shown, short_names(shown), strict=True)):
        summary = _summary(setting.scores)
        levels = references.reference_scores(setting.scores.query("confounders > 0"), runs.truths)
        for axes, alarm in zip(rows, _ALARMS, strict=True):
            _draw_curves(axes[column], summary, alarm, styles)
            references.draw_levels(axes[column], levels, "f1_conf")
            axes[column].set_title(theme.literal(name))
            axes[column].set_ylabel("" if column else "F1 confounded")
    caption = (
        "What each method finds against what it invents, as its threshold varies: F1 confounded on "
        "tables with a confounder, and the share of the same generator's tables without one on "
        "which it raises an alarm. Below, a lone <-> edge is no alarm. A curve joins its points in "
        "the order of their alarms, and the table names each point's settings. "
        f"{references.EXPLANATION} The latter always raises an alarm."
    )
    numbers = [setting.labelled(_summary(setting.scores)) for setting in settings]
    return parts.finish(drawn, numbers, caption, runs, _KEY, _table(settings), scores)


def _paired(scores: pd.DataFrame) -> list[Setting]:
    """Each setting that has a confounder, joined by the null tables of its generator and size."""
    return [
        replace(kind.setting, scores=pd.concat([kind.setting.scores, kind.null]))
        for kind in kinds(scores)
        if kind.measure == "f1_conf" and len(kind.null)
    ]


def _summary(scores: pd.DataFrame) -> pd.DataFrame:
    is_null = scores["confounders"] == 0
    summaries = [summarise(scores[~is_null], _ACCURACY), summarise(scores[is_null], list(_ALARMS))]
    return pd.concat(summaries, ignore_index=True)


def _draw_curves(
    ax: Axes, summary: pd.DataFrame, alarm: str, styles: dict[str, theme.Style]
) -> None:
    points = summary.pivot(index="method", columns="metric", values=["mean", "standard_error"])
    points = points.reindex(summary["method"].unique())
    mean, error = points["mean"], points["standard_error"].fillna(0)
    for place, (name, style) in enumerate(styles.items()):
        # The default has no place in the config's list, so the curve follows the alarms.
        own = mean[mean.index.map(family) == name].sort_values([alarm, "f1_conf"])
        x, y, bars = own[alarm], own["f1_conf"], error.loc[own.index]
        layer = 3 - place / 100
        ax.errorbar(
            x, y, bars["f1_conf"], bars[alarm], "none", ecolor=style.color, alpha=0.3, lw=0.6
        )
        ax.plot(x, y, markersize=2.5, zorder=layer, **style.line())
        if name in own.index:
            ax.plot(x[name], y[name], markersize=6, zorder=layer + 1, **style.line())
    parts.metric_axis(ax, "f1_conf")
    parts.metric_axis(ax, "false_alarm", along="x")


def _table(settings: list[Setting]) -> pd.DataFrame:
    def of(rows: str, metrics: list[str]) -> pd.DataFrame:
        chosen = [replace(each, scores=each.scores.query(rows)) for each in settings]
        return tables.means_table(chosen, metrics)

    alarms = of("confounders == 0", list(_ALARMS))
    return of("confounders > 0", _ACCURACY).merge(
        alarms, on=["Data", "Method"], suffixes=("", " without")
    )
