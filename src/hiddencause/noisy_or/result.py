"""What `fit` returns."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from hiddencause.errors import InputError
from hiddencause.noisy_or.adequacy import Adequacy
from hiddencause.noisy_or.conditioning import id_disturbances
from hiddencause.noisy_or.confounding import dependent_pairs
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.learning import Learned, fit_disturbances
from hiddencause.noisy_or.model import NoisyOr
from hiddencause.noisy_or.reading import find_variable, truth_value
from hiddencause.noisy_or.summary import summarise
from hiddencause.noisy_or.transforms import require_table_fits
from hiddencause.output import exports

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
#: Up to this size, EC answers every question from one P(E) over all the variables.
_SMALL = 12

Assignment = Mapping[str, Any]


class FittedModel:
    """Links, hidden confounding and predictions, in the table's own names."""

    def __init__(self, experiments: Experiments, learned: Learned, adequacy: Adequacy) -> None:
        self.variables = experiments.variables
        #: The learner that was used, and why.
        self.method, self.reason = learned.method, learned.reason
        #: Whether noisy-OR fits the data: `.fits`, `.p_value` and `.findings`.
        self.adequacy = adequacy
        self._experiments, self._estimate = experiments, learned.estimate
        everyone = tuple(range(len(self.variables)))
        self._models = {} if learned.model is None else {everyone: learned.model}

    @cached_property
    def links(self) -> pd.DataFrame:
        """Causes first. `low` and `high` bound the strength with 95% confidence."""
        graph, names = self._estimate.graph, np.array(self.variables, dtype=object)
        ends = np.nonzero(graph.links[np.ix_(graph.order, graph.order)])
        sources, targets = (graph.order[positions] for positions in ends)
        signed, errors = graph.links[sources, targets], self._estimate.errors[sources, targets]
        strengths = np.abs(signed)
        return pd.DataFrame(
            {
                "source": names[sources],
                "target": names[targets],
                "strength": strengths,
                "sign": np.sign(signed).astype(int),
                "standard_error": np.minimum(errors, 1),
                "low": np.maximum(strengths - 1.96 * errors, 0),
                "high": np.minimum(strengths + 1.96 * errors, 1),
            }
        )

    @cached_property
    def confounding(self) -> pd.DataFrame:
        """The pairs whose disturbances are dependent, clearest first."""
        rows = [
            (self.variables[first], self.variables[second], correlation, 2 * ndtr(-abs(z)))
            for first, second, correlation, z in dependent_pairs(self._experiments, self._estimate)
        ]
        return pd.DataFrame(rows, columns=["first", "second", "correlation", "p_value"])

    @property
    def untested(self) -> list[tuple[str, str]]:
        """The (source, target) pairs on which no row sheds light; they may be linked or not."""
        graph, data = self._estimate.graph, self._experiments
        blind = np.isinf(self._estimate.errors) & (graph.links == 0)
        # A variable that is never 0 by itself may stand anywhere in the order.
        ever_off = np.any([(~values).any(axis=1) & ~chosen for chosen, values, _ in data], axis=0)
        blind |= ~ever_off & ~np.eye(len(blind), dtype=bool)
        return [(self.variables[i], self.variables[j]) for i, j in np.argwhere(blind)]

    @property
    def why_no_predictions(self) -> str | None:
        if self._experiments.has_passive_rows:
            return None
        return (
            "Predictions need the joint distribution of the disturbances, and that needs passive "
            "rows, in which nothing is randomised. Add rows whose `intervened` is empty."
        )

    def probability(
        self, event: Assignment, do: Assignment | None = None, given: Assignment | None = None
    ) -> float:
        """P(event | given) when those in `do` are set by hand. Each maps names to 0 or 1."""
        wanted, forced, seen = (self._numbered(each or {}) for each in (event, do, given))
        if not wanted:
            raise InputError("Name at least one variable whose probability is wanted.")
        kept = self._needed_for([*wanted, *forced, *seen])
        # Setting a variable is the same as randomising it and looking at the matching rows.
        table = self._model_of(kept).distribution(kept.index(variable) for variable in forced)

        def mass(*assignments: dict[int, bool]) -> float:
            states = np.arange(len(table))
            for variable, value in (item for each in assignments for item in each.items()):
                states = states[states >> kept.index(variable) & 1 == value]
            return float(table[states].sum())

        if mass(forced, seen) == 0:
            raise InputError("What is `given` cannot happen under this intervention.")
        return min(1.0, mass(forced, seen, wanted) / mass(forced, seen))

    def _numbered(self, assignment: Assignment) -> dict[int, bool]:
        if not hasattr(assignment, "items"):
            raise InputError(f"Give names with values, such as {{'C': 1}}, not {assignment!r}.")
        numbered: dict[int, bool] = {}
        for name, cell in assignment.items():
            if (value := truth_value(cell)) is None:
                raise InputError(f"{name} must be 0/1, true/false or yes/no, not {cell!r}.")
            variable = self.variables.index(find_variable(name, self.variables, "in the question"))
            if numbered.setdefault(variable, value) != value:
                raise InputError(f"{name} is given two values.")
        return numbered

    def _needed_for(self, asked: list[int]) -> tuple[int, ...]:
        """In a large model, only the variables of a question and their ancestors matter."""
        if self.method != "ec" or len(self.variables) <= _SMALL:
            return tuple(range(len(self.variables)))
        ancestors = self._estimate.graph.ancestors()[asked].any(axis=0)
        return tuple(np.union1d(asked, np.flatnonzero(ancestors)).tolist())

    def _model_of(self, kept: tuple[int, ...]) -> NoisyOr:
        if self.why_no_predictions:
            raise InputError(self.why_no_predictions)
        if kept not in self._models:
            require_table_fits(
                len(kept),
                "With the causes of its variables, this prediction",
                "Ask about fewer variables, or earlier ones.",
            )
            solve = id_disturbances if self.method == "id" else fit_disturbances
            listed = np.array(kept)
            graph = self._estimate.graph.among(listed)
            self._models[kept] = solve(self._experiments.among(listed), graph)
        return self._models[kept]

    @property
    def disturbances(self) -> np.ndarray:
        """P(E), with one axis of length 2 for each variable."""
        size = len(self.variables)
        require_table_fits(
            size, "The joint distribution of the disturbances", "See `confounding` instead."
        )
        return (
            self._model_of(tuple(range(size))).disturbances.reshape((2,) * size, order="F").copy()
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "method": self.method,
            "reason": self.reason,
            "variables": list(self.variables),
            "rows": round(self._experiments.rows),
            "experiments": len(self._experiments.sizes),
            "links": self.links.to_dict("records"),
            "untested": [list(pair) for pair in self.untested],
            "confounding": self.confounding.to_dict("records"),
            "adequacy": {
                "fits": self.adequacy.fits,
                "p_value": self.adequacy.p_value,
                "findings": list(self.adequacy.findings),
            },
            "why_no_predictions": self.why_no_predictions,
        }

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw links and confounding on `ax`, or on a new pyplot figure of a fitting size."""
        from matplotlib import pyplot

        from hiddencause.noisy_or.picture import draw_model

        return draw_model(self.variables, self.links, self.confounding, ax or pyplot.figure)

    def save_plot(self, path: str | Path) -> None:
        from matplotlib.figure import Figure

        from hiddencause.noisy_or.picture import draw_model

        with exports.writing(path, exports.PICTURE_SUFFIXES, None) as file:
            draw_model(self.variables, self.links, self.confounding, Figure).savefig(file, dpi=150)

    def __repr__(self) -> str:
        return summarise(self.to_dict())
