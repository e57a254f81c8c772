"""The paper's Figure 3: seven nodes, of which X0 is hidden."""

import pandas as pd

from hiddencause.metrics.aggregation import failed, summarise
from hiddencause.metrics.ceiling import TRUE_PAG, true_pag
from hiddencause.suite.figures import curves, gallery, parts, references, tables
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.gallery import Panel
from hiddencause.suite.figures.grouping import Setting, split
from hiddencause.suite.figures.theme import in_order, themed

_METRICS = ("f1_net", "f1_conf", "f1_possible")
_POSITIONS = {
    "X1": (0, 1.0),
    "X2": (1, 0.7),
    "X3": (2, 1.0),
    "X4": (0, 0.0),
    "X5": (1, 0.0),
    "X6": (2, 0.0),
}


@themed
def figure(runs: Runs) -> Rendered:
    sections, numbers = {}, []
    for setting in split(runs.scores, swept=runs.swept):
        levels = references.reference_scores(setting.scores, runs.truths, len(setting.scores))
        scores = pd.concat([setting.scores, levels[levels["method"] == TRUE_PAG]])
        scores = scores.assign(success=(scores["f1_conf"] == 1) & ~failed(scores))
        summary = summarise(scores, ["success", *_METRICS])
        sections[setting.title] = _panels(setting, summary, runs)
        numbers.append(setting.labelled(summary))
    drawn = gallery.gallery(sections, _POSITIONS, height=1.15)
    caption = (
        "Hidden X0 drives X1, X2 and X3, as in Figure 3 of the CDHC paper. Its text does not give "
        "the other edges; X4 → X1, X5 → X2 and X6 → X3 are our choice. The graphs are the answers "
        "on the first data set, whatever they are. Below each is the number of data sets on which "
        "the method found one confounder with exactly these children (connected <-> edges count), "
        f"and its mean F1 network with one standard error. {curves.CIRCLE_MARKS} The true PAG "
        "is that family's answer from unlimited data."
    )
    table = tables.means_table(split(runs.scores, swept=runs.swept), _METRICS)
    return parts.finish(drawn, numbers, caption, runs, gallery.KEY, table, runs.shown)


def _panels(setting: Setting, summary: pd.DataFrame, runs: Runs) -> list[Panel]:
    first = setting.scores["dataset"].iloc[0]
    truth, shown = runs.truths[first], set(runs.shown["method"])
    rows = {(row.method, row.metric): row for row in summary.itertuples()}

    def record(method: str) -> str:
        success, f1_net = rows[method, "success"], rows[method, "f1_net"]
        found = f"finds X0 in {success.mean * success.datasets:,.0f} of {success.datasets:,}"
        failures = f" ({success.failed:,} failed)" if success.failed else ""
        return f"{found}{failures}\nF1 network {tables.plus_minus(f1_net)}"

    return [
        Panel("truth", truth, hidden_labels=("X0",)),
        Panel(TRUE_PAG, true_pag(truth), record(TRUE_PAG)),
        *(
            Panel(method, runs.answers.get((first, method)), record(method))
            for method in in_order(setting.scores["method"])
            if method in shown
        ),
    ]
