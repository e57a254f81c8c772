"""The poster's second plot: EC's structural errors as the model grows."""

import seaborn
from matplotlib.lines import Line2D

from hiddencause.suite.figures import parts, sweeps, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.noisy_or_means import DESIGN, LABELS, means, model_count

_ERRORS = ["missing_links", "extra_links", "wrong_signs"]


@theme.themed
def figure(runs: Runs) -> Rendered:
    summary = means(runs.scores, [*_ERRORS, "seconds", "true_links"], ["rows", "variables"])
    # One line for each number of rows, where other figures have one for each method.
    lines = summary.sort_values("rows").assign(method=summary["rows"].map("{:,} rows".format))
    names = lines["method"].unique()
    colors = seaborn.color_palette("crest", len(names)).as_hex()
    styles = {name: theme.Style(colors[at], "^osD"[at % 4]) for at, name in enumerate(names)}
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
        f"Structural errors of EC against the number of variables. {model_count(summary)}, with "
        f"one standard error. {DESIGN} At {true_links['variables']} variables a model has "
        f"{true_links['mean']:.0f} links on average. Times leave out simulation and compilation."
    )
    return parts.finish(drawn, [summary], caption, runs, "Bars: ± 1 standard error.")
