"""The poster's third plot: prediction when there is confounding, interaction or both."""

import seaborn

from hiddencause.suite.figures import parts, theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.noisy_or_means import (
    DESIGN,
    LABELS,
    means,
    model_count,
    own_learners,
)

_TITLES = {"bn": "Bayesian network", "em": "Noisy-OR (EM)"}
#: Beyond this many cells a side, their numbers would not fit.
_MOST_ANNOTATED = 6


@theme.themed
def figure(runs: Runs) -> Rendered:
    summary = means(runs.scores, ["total_variation"], ["confounding", "interaction"])
    titles = _TITLES | {name: theme.literal(name) for name in own_learners(runs.scores)}
    drawn, (axes,) = theme.panels(1, len(titles), size=(3.5, 3.0))
    for ax, (method, title) in zip(axes, titles.items(), strict=True):
        cells = summary[summary["method"] == method]
        grid = cells.pivot(index="interaction", columns="confounding", values="mean")
        seaborn.heatmap(
            grid.iloc[::-1].rename(index="{:g}".format, columns="{:g}".format),
            ax=ax,
            vmin=0,
            vmax=summary["mean"].max(),
            cmap="rocket_r",
            cbar=False,
            annot=max(grid.shape) <= _MOST_ANNOTATED,
            annot_kws={"size": theme.SMALL},
            fmt=".3f",
            xticklabels=True,
            yticklabels=True,
        )
        ax.set(title=title, xlabel="Hidden confounding κ", ylabel="Interaction of parents γ")
        ax.tick_params(rotation=0)
        ax.grid(False)
    drawn.colorbar(axes[0].collections[0], ax=axes, label=LABELS["total_variation"])
    caption = (
        "Error in predicting double interventions when the truth is a noisy-interactive-OR model; "
        f"lighter is better. {model_count(summary)} of {runs.scores['variables'].max()} variables, "
        f"the same in every cell, with {runs.scores['rows'].max():,} rows in each experiment. "
        f"{DESIGN} The Bayesian network assumes κ = 0, and noisy-OR assumes γ = 0."
    )
    return parts.finish(drawn, [summary], caption, runs)
