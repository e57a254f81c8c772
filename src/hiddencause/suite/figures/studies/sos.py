"""The paper's Figure 6: the SOS network with lexA hidden, in all four experiments."""

import math
from collections.abc import Sequence

import pandas as pd

from hiddencause.datasets.sos import REGULATOR
from hiddencause.network import Confounder, Network
from hiddencause.suite.figures import gallery, parts
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.gallery import Panel
from hiddencause.suite.figures.theme import in_order, themed

_COLUMNS = ["dataset", "method", "status", "f1_conf", "f1_pairs", "f1_possible"]
#: Of a row, in inches.
_HEIGHT = 1.4
_PUBLISHED = "In the paper (not strictly comparable), CDHC finds 5 of lexA's 7 children."


@themed
def figure(runs: Runs) -> Rendered:
    sections, numbers, genes = {}, [], []
    shown = set(runs.shown[["dataset", "method"]].itertuples(index=False, name=None))
    for dataset, scores in runs.scores.groupby("dataset"):
        truth = runs.truths[dataset]
        genes = list(truth.variables)
        panels = [Panel("truth", truth, hidden_labels=(REGULATOR,))]
        ordered = scores.set_index("method").loc[in_order(scores["method"])].reset_index()
        for run in ordered[_COLUMNS].to_dict("records"):
            answer = runs.answers.get((dataset, run["method"]))
            remark = _verdict(answer or Network(()), run["f1_conf"])
            if (dataset, run["method"]) in shown:
                is_ok = run["status"] == "ok"
                panels.append(Panel(run["method"], answer, remark if is_ok else run["status"]))
            numbers.append(run | _findings(answer or Network(())))
        if panels[1:]:
            sections[f"Experiment {dataset.removeprefix('sos-')}"] = panels
    heights = [_HEIGHT * math.ceil(len(panels) / 4) for panels in sections.values()]
    sections = dict(list(sections.items())[: parts.fitting_page(heights, margin=0.2)])
    drawn = gallery.gallery(sections, _circle(genes), _HEIGHT)
    caption = (
        "The SOS DNA repair network of E. coli with lexA hidden, as in Figure 6 of the CDHC paper "
        "and Figure 2 of its supplement. Each experiment has 50 time points. The truth leaves out "
        "the effect of recA on lexA. A panel shows a method's best undecided candidate, which is "
        f"not scored; the numbers list them all. {_PUBLISHED} It names no experiment and counts "
        "60 time points."
    )
    key = f"{gallery.KEY}\n{_PUBLISHED}"
    return parts.finish(drawn, [pd.DataFrame(numbers)], caption, runs, key, drawn=runs.shown)


def _circle(genes: Sequence[str]) -> dict[str, tuple[float, float]]:
    """On a circle no edge crosses a gene, and the middle is free for hidden nodes."""
    step = 2 * math.pi / len(genes)
    return {
        gene: (-math.sin(step * place), math.cos(step * place)) for place, gene in enumerate(genes)
    }


def _verdict(answer: Network, f1_conf: float) -> str:
    lines = [f"F1 confounded {f1_conf:.2f}"]
    lines += [f"undecided: {len(each.children)} genes{_nats(each)}" for each in answer.undecided]
    return "\n".join(lines[:2])


def _findings(answer: Network) -> dict[str, str]:
    return {"confounders": _listed(answer.confounders), "undecided": _listed(answer.undecided)}


def _listed(confounders: Sequence[Confounder]) -> str:
    return "; ".join(" ".join(each.children) + _nats(each) for each in confounders)


def _nats(confounder: Confounder) -> str:
    return "" if confounder.evidence is None else f" ({confounder.evidence:+.1f} nats)"
