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
from hiddencause.noisy_or.confounding import Correlations, disturbance_correlations
from hiddencause.noisy_or.contrasts import Z_95
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.intervals import link_bounds
from hiddencause.noisy_or.learning import Learned
from hiddencause.noisy_or.planning import Plan, next_experiments
from hiddencause.noisy_or.prediction import Predictor, Question
from hiddencause.noisy_or.reading import find_variable, truth_value
from hiddencause.noisy_or.summary import STRONG, summarise
from hiddencause.noisy_or.transforms import require_table_fits
from hiddencause.output import exports

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMAT_VERSION = 1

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
        self._learned = learned

    @cached_property
    def links(self) -> pd.DataFrame:
        """Causes first. `low` and `high` bound the strength with 95% confidence."""
        graph, names = self._estimate.graph, np.array(self.variables, dtype=object)
        ends = np.nonzero(graph.links[np.ix_(graph.order, graph.order)])
        sources, targets = (graph.order[positions] for positions in ends)
        signed, errors = graph.links[sources, targets], self._estimate.errors[sources, targets]
        low, high = link_bounds(self._experiments, self._learned)
        return pd.DataFrame(
            {
                "source": names[sources],
                "target": names[targets],
                "strength": np.abs(signed),
                "sign": np.sign(signed).astype(int),
                "standard_error": np.minimum(errors, 1),
                "low": low[sources, targets],
                "high": high[sources, targets],
            }
        )

    @property
    def open_pairs(self) -> list[tuple[str, str]]:
        """The (source, target) pairs that these experiments cannot determine, however many rows."""
        return [(self.variables[i], self.variables[j]) for i, j in np.argwhere(self._estimate.open)]

    @cached_property
    def next_experiments(self) -> Plan:
        """What would close the open pairs, setting no more at once than has been done already."""
        at_once = max(1, self._experiments.randomised.sum(axis=1).max())
        return next_experiments(self._experiments, self._estimate.open, at_once)

    @cached_property
    def _correlations(self) -> Correlations:
        return disturbance_correlations(self._experiments, self._estimate)

    @property
    def missable_confounding(self) -> dict[str, Any] | None:
        """The largest correlation that an unlisted pair could have, and that pair."""
        if (largest := self._correlations.largest_missed()) is None:
            return None
        first, second = (self.variables[variable] for variable in largest[:2])
        return {"first": first, "second": second, "correlation": largest[2]}

    @cached_property
    def confounding(self) -> pd.DataFrame:
        """The pairs whose disturbances are dependent, clearest first."""
        rows = [
            (self.variables[first], self.variables[second], correlation, 2 * ndtr(-abs(z)))
            for first, second, correlation, z in self._correlations.dependent()
        ]
        return pd.DataFrame(rows, columns=["first", "second", "correlation", "p_value"])

    @property
    def untested(self) -> list[tuple[str, str]]:
        """The (source, target) pairs on which no row sheds light; they may be linked or not."""
        graph, data = self._estimate.graph, self._experiments
        blind = np.isinf(self._estimate.errors) & (graph.links == 0)
        # A variable that is never 0 by itself may stand anywhere in the order.
        ever_off = np.any(
            [(run.known & ~run.values).any(axis=1) & ~run.randomised for run in data], 0
        )
        blind = (blind | ~ever_off) & data.constraints.allowed & ~self._estimate.open
        return [(self.variables[i], self.variables[j]) for i, j in np.argwhere(blind)]

    @property
    def uncertain(self) -> list[tuple[str, str]]:
        """The unlinked (source, target) pairs whose few rows would also allow a strong link."""
        errors, unlinked = self._estimate.errors, ~self._estimate.may_link
        vague = np.isfinite(errors) & (Z_95 * errors > STRONG) & unlinked
        return [(self.variables[i], self.variables[j]) for i, j in np.argwhere(vague)]

    @property
    def why_no_predictions(self) -> str | None:
        if self._experiments.has_passive_rows:
            return None
        return (
            "Predictions need the joint distribution of the disturbances, and that needs passive "
            "rows, in which nothing is set. Add rows whose `intervened` is empty."
        )

    def probability(
        self, event: Assignment, do: Assignment | None = None, given: Assignment | None = None
    ) -> float:
        """P(event | given) when those in `do` are set by hand. Each maps names to 0 or 1."""
        return self._predictor.probability(self._question(event, do, given))

    def interval(
        self, event: Assignment, do: Assignment | None = None, given: Assignment | None = None
    ) -> tuple[float, float]:
        """Bounds on `probability` with 95% confidence, allowing for links too weak to be listed."""
        return self._predictor.interval(self._question(event, do, given))

    @cached_property
    def _predictor(self) -> Predictor:
        if self.why_no_predictions:
            raise InputError(self.why_no_predictions)
        return Predictor(self._experiments, self._learned)

    def _question(self, *assignments: Assignment | None) -> Question:
        question = Question(*(self._numbered(each or {}) for each in assignments))
        if not question.event:
            raise InputError("Name at least one variable whose probability is wanted.")
        return question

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

    @property
    def disturbances(self) -> np.ndarray:
        """P(E), with one axis of length 2 for each variable."""
        size = len(self.variables)
        require_table_fits(
            size, "The joint distribution of the disturbances", "See `confounding` instead."
        )
        if self._estimate.open.any():
            raise InputError(
                "The disturbances cannot be told from the links that the experiments leave open. "
                "See `open_pairs` and `next_experiments`."
            )
        return self._predictor.whole_model().disturbances.reshape((2,) * size, order="F").copy()

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "method": self.method,
            "reason": self.reason,
            "variables": list(self.variables),
            "rows": round(self._experiments.rows),
            "experiments": len(self._experiments.randomised),
            "links": self.links.to_dict("records"),
            "untested": [list(pair) for pair in self.untested],
            "uncertain": [list(pair) for pair in self.uncertain],
            "open_pairs": [list(pair) for pair in self.open_pairs],
            "next_experiments": list(self.next_experiments),
            "knock_out": self.next_experiments.knock_out,
            "confounding": self.confounding.to_dict("records"),
            "missable_confounding": self.missable_confounding,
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
        from hiddencause.output.drawing import save

        with exports.writing(path, exports.PICTURE_SUFFIXES, None) as file:
            save(draw_model(self.variables, self.links, self.confounding, Figure), file, 150)

    def __repr__(self) -> str:
        return summarise(self.to_dict())
