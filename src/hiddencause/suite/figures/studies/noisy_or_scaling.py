"""The poster's second plot: EC's structural errors as the model grows."""

import seaborn
from matplotlib.lines import Line2D

from hiddencause.suite.figures import parts, sweeps, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.noisy_or_means import (
    DESIGN,
    LABELS,
    means,
    model_count,
    own_learners,
)
from hiddencause.tables.phrases import listed

_ERRORS = ["missing_links", "extra_links", "wrong_signs"]
_DASHES = ("-", "--", ":", "-.")


@theme.themed
def figure(runs: Runs) -> Rendered:
    summary = means(runs.scores, [*_ERRORS, "seconds", "true_links"], ["rows", "variables"])
    # Colours tell the numbers of rows apart, and dashes the learners.
    learners, sizes = ["ec", *own_learners(runs.scores)], sorted(set(summary["rows"]))
    colors = seaborn.color_palette("crest", len(sizes)).as_hex()

    def label(learner: str, rows: int) -> str:
        return f"{theme.literal(learner)}, {rows:,} rows" if learners[1:] else f"{rows:,} rows"

    lines = summary.assign(method=list(map(label, summary["method"], summary["rows"])))
    styles = {
        label(learner, rows): theme.Style(colors[at], "^osD"[at % 4], _DASHES[number % 4])
        for number, learner in enumerate(learners)
        for at, rows in enumerate(sizes)
    }
    drawn, (axes,) = theme.panels(1, 4, size=(2.3, 2.4))
    for ax, metric in zip(axes, [*_ERRORS, "seconds"], strict=True):
        sweeps.draw_sweep(ax, lines[lines["metric"] == metric], "variables", styles)
        ax.set_ylabel(LABELS[metric])
        if metric == "seconds":
            parts.metric_axis(ax, metric)
        else:
            top = max(ax.get_ylim()[1], 3)
            ax.set_ylim(-0.04 * top, top)
    handles = [Line2D([], [], label=name, **style.line()) for name, style in styles.items()]
    axes[0].legend(handles=handles, title="In each experiment", title_fontsize=theme.SMALL)
    true_links = lines[lines["metric"] == "true_links"].nlargest(1, "variables").iloc[0]
    caption = (
        f"Structural errors of {listed(['EC', *learners[1:]])} against the number of variables. "
        f"{model_count(summary)}, with one "
        f"standard error. {DESIGN} At {true_links['variables']} variables a model has "
        f"{true_links['mean']:.0f} links on average. Times leave out simulation and compilation."
    )
    return parts.finish(drawn, [summary], caption, runs, "Bars: ± 1 standard error.")
