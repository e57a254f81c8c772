"""What `discover` returns."""

import html
from base64 import b64encode
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hiddencause.analysed import Analysed
from hiddencause.errors import InputError
from hiddencause.inference.effects import Effect, total_effect
from hiddencause.inference.fit_indices import Fit
from hiddencause.inference.numbers import Numbers
from hiddencause.network import Confounder, Network
from hiddencause.observations import Observations
from hiddencause.output import exports, graph_files
from hiddencause.output.findings import Findings
from hiddencause.output.lavaan import lavaan_model, lavaan_script
from hiddencause.output.naming import hidden_names, undecided_names
from hiddencause.output.summary import summarise
from hiddencause.resemblance import Resemblance
from hiddencause.stability import Stability

if TYPE_CHECKING:
    import networkx
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class InputRows:
    """Every row of a file, to be written beside the hidden values."""

    #: The row labels and the columns that are not variables, spelt as in the file.
    as_written: pd.DataFrame
    #: Which rows are samples, and not empty or summaries.
    are_samples: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A method's answer in the user's names. Printing it gives a summary.

    Its numbers are those of one refit of the graph, which is made when the first is asked for.
    """

    #: As the method gave it, before that refit.
    network: Network
    method: str
    #: For each row of the table, whether it had any measurement.
    used_rows: np.ndarray
    #: The table's row labels, and its columns that are not variables.
    annotations: pd.DataFrame
    #: Present after a bootstrap.
    stability: Stability | None = None
    #: The file that was read, which no output may replace.
    source: Path | None = None
    #: The caller's own label of each variable; a DataFrame's need not be text.
    labels: dict[str, Any] | None = None
    #: Present if the table came from a file.
    input_rows: InputRows | None = None
    #: The left-out columns that a confounder follows closely.
    follows: tuple[Resemblance, ...] = ()
    observations: Observations | None = None

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(map(self._label, self.network.variables))

    @property
    def edges(self) -> pd.DataFrame:
        """Edges between observed variables, with their weights, uncertainty and any stability."""
        return self._with_labels(self._findings.edges, "source", "target")

    @property
    def loadings(self) -> pd.DataFrame:
        """A row for each child of each confounder, with the loading and its uncertainty."""
        return self._with_labels(self._findings.loadings, "child")

    @property
    def fit(self) -> Fit:
        """χ², RMSEA and so on; `.without_hidden_causes` has them for the best such graph."""
        return self._numbers("measure the fit").fit

    @property
    def explained_variance(self) -> pd.Series:
        """The share of each column's variance that its causes, seen and hidden, account for."""
        return self._numbers("explain variances").refit.explained_variance.rename(self._label)

    @property
    def reliability(self) -> pd.Series:
        """For each confounder, the squared correlation of `hidden_values` with the true ones."""
        return self._numbers("judge hidden values").reliability.copy()

    @property
    def left_out_rows(self) -> pd.Series:
        """Why a row does not count towards the numbers, by its label."""
        return self._findings.left_out.copy()

    @property
    def confounders(self) -> list[Confounder]:
        """Hidden common causes, each with `.children`, `.loadings` and `.evidence` in nats."""
        return list(self._labelled.confounders)

    @property
    def undecided(self) -> list[Confounder]:
        """Close candidates that were not accepted, best first, each with a `.reason`."""
        return list(self._labelled.undecided)

    @property
    def confidence(self) -> float | None:
        return self.network.confidence

    @property
    def transforms(self) -> dict[str, str]:
        """Columns that were fitted on another scale; their weights are average slopes."""
        return {self._label(name): scale for name, scale in self.network.transforms.items()}

    @property
    def hidden_values(self) -> pd.DataFrame:
        """The estimated value of each confounder, with the table's own rows and index."""
        values = self._analysed.hidden_values() if self._analysed else self.network.hidden_values
        return self._with_whole_labels(self._by_row(values, hidden_names(self.network)))

    @property
    def undecided_values(self) -> pd.DataFrame:
        """The same for the undecided candidates, which are called U1, U2 and so on."""
        return self._by_row(self.network.undecided_values, undecided_names(self.network))

    @property
    def cause_correlations(self) -> pd.DataFrame:
        """The correlation of each pair of confounders."""
        names = hidden_names(self.network)
        correlations = self._findings.network.cause_correlations
        return pd.DataFrame(correlations or np.eye(len(names)), names, names)

    def effect(self, source: Hashable, target: Hashable) -> Effect:
        """The total effect, adjusted for the source's causes, hidden ones included."""
        effect = total_effect(self._numbers("estimate an effect").refit, str(source), str(target))
        return replace(effect, source=source, target=target)

    def transform(self, rows: Any) -> pd.DataFrame:
        """The hidden values of new rows: a DataFrame with the same columns, or an array."""
        if self._analysed is None or (self.network.confounders and not self._has_values):
            raise InputError(self._why_no_values)
        table = self._analysed.observations.read_alike(rows)
        used, names = table.notna().any(axis=1).to_numpy(), hidden_names(self.network)
        values = np.full((len(table), len(names)), np.nan)
        if names and used.any():
            values[used] = self._analysed.hidden_values(table[used])
        return self._with_whole_labels(pd.DataFrame(values, table.index, names))

    def to_dict(self) -> dict[str, Any]:
        """A network file's content, with all the numbers of the answer."""
        return self._findings.to_dict()

    def to_networkx(self) -> "networkx.DiGraph":
        """Confounders are nodes with `hidden=True`; an edge without a direction is two arcs."""
        return graph_files.to_networkx(self._labelled)

    def to_dot(self) -> str:
        return graph_files.to_dot(self._findings.network)

    def to_dagitty(self) -> str:
        return graph_files.to_dagitty(self.network)

    def to_lavaan(self, script: bool = False) -> str:
        """The model's syntax; or a whole R script, with the covariance matrix that was fitted."""
        numbers = self._numbers("write a model for lavaan")
        return lavaan_script(numbers) if script else lavaan_model(numbers)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the graph on `ax`, or the graph and its loadings on a new pyplot figure."""
        from matplotlib import pyplot

        from hiddencause.output.drawing import draw

        if ax is None:
            return self._picture(new_figure=pyplot.figure)
        findings = self._findings
        draw(findings.network, ax, undecided=False, legend=True, deviations=findings.deviations)
        return ax.figure  # type: ignore[return-value]

    def save_plot(self, path: str | Path) -> None:
        """Write the picture as .png, .pdf, .svg or .jpg."""
        from hiddencause.output.drawing import save

        with exports.writing(path, exports.PICTURE_SUFFIXES, self.source) as file:
            save(self._picture(), file, 150)

    def save_graph(self, path: str | Path) -> None:
        """Write the graph as .dot, .graphml, .dagitty, .lavaan or, as a script for lavaan, .R."""
        with exports.writing(path, exports.GRAPH_SUFFIXES, self.source) as file:
            match file.suffix.lower():
                case ".graphml":
                    graph_files.write_graphml(self._findings.network, file)
                    return
                case ".dagitty":
                    text = self.to_dagitty()
                case ".lavaan" | ".r" as suffix:
                    text = self.to_lavaan(script=suffix == ".r")
                case _:
                    text = self.to_dot()
            file.write_text(text, encoding="utf-8")

    def save_report(self, path: str | Path) -> None:
        """Write the summary, pictures and tables as one .html page."""
        from hiddencause.output.report import report

        values = self.hidden_values if self._has_values else pd.DataFrame()
        title = self.source.name if self.source else "your table"
        with exports.writing(path, exports.REPORT_SUFFIXES, self.source) as file:
            page = report(self._findings, title, values, self.annotations)
            file.write_text(page, encoding="utf-8")

    def save_hidden_values(self, path: str | Path) -> None:
        """Write each input row's labels, left-out columns and hidden values, as .csv or .tsv."""
        values, beside = self.hidden_values, self.annotations
        if self.input_rows:
            beside = self.input_rows.as_written
            positions = np.flatnonzero(self.input_rows.are_samples)
            values = values.set_axis(positions).reindex(range(len(beside)))
        taken = {name: f"{name} (input)" for name in values}
        beside = beside.rename(columns=taken).rename_axis(index=lambda name: taken.get(name, name))
        with exports.writing(path, exports.TABLE_SUFFIXES, self.source) as file:
            exports.write_table(
                beside.assign(**{name: values[name].to_numpy() for name in values}), file
            )

    def __repr__(self) -> str:
        return summarise(self._findings)

    def _repr_html_(self) -> str:
        """A notebook shows the picture above the summary."""
        from hiddencause.output.report import png

        source = f"data:image/png;base64,{b64encode(png(self._picture(), 100)).decode()}"
        text = html.escape(repr(self))
        return f'<img alt="The network" style="max-width:100%" src="{source}"><pre>{text}</pre>'

    def __getstate__(self) -> dict[str, Any]:
        """The refit is not pickled; it is made again when it is needed."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _analysed(self) -> Analysed | None:
        if self.observations is None:
            return None
        return Analysed(self.network, self.method, self.observations)

    @cached_property
    def _findings(self) -> Findings:
        rows, reasons = (
            int(self.used_rows.sum()),
            np.where(self.used_rows, "", "empty").astype(object),
        )
        findings = Findings(self.network, self.method, rows, self.stability, self.follows)
        if analysed := self._analysed:
            reasons[self.used_rows], numbers = analysed.left_out, analysed.numbers
            findings = replace(findings, deviations=analysed.deviations)
            if isinstance(numbers, Numbers):
                findings = replace(findings, network=numbers.refit.with_numbers, numbers=numbers)
            else:
                findings = replace(findings, obstacle=numbers)
        left_out = pd.Series(reasons, self.annotations.index, object, "reason")[reasons != ""]
        return replace(findings, left_out=left_out)

    @property
    def _has_values(self) -> bool:
        return self.network.hidden_values is not None

    @property
    def _why_no_values(self) -> str:
        if self.observations and self.observations.from_matrix:
            return "Hidden values need the rows themselves, and the table is a matrix."
        return f"{self.method} does not estimate hidden values; cdhc does."

    @cached_property
    def _labelled(self) -> Network:
        """For Python, where `table[child]` must work. Files and pictures name columns by text."""
        network = self._findings.network
        return network.renamed(self.labels) if self.labels else network

    def _numbers(self, purpose: str) -> Numbers:
        if self._findings.numbers is None:
            raise InputError(
                f"Cannot {purpose}, because {self._findings.obstacle or 'there is no table'}."
            )
        return self._findings.numbers

    def _label(self, name: Any) -> Any:
        return self.labels[name] if self.labels else name

    def _with_labels(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table.assign(**{each: table[each].map(self._label) for each in columns})

    def _picture(self, **options: Any) -> "Figure":
        from hiddencause.output.heat_map import answer_picture

        return answer_picture(self._findings.network, self._findings.deviations, **options)

    def _with_whole_labels(self, values: pd.DataFrame) -> pd.DataFrame:
        kinds = zip(values, self.network.confounders, strict=True)
        labels = [name for name, cause in kinds if cause.kind == "groups"]
        return values.astype({name: "Int64" if values[name].hasnans else int for name in labels})

    def _by_row(self, estimates: np.ndarray | None, names: list[str]) -> pd.DataFrame:
        values = np.full((len(self.used_rows), len(names)), np.nan)
        if names:
            if estimates is None:
                raise InputError(self._why_no_values)
            values[self.used_rows] = estimates
        return pd.DataFrame(values, self.annotations.index, names)
