"""One answer as a page that needs no network."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hiddencause.inference.digits import number
from hiddencause.output.drawing import save
from hiddencause.output.findings import Findings
from hiddencause.output.footnotes import footnotes
from hiddencause.output.heat_map import answer_picture
from hiddencause.output.naming import hidden_names
from hiddencause.output.pages import template
from hiddencause.output.summary import summarise
from hiddencause.output.value_plots import values_picture
from hiddencause.tables.phrases import printable

_ROWS_SHOWN = 1000


def report(findings: Findings, title: str, values: pd.DataFrame, others: pd.DataFrame) -> str:
    """`values` has the rows' hidden values, and `others` their left-out and categorical columns."""
    network, numbers = findings.network, findings.numbers
    tables = {
        "Loadings": findings.loadings,
        "Loadings too small to list a child": findings.minor_loadings,
        "Edges": findings.edges,
        "Edges into hidden causes": findings.cause_edges,
    }
    if network.cause_correlations:
        names = hidden_names(network)
        correlations = pd.DataFrame(network.cause_correlations, names, names)
        tables["Correlations of the hidden causes"] = correlations.reset_index(names="")
    if numbers:
        explained = numbers.refit.explained_variance.rename_axis("column")
        tables["Explained variance"] = explained.reset_index(name="share")
    tables["Rows left out"] = pd.DataFrame(
        {"row": list(map(str, findings.left_out.index)), "reason": findings.left_out.to_numpy()}
    )
    beside = values_picture(values, others)
    return template(Path(__file__).with_name("answer.html.j2")).render(
        title=printable(title),
        summary=summarise(findings),
        picture=png(answer_picture(network, findings.deviations)),
        values=beside and png(beside),
        tables={name: table.map(_cell) for name, table in tables.items() if len(table)},
        notes=" ".join(map(printable, footnotes(findings))),
        rows_shown=_ROWS_SHOWN,
    )


def png(figure: Figure, dpi: int = 160) -> bytes:
    image = io.BytesIO()
    save(figure, image, dpi, format="png")
    return image.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else ""
    return number(value) if isinstance(value, float) else printable(str(value))
