"""The poster's first plot: each learner's error against the number of rows."""

from hiddencause.suite.figures import parts, sweeps, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.noisy_or_means import DESIGN, LABELS, means, model_count


@theme.themed
def figure(runs: Runs) -> Rendered:
    metrics = ["link_rmse", "total_variation"]
    summary = means(runs.scores, metrics, ["variables", "rows"])
    styles = theme.styles(runs.scores["method"]) | {"default": theme.Style("#000000", ".", ":")}
    drawn, (axes,) = theme.panels(1, 3, size=(2.6, 2.7), width_ratios=[1, 1, 0.5])
    for ax, metric in zip(axes, metrics, strict=False):
        sweeps.draw_sweep(ax, summary[summary["metric"] == metric], "rows", styles)
        ax.set(xlabel="Rows in each experiment", ylabel=LABELS[metric], yscale="log")
    parts.legend(axes[-1], runs.scores, styles)
    caption = (
        f"Accuracy of the noisy-OR learners on {runs.scores['variables'].max()} variables; lower "
        f"is better. {model_count(summary)}, with one standard error. {DESIGN} Left: error of the "
        "signed link strengths. Right: error of the predicted joint distribution, averaged over "
        "all double interventions, none of which was performed. ID, EC and EM are the poster's "
        "learners, and that EM keeps a link for every pair; 'default' is what `fit` chooses, which "
        "keeps only significant links."
    )
    return parts.finish(drawn, [summary], caption, runs, sweeps.KEY)
