"""The paper's Figure 5: one method against the best competitor of each data set."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hiddencause.methods.registry import METHODS
from hiddencause.metrics.aggregation import counted, failed, finished_by_all, shared_runs
from hiddencause.metrics.signed_rank import ROPE, largest_shares, posterior
from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import split

ROPES = tuple(hundredths / 100 for hundredths in range(1, 16))
#: In the order of `posterior`'s regions.
OUTCOMES = ("better", "equivalent", "worse")
#: As in the paper: the method under test at the bottom right, equivalence at the top.
_CORNERS = np.array([[1, 0], [0.5, 3**0.5 / 2], [0, 0]])
_DRAWS_SHOWN = 2000
#: Which of the shared data sets a test uses, and its line.
_SUBSETS = {"all data sets": (shared_runs, "-"), "finished by all": (finished_by_all, ":")}


@theme.themed
def figure(runs: Runs) -> Rendered:
    tested = runs.method_under_test
    methods = theme.in_order(runs.scores["method"])
    competitors = [method for method in methods if not _same_family(method, tested)]
    entered = runs.scores[runs.scores["method"].isin([tested, *competitors])]
    settings = split(entered, swept=runs.swept)
    color = theme.styles([tested, *methods])[tested].color
    # Without a failed run, the second test would only repeat the first.
    subsets = list(_SUBSETS)[: 2 if failed(entered).any() else 1]
    drawn, rows = parts.titled_rows(
        [setting.title for setting in settings],
        [1.9] * len(settings),
        [2.8] * len(subsets) + [2.6, 2.0],
        margin=0.7,
    )
    numbers = []
    for setting, (*triangles, sensitivity, key) in zip(settings, rows, strict=True):
        shared = shared_runs(setting.scores)
        for ax, subset in zip(triangles, subsets, strict=True):
            select, dashes = _SUBSETS[subset]
            scores = select(shared)
            z = differences(scores, tested)
            title = f"{subset.capitalize()} (n = {len(z):,})"
            if z.empty:
                parts.say(ax, f"{title}:\nnothing to compare")
                continue
            theta = posterior(z, ROPES)
            shares = pd.DataFrame(largest_shares(theta), pd.Index(ROPES, name="rope"), OUTCOMES)
            _draw_triangle(ax, theta[ROPES.index(ROPE)], shares.loc[ROPE], tested, color)
            ax.set_title(title)
            sensitivity.plot(shares["better"], dashes, color=color, marker=".", label=subset)
            summary = shares.reset_index().assign(
                method=tested,
                subset=subset,
                datasets=len(z),
                failed=failed(scores).sum(),
                mean_lead=-z.mean(),
                standard_error=z.sem(),
            )
            numbers.append(setting.labelled(summary))
        _finish_sensitivity(sensitivity)
        _list_methods(key, shared, tested)
    caption = (
        f"Bayesian signed-rank test of {tested} against whichever competitor has the best F1 "
        "network on each data set, as in Figure 5 of the CDHC paper. Dots are posterior draws for "
        f"a region of practical equivalence of ± {ROPE}, and the ring is their mean. Each corner "
        "says how often its outcome is the most probable. Only data sets that every listed method "
        "was given are used."
    )
    return parts.finish(drawn, numbers, caption, runs)


def differences(scores: pd.DataFrame, tested: str) -> pd.Series:
    """For each data set, the best other method's F1 network minus that of `tested`."""
    values = counted(scores, "f1_net").set_axis(scores["dataset"])
    own = (scores["method"] == tested).to_numpy()
    return (values[~own].groupby("dataset").max() - values[own]).dropna()


def _same_family(method: str, tested: str) -> bool:
    """CDHC's variants are no competitors of each other, but they are of any other method."""
    both_cdhc = all(name in METHODS and name.startswith("cdhc") for name in (method, tested))
    return both_cdhc or method == tested


def _draw_triangle(ax: Axes, theta: np.ndarray, shares: pd.Series, tested: str, color: str) -> None:
    ax.set(xlim=(-0.25, 1.25), ylim=(-0.24, 1.0), aspect="equal")
    ax.set_axis_off()
    ax.fill(*_CORNERS.T, fill=False, edgecolor="black", linewidth=0.7)
    for corner in _CORNERS:
        opposite_side = (_CORNERS.sum(axis=0) - corner) / 2
        border = np.array([_CORNERS.mean(axis=0), opposite_side])
        ax.plot(*border.T, color=theme.GREY, linewidth=0.6)
    x, y = (theta[:_DRAWS_SHOWN] @ _CORNERS).T
    ax.scatter(x, y, s=3, color=color, alpha=0.25, linewidths=0, zorder=3, rasterized=True)
    # A clear result puts every draw on one corner, where the dots alone would be overlooked.
    ax.plot(*theta.mean(axis=0) @ _CORNERS, "ko", fillstyle="none", markersize=8, zorder=4)
    better = f"{theme.literal(tested)} better\n{shares['better']:.1%}"
    ax.text(1, -0.04, better, ha="center", va="top")
    ax.text(0, -0.04, f"best competitor better\n{shares['worse']:.1%}", ha="center", va="top")
    ax.text(0.5, 0.89, f"equivalent {shares['equivalent']:.1%}", ha="center", va="bottom")


def _finish_sensitivity(ax: Axes) -> None:
    if len(ax.lines) > 1:
        ax.legend()
    ax.set(
        xlim=(0, 0.16),
        xticks=[0.01, ROPE, 0.1, 0.15],
        ylim=(-0.04, 1.04),
        xlabel="Region of practical equivalence",
        ylabel="Probability of being better",
    )


def _list_methods(ax: Axes, scores: pd.DataFrame, tested: str) -> None:
    failures = failed(scores).groupby(scores["method"]).sum()

    def named(method: str) -> str:
        return f"{method} ({failures[method]} failed)" if failures.get(method) else method

    others = [named(method) for method in theme.in_order(failures.index) if method != tested]
    text = f"{named(tested)} against the best of: {', '.join(others) or 'no method'}"
    wrapped = textwrap.fill(text, 30, break_on_hyphens=False)
    ax.text(0, 1, theme.literal(wrapped), fontsize=theme.SMALL, va="top", linespacing=1.5)
    ax.set_axis_off()
