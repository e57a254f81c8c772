"""What `discover` returns."""

import html
import io
from base64 import b64encode
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.network import Confounder, Network
from hiddencause.output import exports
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
    """A method's answer in the user's names. Printing it gives a summary."""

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

    @property
    def variables(self) -> tuple[str, ...]:
        return self._labelled.variables

    @property
    def edges(self) -> pd.DataFrame:
        """Edges between observed variables: source, target, kind, weight and any stability."""
        columns = ["source", "target", "kind", "weight"]
        table = pd.DataFrame(map(vars, self._labelled.edges), columns=columns)
        return table.astype({"weight": float}).assign(**self._edge_stability())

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
        return dict(self._labelled.transforms)

    @property
    def hidden_values(self) -> pd.DataFrame:
        """The estimated value of each confounder, with the table's own rows and index."""
        return self._by_row(self.network.hidden_values, hidden_names(self.network))

    @property
    def undecided_values(self) -> pd.DataFrame:
        """The same for the undecided candidates, which are called U1, U2 and so on."""
        return self._by_row(self.network.undecided_values, undecided_names(self.network))

    @property
    def cause_correlations(self) -> pd.DataFrame:
        """The correlation of each pair of confounders."""
        names = hidden_names(self.network)
        return pd.DataFrame(self.network.cause_correlations or np.eye(len(names)), names, names)

    def to_dict(self) -> dict[str, Any]:
        """A network file's content, with the method, the row count and any stability."""
        content = {**self.network.to_dict(), "method": self.method, "rows": self._rows}
        for key, names_of in (("confounders", hidden_names), ("undecided", undecided_names)):
            for entry, name in zip(content[key], names_of(self.network), strict=True):
                entry["name"] = name
        if self.stability:
            content["resamples"] = self.stability.resamples
            for column, shares in self._edge_stability().items():
                for entry, share in zip(content["edges"], shares, strict=True):
                    entry[column] = share
            for key in ("confounders", "undecided"):
                for entry, each in zip(content[key], getattr(self.stability, key), strict=True):
                    entry["stability"] = asdict(each)
        return content

    def to_networkx(self) -> "networkx.DiGraph":
        """Confounders are nodes with `hidden=True`; an edge without a direction is two arcs."""
        return exports.to_networkx(self._labelled)

    def to_dot(self) -> str:
        return exports.to_dot(self.network)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the network on `ax`, or on a new pyplot figure of a fitting size."""
        from matplotlib import pyplot

        from hiddencause.output.drawing import draw, picture

        if ax is None:
            return picture(self.network, pyplot.figure)
        draw(self.network, ax, undecided=False, legend=True)
        return ax.figure  # type: ignore[return-value]

    def save_plot(self, path: str | Path) -> None:
        """Write the picture as .png, .pdf, .svg or .jpg."""
        from hiddencause.output.drawing import picture

        with exports.writing(path, exports.PICTURE_SUFFIXES, self.source) as file:
            picture(self.network).savefig(file, dpi=150)

    def save_graph(self, path: str | Path) -> None:
        """Write the graph as .dot or .graphml."""
        with exports.writing(path, exports.GRAPH_SUFFIXES, self.source) as file:
            exports.write_graph(self.network, file)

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
        return summarise(self.network, self.method, self._rows, self.stability)

    def _repr_html_(self) -> str:
        """A notebook shows the picture above the summary."""
        from hiddencause.output.drawing import picture

        image = io.BytesIO()
        picture(self.network).savefig(image, format="png", dpi=100)
        source = f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
        text = html.escape(repr(self))
        return f'<img alt="The network" style="max-width:100%" src="{source}"><pre>{text}</pre>'

    @cached_property
    def _labelled(self) -> Network:
        """For Python, where `table[child]` must work. Files and pictures name columns by text."""
        return self.network.renamed(self.labels) if self.labels else self.network

    @property
    def _rows(self) -> int:
        return int(self.used_rows.sum())

    def _by_row(self, estimates: np.ndarray | None, names: list[str]) -> pd.DataFrame:
        values = np.full((len(self.used_rows), len(names)), np.nan)
        if names:
            if estimates is None:
                raise InputError(f"{self.method} does not estimate hidden values; cdhc does.")
            values[self.used_rows] = estimates
        return pd.DataFrame(values, self.annotations.index, names)

    def _edge_stability(self) -> dict[str, tuple[float, ...]]:
        if not self.stability:
            return {}
        return {"stability": self.stability.linked, "kind_stability": self.stability.same_kind}
