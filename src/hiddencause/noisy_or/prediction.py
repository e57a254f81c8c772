"""Probabilities under interventions, with their uncertainty, from the part of a model they need."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from hiddencause.errors import InputError
from hiddencause.noisy_or.conditioning import id_disturbances
from hiddencause.noisy_or.contrasts import Z_95
from hiddencause.noisy_or.experiments import Experiments, flagged
from hiddencause.noisy_or.information import information_matrix, sum_where_off
from hiddencause.noisy_or.learning import Learned, fit_disturbances, predicting_learner
from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import Graph, NoisyOr
from hiddencause.noisy_or.ordering import chains
from hiddencause.noisy_or.runs import PackedRuns, Run
from hiddencause.noisy_or.transforms import reorder, require_table_fits
from hiddencause.tables.phrases import listed

#: Up to this size, EC answers every question from one P(E) over all the variables.
_SMALL = 12
#: The precision of a weak prior on each term, for states of P(E) that no row has shown.
_TERM_PRIOR = 0.1

Values = dict[int, bool]


@dataclass(frozen=True)
class Question:
    """P(event | given) when those in `do` are set."""

    event: Values
    do: Values
    given: Values

    @property
    def variables(self) -> list[int]:
        return [*self.event, *self.do, *self.given]

    def among(self, kept: np.ndarray) -> "Question":
        number = {variable: place for place, variable in enumerate(kept.tolist())}
        parts = (self.event, self.do, self.given)
        return Question(*({number[key]: value for key, value in part.items()} for part in parts))

    def answer(self, model: NoisyOr) -> float:
        table = model.distribution(self.do)

        def mass(*assignments: Values) -> float:
            states = np.arange(len(table))
            for variable, value in (item for each in assignments for item in each.items()):
                states = states[states >> variable & 1 == value]
            return float(table[states].sum())

        if mass(self.given) == 0:
            raise InputError("What is `given` cannot happen under this intervention.")
        return min(1.0, mass(self.given, self.event) / mass(self.given))


class Predictor:
    """An open link matters only if the intervention can change its source.

    Otherwise its firing is just one more unrecorded cause of its target. So the sources of open
    links, and their ancestors, are *absorbed* into the disturbances, and the experiments that
    set them are left out.
    """

    def __init__(self, experiments: Experiments, learned: Learned) -> None:
        self._experiments, self._learned = experiments, learned
        self._everyone = np.ones(len(experiments.variables), dtype=bool)
        self._leads = chains(learned.estimate.may_link)
        self._possible = chains(experiments.constraints.allowed)
        self._models: dict[bytes, NoisyOr] = {}

    def whole_model(self) -> NoisyOr:
        return self._learned.model or self._model(self._everyone, ~self._everyone)

    def probability(self, question: Question) -> float:
        kept, absorbed = self._scope(question)
        if absorbed[list(question.do)].any():
            return self._measured(question)[0]
        is_whole = self._learned.method != "ec" or len(kept) <= _SMALL
        if is_whole and not self._learned.estimate.open.any():
            return question.answer(self.whole_model())
        return question.among(np.flatnonzero(kept)).answer(self._model(kept, absorbed))

    def interval(self, question: Question) -> tuple[float, float]:
        estimate, (kept, absorbed) = self.probability(question), self._scope(question)
        settled = question.given | question.do
        if question.event.keys() <= settled.keys() or any(
            settled.get(variable, value) != value for variable, value in question.event.items()
        ):
            return estimate, estimate
        if absorbed[list(question.do)].any():
            centre, rows = self._measured(question)
        else:
            # A cause whose link was missed would make its experiment look like passive rows.
            seen = [*question.event, *question.given]
            may_cause = self._possible[:, seen] & ~self._leads[seen].T
            part = self._part(kept, absorbed, doubted=~kept & may_cause.any(axis=1))
            centre, rows = _with_every_link(*part, question.among(np.flatnonzero(kept)))
        low, high = _wilson(centre, rows)
        return min(low, estimate), max(high, estimate)

    def _ancestors(self, variables: list[int] | np.ndarray) -> np.ndarray:
        """Flags of these variables and of all that may lead to them."""
        return np.logical_or.reduce(self._leads[:, variables], axis=1)

    def _scope(self, question: Question) -> tuple[np.ndarray, np.ndarray]:
        """Flags of the variables that a question needs, and of the absorbed ones."""
        ancestors = self._ancestors(question.variables)
        sources = np.flatnonzero(self._learned.estimate.open[:, ancestors].any(axis=1))
        absorbed = self._ancestors(sources)
        return ancestors & ~absorbed | flagged(question.variables, len(absorbed)), absorbed

    def _part(
        self, kept: np.ndarray, absorbed: np.ndarray, doubted: np.ndarray | bool = False
    ) -> tuple[Experiments, Graph]:
        """The `kept` variables. An experiment on `doubted` ones stays only if it sets those too."""
        require_table_fits(
            kept.sum(),
            "With the causes of its variables, this prediction",
            "Ask about fewer variables, or earlier ones.",
        )
        experiments, graph = self._experiments, self._learned.estimate.graph
        is_set = experiments.randomised
        left_out = (is_set & doubted).any(axis=1) & ~(is_set & kept).any(axis=1)
        left_out |= (is_set & absorbed).any(axis=1)
        # Exogenous variables may be associated, so one that is absorbed confounds the others.
        is_confounded = (experiments.constraints.exogenous & absorbed).any()
        experiments = experiments.among(np.flatnonzero(kept))
        graph, absorbed = graph.among(np.flatnonzero(kept)), absorbed[kept]
        if left_out.any():
            runs = PackedRuns.of(compress(experiments, ~left_out))
            experiments = replace(experiments, runs=runs)
        exogenous = experiments.constraints.exogenous & ~is_confounded
        constraints = experiments.constraints._replace(exogenous=exogenous)
        experiments = replace(experiments, constraints=constraints).without_links_from(absorbed)
        return experiments, Graph(graph.order, graph.links * ~absorbed[:, None])

    def _model(self, kept: np.ndarray, absorbed: np.ndarray) -> NoisyOr:
        key = kept.tobytes() + absorbed.tobytes()
        if key not in self._models:
            solve = id_disturbances if self._learned.method == "id" else fit_disturbances
            self._models[key] = solve(*self._part(kept, absorbed))
        return self._models[key]

    def _measured(self, question: Question) -> tuple[float, float]:
        """The event's share of the rows that had this very intervention, and their number."""
        matching = events = 0.0
        ancestors = self._ancestors(question.variables)
        wanted, found = flagged(question.do, len(ancestors)), self._experiments.comparisons
        for run in self._experiments:
            if np.array_equal(run.randomised & ancestors, wanted):
                rows = run.known[question.variables].all(axis=0)
                for variable, value in (*question.do.items(), *question.given.items()):
                    rows &= run.values[variable] == value
                matching += run.weights @ rows
                for variable, value in question.event.items():
                    rows &= run.values[variable] == value
                events += run.weights @ rows
        # Who was treated may have depended on the exogenous variables.
        if matching and found.is_balanced(question.do):
            return events / matching, matching
        names, reached = self._experiments.variables, self._leads[list(question.do)].any(axis=0)
        pairs = np.argwhere(self._learned.estimate.open & np.outer(reached, ancestors))
        raise InputError(
            "This prediction depends on pairs that the experiments leave open: "
            f"{listed((f'{names[i]} -> {names[j]}' for i, j in pairs), 6)}. "
            "`hiddencause plan --after` lists the experiments that would settle them."
        )


def _with_every_link(
    experiments: Experiments, graph: Graph, question: Question
) -> tuple[float, float]:
    """The answer with no link taken to be absent, and how many direct observations it is worth.

    A link that was too weak to be listed still moves the truth. For the same reason, whatever is
    set comes as early in the order as the listed links allow.
    """
    is_early = chains(graph.links != 0)[:, list(question.do)].any(axis=1)
    lateness = 2 - is_early - 2 * experiments.constraints.exogenous
    order = graph.order[np.argsort(lateness[graph.order], kind="stable")]
    learner = predicting_learner(experiments, order)
    likelihood, allowed = learner.likelihood, np.triu(learner.likelihood.constraints.allowed)
    model = learner.fit(Graph(order, graph.links), np.stack([allowed, allowed]))

    terms = learner.terms
    information, _ = information_matrix(likelihood, model, terms)
    information[np.diag_indices(len(terms))] += _TERM_PRIOR
    answer = question.answer(model)
    slope = answer * _log_slope(experiments, model, question, terms)
    variance = slope @ np.linalg.solve(information, slope)
    # A link that never failed has no information at its bound, yet the next trial might fail.
    strengths = model.graph.strengths()
    trials = _of_pairs(likelihood.expect(strengths, _by_position(model)).trials, likelihood, model)
    by_strength = slope[len(terms) :] / (1 - strengths.max(axis=0)[likelihood.pairs])
    variance += ((by_strength / np.maximum(trials, 1)) ** 2).sum()
    worth = answer * (1 - answer) / variance if variance > 0 else np.inf
    return answer, float(np.clip(worth, 1e-6, likelihood.rows))


def _log_slope(
    experiments: Experiments, model: NoisyOr, question: Question, terms: np.ndarray
) -> np.ndarray:
    """The derivatives of the answer's logarithm, laid out as in `information_matrix`.

    It is the log-likelihood of a row that shows the event and the conditions, less that of a row
    that shows only the conditions.
    """
    size, conditions = len(experiments.variables), question.given | question.do
    values, known = np.zeros((2, size, 2), dtype=bool)
    for row, cells in enumerate((conditions | question.event, conditions)):
        values[list(cells), row], known[list(cells), row] = list(cells.values()), True
    rows = PackedRuns.of([Run(flagged(question.do, size), values, np.array([1.0, -1.0]), known)])
    asked = Likelihood(replace(experiments, runs=rows), model.graph.order, 2 << size)
    expected = asked.expect(model.graph.strengths(), _by_position(model))
    by_term = sum_where_off(_by_position(model) * expected.gradient, terms)
    return np.append(by_term, _of_pairs(expected.hits - expected.trials, asked, model))


def _by_position(model: NoisyOr) -> np.ndarray:
    return reorder(model.disturbances, model.graph.order)


def _of_pairs(table: np.ndarray, likelihood: Likelihood, model: NoisyOr) -> np.ndarray:
    """From `[value, source, target]`, each pair's entry at the value where its link is active."""
    strengths = model.graph.strengths()
    return np.where(strengths[1] >= strengths[0], table[1], table[0])[likelihood.pairs]


def _wilson(share: float, rows: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest near 0 and 1."""
    pull = Z_95**2 / rows
    middle, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, float((middle - half) / (1 + pull))), min(
        1.0, float((middle + half) / (1 + pull))
    )
