"""Hidden values against the columns that took no part in the fit, to see what a cause may be."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hiddencause.output.drawing import COLORS
from hiddencause.output.labels import node_labels

_MOST_CAUSES, _MOST_COLUMNS, _MOST_LEVELS, _MOST_POINTS = 10, 4, 12, 2000


def values_picture(values: pd.DataFrame, others: pd.DataFrame) -> Figure | None:
    """A row of panels for each cause, against the columns that the causes follow most closely."""
    values = values.iloc[:, :_MOST_CAUSES].reset_index(drop=True)
    candidates = (_plottable(cells.reset_index(drop=True)) for _, cells in others.items())
    columns = [each for each in candidates if each is not None]
    if values.empty or not columns:
        return None
    columns = sorted(columns, key=lambda each: -_closeness(values, each))[:_MOST_COLUMNS]
    size = (0.6 + 2.7 * len(columns), 0.9 + 1.7 * values.shape[1])
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(values.shape[1], len(columns), sharex="col", sharey="row", squeeze=False)
    titles, fonts = node_labels([*map(str, values), *(str(each.name) for each in columns)])
    font: dict[str, Any] = {"fontsize": 9, "fontfamily": fonts, "parse_math": False}
    random = np.random.default_rng(0)
    shown = random.permutation(len(values))[:_MOST_POINTS]
    for panels, cells, title in zip(axes.T, columns, titles[len(axes) :], strict=True):
        places = cells.to_numpy()
        if cells.dtype == "category":
            places = cells.cat.codes.where(cells.notna()).to_numpy()
            places = places + random.uniform(-0.25, 0.25, len(places))
            levels, level_fonts = node_labels(list(map(str, cells.cat.categories)))
            panels[-1].set_xticks(range(len(levels)), levels, parse_math=False, family=level_fonts)
        for ax, (_, heights), color in zip(panels, values.items(), COLORS, strict=False):
            ax.scatter(places[shown], heights[shown], 8, color, alpha=0.4, linewidths=0)
            if cells.dtype == "category":
                means = heights.groupby(cells, observed=False).mean()
                ax.hlines(means, np.arange(len(means)) - 0.35, np.arange(len(means)) + 0.35, "k")
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(labelsize=8)
        if sum(len(label.get_text()) for label in panels[-1].get_xticklabels()) > 28:
            panels[-1].tick_params("x", labelrotation=90)
        panels[-1].set_xlabel(title, **font)
    for ax, title in zip(axes[:, 0], titles, strict=False):
        ax.set_ylabel(title, **font)
    return figure


def _plottable(cells: pd.Series) -> pd.Series | None:
    """Few values become categories; identifiers, free text and constants have no plot."""
    if cells.dtype.kind not in "iufM":
        cells = cells.astype(str).where(cells.notna())
    count = cells.nunique()
    if 1 < count <= _MOST_LEVELS:
        return cells.astype("category")
    if count > 1 and cells.dtype.kind in "iufM":
        return cells if cells.dtype.kind == "M" else cells.astype(float)
    return None


def _closeness(values: pd.DataFrame, cells: pd.Series) -> float:
    """The largest share of a cause's variance that lies between the levels or deciles."""
    levels = cells if cells.dtype == "category" else np.ceil(10 * cells.rank(pct=True))
    return float(
        np.nan_to_num(
            (values.groupby(levels, observed=True).transform("mean").var() / values.var()).max()
        )
    )
