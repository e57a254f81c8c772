"""How often each method reports a confounder where there is none."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn
from matplotlib.axes import Axes

from hiddencause.errors import InputError
from hiddencause.metrics.aggregation import null_runs, summarise
from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting, split

_MOST_COLUMNS = 10


@theme.themed
def figure(runs: Runs) -> Rendered:
    null = null_runs(runs.scores)
    if null.empty:
        raise InputError("False alarms need data sets without confounders.")
    settings = split(null, swept=runs.swept)
    methods = theme.in_order(null["method"])
    lines = math.ceil(len(settings) / _MOST_COLUMNS)
    columns = math.ceil(len(settings) / lines)
    height = 1.3 + 0.36 * max(3, len(methods))
    drawn = theme.blank(max(6, 2.2 + 0.95 * columns), lines * height)
    numbers = []
    for line, ax in enumerate(drawn.subplots(lines, squeeze=False)[:, 0]):
        numbers += _draw_rates(ax, settings[line * columns : (line + 1) * columns], methods)
    caption = (
        "The share of tables without any confounder on which a method reports one; a single <-> "
        "edge counts, an undecided candidate or a circle mark does not. Only finished runs enter "
        "the share. Methods that assume there is no confounder never raise an alarm."
    )
    key = "Share ± standard error; alarms of finished runs (✕ failed runs)."
    return parts.finish(drawn, numbers, caption, runs, key)


def _draw_rates(ax: Axes, settings: list[Setting], methods: list[str]) -> list[pd.DataFrame]:
    rates = np.full((len(methods), len(settings)), np.nan)
    numbers = []
    for column, setting in enumerate(settings):
        summary = summarise(setting.scores, ["false_alarm"])
        for row in summary.itertuples():
            line = methods.index(row.method)
            rates[line, column] = row.mean
            color = "white" if row.mean > 0.55 else "black"
            font: dict[str, Any] = {"fontsize": theme.SMALL, "color": color}
            ax.text(column + 0.5, line + 0.5, _cell(row), ha="center", va="center", **font)
        numbers.append(setting.labelled(summary))
    seaborn.heatmap(
        pd.DataFrame(100 * rates, map(theme.literal, methods), map(_heading, settings)),
        vmin=0,
        vmax=100,
        cmap=seaborn.blend_palette(["#f2f2f2", "#fdbb84", "#d7301f", "#7f0000"], as_cmap=True),
        linewidths=1.5,
        xticklabels=True,
        yticklabels=True,
        cbar_kws={"label": "False alarms (%)", "aspect": 30, "pad": 0.02},
        ax=ax,
    )
    ax.grid(False)
    ax.tick_params(length=0, labelrotation=0, labeltop=True, labelbottom=False)
    return numbers


def _heading(setting: Setting) -> str:
    details = setting.title.replace(", no confounder", "")
    return details.replace(": ", "\n").replace(", ", "\n")


def _cell(row: Any) -> str:
    finished = row.datasets - row.failed
    if not finished:
        return f"all {row.failed:,} failed"
    error = f" ± {100 * row.standard_error:.0f}" if row.standard_error > 0 else ""
    failures = f" ({row.failed:,}✕)" if row.failed else ""
    return f"{row.mean:.0%}{error}\n{round(row.mean * finished):,} of {finished:,}{failures}"
