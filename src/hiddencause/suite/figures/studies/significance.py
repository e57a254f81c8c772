"""The paper's Figure 5: one method against the best competitor of each data set."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hiddencause.methods.registry import METHODS
from hiddencause.metrics.aggregation import counted, failed, finished_by_all
from hiddencause.metrics.signed_rank import ROPE, largest_shares, posterior
from hiddencause.suite.figures import parts, tables, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.grouping import Setting, joined, split
from hiddencause.suite.figures.tables import OUTCOMES

ROPES = tuple(hundredths / 100 for hundredths in range(1, 16))
#: As in the paper: the method under test at the bottom right, equivalence at the top.
_CORNERS = np.array([[1, 0], [0.5, 3**0.5 / 2], [0, 0]])
_DRAWS_SHOWN = 2000
_ALL, _FINISHED = "all data sets", "finished by all"
#: In inches.
_HEIGHT = 1.8


@theme.themed
def figure(runs: Runs) -> Rendered:
    tested = runs.method_under_test
    settings, shown = (_contests(scores, runs) for scores in (runs.scores, runs.shown))
    shown = shown[: parts.fitting_page([_HEIGHT] * len(shown))]
    drawn, rows = parts.titled_rows(
        [setting.title for setting in shown], [_HEIGHT] * len(shown), [2.8, 2.2, 1.6]
    )
    for setting, (triangle, sensitivity, key) in zip(shown, rows, strict=True):
        scores = _on_all_tables(setting.scores, tested)
        if len(z := differences(scores, tested)):
            theta = posterior(z)
            shares = pd.Series(largest_shares(theta)[0], OUTCOMES)
            _draw_triangle(triangle, theta[0], shares, tested, theme.HIGHLIGHT)
        else:
            parts.say(triangle, "nothing to compare")
        for test, dashes in zip(_tests(scores, tested), "-:", strict=False):
            label = f"{test['subset'].iloc[0]} (n = {test['datasets'].iloc[0]:,})"
            sensitivity.plot(test["rope"], test["better"], dashes, c=theme.HIGHLIGHT, label=label)
        _finish_sensitivity(sensitivity)
        _list_methods(key, scores, setting.scores, tested)
    caption = (
        f"Bayesian signed-rank test of {tested} against whichever competitor has the best F1 "
        "network on each data set, as in Figure 5 of the CDHC paper. Dots are posterior draws for "
        f"a region of practical equivalence of ± {ROPE}, and the ring is their mean. Each corner "
        "says how often its outcome is the most probable. The competitors are those that had all "
        "of its data sets. The table tests it against each method alone, slower ones included, "
        "on the data sets that both had."
    )
    numbers = [
        setting.labelled(test)
        for setting in settings
        for test in _tests(_on_all_tables(setting.scores, tested), tested)
    ]
    pairs = [tables.signed_rank_tests(each.scores, ["f1_net"], tested) for each in settings]
    table = tables.means_table(settings, ["f1_net"], pairs)
    in_picture = runs.shown[runs.shown["dataset"].isin(joined(shown)["dataset"])]
    return parts.finish(drawn, numbers, caption, runs, table=table, drawn=in_picture)


def _contests(scores: pd.DataFrame, runs: Runs) -> list[Setting]:
    tested = runs.method_under_test
    enters = scores["method"].map(lambda name: name == tested or not _same_family(name, tested))
    return split(scores[enters], swept=runs.swept)


def _on_all_tables(scores: pd.DataFrame, tested: str) -> pd.DataFrame:
    """Without the methods that were spared some tables, lest they decide how many are used."""
    own = scores["dataset"].isin(scores.loc[scores["method"] == tested, "dataset"])
    scores = scores[own] if own.any() else scores
    counts = scores.groupby("method")["dataset"].transform("nunique")
    rivals = counts[scores["method"] != tested]
    return scores[counts >= (rivals.max() if len(rivals) else 0)]


def _tests(scores: pd.DataFrame, tested: str) -> list[pd.DataFrame]:
    """For every rope. If runs failed, also on the data sets that all methods finished."""
    subsets = {_ALL: scores} | (
        {_FINISHED: finished_by_all(scores)} if failed(scores).any() else {}
    )
    return [
        pd.DataFrame(largest_shares(posterior(z, ROPES)), pd.Index(ROPES, name="rope"), OUTCOMES)
        .reset_index()
        .assign(
            method=tested,
            subset=subset,
            datasets=len(z),
            failed=failed(kept).sum(),
            mean_lead=-z.mean(),
            standard_error=z.sem(),
        )
        for subset, kept in subsets.items()
        if len(z := differences(kept, tested))
    ]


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
    ax.text(0, -0.04, f"best rival better\n{shares['worse']:.1%}", ha="center", va="top")
    ax.text(0.5, 0.89, f"equivalent {shares['equivalent']:.1%}", ha="center", va="bottom")


def _finish_sensitivity(ax: Axes) -> None:
    if ax.lines:
        ax.legend()
    ax.set(
        xlim=(0, 0.16),
        xticks=[0.01, ROPE, 0.1, 0.15],
        ylim=(-0.04, 1.04),
        xlabel="Region of equivalence",
        ylabel="Better is most probable",
    )


def _list_methods(ax: Axes, scores: pd.DataFrame, entered: pd.DataFrame, tested: str) -> None:
    failures = failed(scores).groupby(scores["method"]).sum()

    def named(method: str) -> str:
        return f"{method} ({failures[method]} failed)" if failures.get(method) else method

    others = [named(method) for method in theme.in_order(failures.index) if method != tested]
    text = f"{named(tested)} against the best of: {', '.join(others) or 'no method'}"
    lines = theme.wrapped(text, 0.2)
    if spared := theme.in_order(set(entered["method"]) - set(scores["method"])):
        lines += "\n\n" + theme.wrapped(
            f"In the table, on fewer data sets: {', '.join(spared)}", 0.2
        )
    ax.text(0, 1, theme.literal(lines), fontsize=theme.SMALL, va="top", in_layout=False)
    ax.set_axis_off()
