"""Which experiments to spend a fixed number of rows on."""

from hiddencause.suite.figures import parts, sweeps, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.noisy_or_means import LABELS, means, model_count

_STYLES = {
    "knock out each": theme.Style("#D55E00", "s"),
    "randomise each": theme.Style("#0072B2", "o"),
    "planned": theme.Style("#009E73", "^"),
}


@theme.themed
def figure(runs: Runs) -> Rendered:
    metrics = ["link_rmse", "missing_links", "total_variation"]
    # One line for each design, where other figures have one for each method.
    scores = runs.scores.assign(method=runs.scores["design"])
    summary = means(scores, [*metrics, "true_links"], ["variables", "rows"])
    drawn, (axes,) = theme.panels(1, 4, size=(2.5, 2.7), width_ratios=[1, 1, 1, 0.75])
    for ax, metric in zip(axes, metrics, strict=False):
        sweeps.draw_sweep(ax, summary[summary["metric"] == metric], "rows", _STYLES)
        scale = "linear" if metric == "missing_links" else "log"
        ax.set(xlabel="Rows in all", ylabel=LABELS[metric], yscale=scale)
    parts.legend(axes[-1], scores, _STYLES)
    caption = (
        f"Three designs with the same number of rows in all, on {scores['variables'].max()} "
        f"variables with {scores['true_links'].mean():.0f} links on average; lower is better. "
        f"{model_count(summary)}, with one standard error. Each design shares its rows equally "
        "between passive observation and its experiments, and is fitted by the default learner. "
        "'Planned' is what `hiddencause plan` proposes, which randomises several variables at "
        "once; a knock-out holds one variable at 0. Right: error of the predicted joint "
        "distribution, averaged over all double interventions."
    )
    numbers = summary.rename(columns={"method": "design"})
    return parts.finish(drawn, [numbers], caption, runs, sweeps.KEY)
