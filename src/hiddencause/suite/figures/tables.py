"""A study's table for readers, and its LaTeX."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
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
#: In characters of the table's font: a line of 6.75 inches, a cell, and the gap between two.
_LINE, _CELL, _GAP = 104, 30, 3
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"±": r"$\pm$", "−": "$-$", "≥": r"$\geq$", "×": r"$\times$", "–": r"\textendash{}"}
    | {"`": r"\textasciigrave{}"}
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
    """It needs the package booktabs, and longtable if it says so. Every cell stays text.

    Columns that do not fit the line continue in a further table below.
    """
    cells = table.map(str).rename(columns=str)
    # These names are long and repeat, so each heads its lines instead of filling a column.
    sections = list(cells.pop("Data")) if "Data" in cells else [""] * len(cells)
    widths = {name: _width(name, cells[name]) for name in cells}
    parts = [cells[names] for names in _fitting(widths)]
    lines = len(parts) * (len(cells) + len(set(sections)))
    kind = "longtable" if lines > _PAGE_LINES else "tabular"
    tables = ("\n".join(_lines(kind, part, sections, widths)) for part in parts)
    return "{\\small\n" + "\n\\par\\bigskip\n".join(tables) + "\n}\n"


def _width(heading: str, cells: pd.Series) -> int:
    """Long cells wrap between words, and a heading takes at most about three lines."""
    words = " ".join([heading, *cells]).split()
    longest = min(max(map(len, cells), default=0), _CELL)
    return max(1, longest, len(heading) // 3, *map(len, words))


def _fitting(widths: dict[str, int]) -> list[list[str]]:
    """The columns of each part. All parts repeat those that say whose line it is."""
    names = list(widths)
    keys = 1 + next((at for at, name in enumerate(names) if name.lower() == "method"), 0)
    parts = [names[: keys + 1]]
    for name in names[keys + 1 :]:
        if sum(widths[each] + _GAP for each in [*parts[-1], name]) > _LINE:
            parts.append(names[:keys])
        parts[-1].append(name)
    return parts


def _lines(
    kind: str, cells: pd.DataFrame, sections: list[str], widths: dict[str, int]
) -> Iterator[str]:
    def line(texts: Sequence[str], align: str) -> str:
        pairs = zip(texts, cells.columns, strict=True)
        return " & ".join(_wrapped(text, widths[name], align) for text, name in pairs) + r" \\"

    count = len(cells.columns)
    yield rf"\begin{{{kind}}}{{{'l' * count}}}"
    yield from (r"\toprule", line(cells.columns, "b"), r"\midrule")
    if kind == "longtable":
        yield r"\endhead"
    rows = zip(sections, cells.itertuples(index=False), strict=True)
    for section, own in groupby(rows, key=lambda pair: pair[0]):
        if section:
            # The star keeps the name on the page of its first line.
            yield rf"\multicolumn{{{count}}}{{l}}{{\itshape {_wrapped(section, _LINE, 't')}}} \\*"
        yield from (line(row, "t") for _, row in own)
    yield from (r"\bottomrule", rf"\end{{{kind}}}")


def _wrapped(text: str, width: int, align: str) -> str:
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    # LaTeX would join hyphens into a dash.
    escaped = r" \\ ".join(re.sub("-(?=-)", "-{}", line.translate(_LATEX)) for line in lines)
    if len(lines) < 2:
        return escaped
    return rf"\begin{{tabular}}[{align}]{{@{{}}l@{{}}}}{escaped}\end{{tabular}}"
