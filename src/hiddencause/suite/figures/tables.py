"""A study's table for readers, and its LaTeX."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hiddencause.metrics.aggregation import paired_leads, summarise
from hiddencause.metrics.names import LABELS
from hiddencause.metrics.signed_rank import ROPE, largest_shares, posterior
from hiddencause.suite.figures.grouping import Setting, short_names
from hiddencause.suite.figures.theme import in_order

#: In the order of `posterior`'s regions.
OUTCOMES = ("better", "equivalent", "worse")
#: A longer table may break across pages.
_PAGE_LINES = 45
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"±": r"$\pm$", "−": "$-$", "≥": r"$\geq$", "×": r"$\times$", "–": "--"}
    # After a line break, either would be read as its argument.
    | {"[": "{[}", "*": "{*}"}
)


def plus_minus(row: Any, digits: int = 2) -> str:
    """The mean and standard error of a row of `summarise`."""
    if np.isnan(row.mean):
        return "–"
    # A spreadsheet would take a cell that starts with a hyphen for a formula.
    mean = f"{row.mean:z.{digits}f}".replace("-", "−")
    return mean if np.isnan(row.standard_error) else f"{mean} ± {row.standard_error:.{digits}f}"


def means_table(
    settings: Sequence[Setting], metrics: Sequence[str], tests: Sequence[pd.DataFrame] = ()
) -> pd.DataFrame:
    """A line for each setting and method. `tests` holds `signed_rank_tests` of each setting."""
    lines = []
    for at, (name, setting) in enumerate(zip(short_names(settings), settings, strict=True)):
        cells: dict[str, dict[str, Any]] = {each: {} for each in in_order(setting.scores["method"])}
        for row in summarise(setting.scores, metrics).itertuples():
            digits = {"shd": 1, "sid": 1, "seconds": 3}.get(row.metric, 2)
            cells[row.method] |= {"Tables": row.datasets, "Failed": row.failed}
            cells[row.method][LABELS[row.metric]] = plus_minus(row, digits)
        for row in tests[at].itertuples() if tests else ():
            heading = f"{LABELS[row.metric]}: {row.tested} better / equal / worse"
            cells[row.method][heading] = " / ".join(f"{getattr(row, o):.2f}" for o in OUTCOMES)
        lines += [{"Data": name, "Method": method, **own} for method, own in cells.items()]
    return pd.DataFrame(lines).fillna("")


def signed_rank_tests(scores: pd.DataFrame, metrics: Sequence[str], tested: str) -> pd.DataFrame:
    """`tested` against each other method, on the data sets that both had."""
    rows = []
    for metric in metrics:
        leads = paired_leads(scores, metric, tested)[scores["method"] != tested].dropna()
        for method, z in leads.groupby(scores["method"]):
            shares = dict(zip(OUTCOMES, largest_shares(posterior(z, [ROPE]))[0], strict=True))
            rows.append((method, metric, tested, len(z), -z.mean(), z.sem(), *shares.values()))
    columns = ["method", "metric", "tested", "paired", "mean_lead", "lead_standard_error"]
    return pd.DataFrame(rows, columns=[*columns, *OUTCOMES])


def to_latex(table: pd.DataFrame) -> str:
    """It needs the package booktabs, and longtable if it says so. Every cell stays text."""
    kind = "longtable" if len(table) > _PAGE_LINES else "tabular"
    header, *body = (
        " & ".join(str(cell).translate(_LATEX) for cell in line) + r" \\"
        for line in [table.columns, *table.itertuples(index=False)]
    )
    repeated = [r"\endhead"] if kind == "longtable" else []
    lines = [rf"\begin{{{kind}}}{{{'l' * len(table.columns)}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*lines, *repeated, *body, r"\bottomrule", rf"\end{{{kind}}}", ""])
