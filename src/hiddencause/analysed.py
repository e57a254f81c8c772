"""The table behind an answer, with the rows, scales and curves on which CDHC works."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hiddencause.cdhc.prepare.coarse import hermite_coefficients, without_higher_terms
from hiddencause.cdhc.prepare.curves import find_curves
from hiddencause.cdhc.prepare.design import ENOUGH_ROWS
from hiddencause.cdhc.prepare.outliers import cell_corrections, tame_rows
from hiddencause.errors import InputError
from hiddencause.inference.equivalence import one_member
from hiddencause.inference.numbers import Numbers
from hiddencause.inference.sample import Column, Sample
from hiddencause.inference.values import hidden_values
from hiddencause.learners.moments import Moments
from hiddencause.methods.carrying import carried_over
from hiddencause.network import Network
from hiddencause.observations import Observations
from hiddencause.output.naming import hidden_names
from hiddencause.tables.copies import original_rows
from hiddencause.tables.gaps import complete
from hiddencause.tables.sampling import evenly_sampled
from hiddencause.tables.scales import ranked_in_units


@dataclass(frozen=True, eq=False)
class Analysed:
    network: Network
    method: str
    observations: Observations

    @cached_property
    def numbers(self) -> Numbers | str:
        """The refit of the graph; or a clause that says why there can be none."""
        network, stand_ins = self.network, self.observations.stand_ins
        is_cdhc = self.method.partition("-")[0] == "cdhc"
        if network.confounders and not is_cdhc:
            return f"the causes of {self.method} are not a whole linear model, as those of cdhc are"
        if any(edge.kind not in ("-->", "---") for edge in network.edges):
            return f"{self.method} leaves open which of its edges are effects"
        if len(stand_ins) > 1:
            return "the answer joins a fit within the subjects and one between them"
        if stand_ins and any(cause.kind == "groups" for cause in network.confounders):
            return "the hidden groups were found among dependent rows"
        try:
            member = network if is_cdhc else one_member(network)
            return Numbers(member, hidden_names(network), self._prepared[0])
        except InputError as error:
            return str(error)
        except np.linalg.LinAlgError:
            return "some columns are too nearly dependent"

    @property
    def deviations(self) -> dict[str, float]:
        """The standard deviation of each variable that is an amount."""
        if isinstance(self.numbers, Numbers):
            return self.numbers.refit.deviations
        amounts = self._typed(self.observations.variables).select_dtypes("number")
        return {
            name: float(amounts[name].std(ddof=0))
            for name in self.network.variables
            if name in amounts
        }

    @property
    def left_out(self) -> np.ndarray | str:
        """For each row, why the numbers do not count it; empty if they do."""
        return self._prepared[1] if self._is_of_the_rows else ""

    def hidden_values(self, rows: pd.DataFrame | None = None) -> np.ndarray | None:
        """Of these rows, or of the table's own; None if the method gives none."""
        values = self.network.hidden_values
        if values is None or not self.network.confounders:
            return values
        if isinstance(self.numbers, Numbers) and self._is_of_the_rows:
            return hidden_values(
                self.numbers.refit, self._table if rows is None else self._typed(rows)
            )
        if rows is None:
            return values
        own = self._typed(self.observations.variables).select_dtypes("number")
        filled = complete(np.vstack([own, rows[own.columns]]))[0]
        return carried_over(self.network, filled[: len(own)], filled[len(own) :]).hidden_values

    @property
    def _is_of_the_rows(self) -> bool:
        return isinstance(self.numbers, Numbers) and not self.observations.stand_ins

    @cached_property
    def _table(self) -> pd.DataFrame:
        """What was fitted, with the labels of each hidden grouping, which are taken as known."""
        causes = enumerate(zip(hidden_names(self.network), self.network.confounders, strict=True))
        labels = {
            name: pd.Categorical(np.asarray(self.network.hidden_values)[:, at].astype(int))
            for at, (name, cause) in causes
            if cause.kind == "groups"
        }
        table = (*self.observations.stand_ins, self.observations.variables)[0]
        return self._typed(table[list(self.network.variables)]).assign(**labels)

    def _typed(self, table: pd.DataFrame) -> pd.DataFrame:
        """With the levels' names, as categories, in place of codes that are no amounts."""
        table = table.copy(deep=False)
        for name, column in self.observations.levels.items():
            if name in table and not column.is_amount:
                codes = table[name].fillna(-1).to_numpy(int)
                table[name] = pd.Categorical.from_codes(codes, pd.Index(column.levels))
        return table

    @cached_property
    def _prepared(self) -> tuple[Sample, np.ndarray]:
        shares = {
            str(name): cells.value_counts(normalize=True, sort=False).loc[lambda each: each > 0]
            for name, cells in self._table.items()
            if cells.dtype == "category"
        }
        columns = [Column(str(name)) for name in self._table if name not in shares]
        for name, levels in shares.items():
            columns += [Column(name, "level", level) for level in levels.index[1:]]
        scales = {name: _normal_scores(self._table[name]) for name in self.network.transforms}
        values = _regressors(columns, scales, self._table)
        given = np.array(
            [e.part == "level" or e.variable in self.observations.exogenous for e in columns]
        )

        kept = original_rows(values)
        reasons = np.full(len(values), "a copy", object)
        some = evenly_sampled(values, kept, ENOUGH_ROWS)
        hermite = hermite_coefficients(values[some])
        # The rows that stand in for a matrix are normal by construction.
        fine = (hermite[:, 0] == 1) & ~given & (not self.observations.from_matrix)
        values, worth = complete(values)
        reasons[kept] = "far from the rest"
        tamer = _Tamer(values[some], fine, given)
        is_all_seen = len(some) == len(kept)
        kept = kept[tamer.are_usual if is_all_seen else tamer.tame_rows(values, kept)]
        reasons[kept] = ""

        seen = tamer.tamed_usual()
        centre, spread = seen.mean(axis=0), np.where(np.ptp(seen, axis=0), seen.std(axis=0), 1)
        sources = {edge.source for edge in self.network.edges}
        curves = find_curves((seen - centre) / spread, fine) if sources and fine.any() else []
        curves = [each for each in curves if columns[each.column].variable in sources]

        def finished(values: np.ndarray, tame: bool = True) -> np.ndarray:
            straight = tamer.tamed(values) if tame else values
            scores = ((straight[:, e.column] - centre[e.column]) / spread[e.column] for e in curves)
            bends = [curve.of(each) for curve, each in zip(curves, scores, strict=True)]
            return np.column_stack([straight, *bends]) if curves else straight

        blocks = np.array_split(kept, len(kept) // (5 * ENOUGH_ROWS) + 1)
        means, root = _pooled(
            [finished(seen, tame=False)] if is_all_seen else (finished(values[b]) for b in blocks)
        )
        moments = Moments(root, worth * len(kept) // len(values))
        if not moments.deviations.all():
            raise InputError("a column is constant in the rows that count")
        as_recorded = given | [e.variable not in self.network.measurement_error for e in columns]
        hermite[as_recorded] = np.eye(1, hermite.shape[1])
        sample = Sample(
            (*columns, *(Column(columns[each.column].variable, "curve") for each in curves)),
            without_higher_terms(moments, hermite),
            frozenset(self.observations.exogenous),
            lambda table, tame: finished(_regressors(columns, scales, table), tame) - means,
            shares,
        )
        return sample, reasons


class _Tamer:
    """Finds wild rows and cells, among the fine columns. Belonging to a small group is not wild."""

    def __init__(self, sample: np.ndarray, fine: np.ndarray, given: np.ndarray) -> None:
        self._fine, self._given = fine, given
        self._slopes = np.linalg.lstsq(self._known(sample), sample[:, fine])[0]
        #: A mask of the sample's rows.
        self.are_usual = self._are_tame(sample)
        self._usual = sample[self.are_usual]

    def tame_rows(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows), bool) if self.are_usual.all() else self._are_tame(values[rows])

    def tamed(self, values: np.ndarray) -> np.ndarray:
        """With each wild cell set to what the rest of its row predicts."""
        return self._tamed(np.vstack([self._usual, values]))[len(self._usual) :]

    def tamed_usual(self) -> np.ndarray:
        return self._tamed(self._usual)

    def _tamed(self, values: np.ndarray) -> np.ndarray:
        """`values` begins with the usual rows."""
        if not self._fine.any():
            return values
        rows, corrections = cell_corrections(self._residuals(values), np.arange(len(self._usual)))
        if len(rows):
            values = values.copy()
            values[np.ix_(rows, self._fine)] += corrections
        return values

    def _are_tame(self, values: np.ndarray) -> np.ndarray:
        if not self._fine.any():
            return np.ones(len(values), bool)
        return tame_rows(self._residuals(values))

    def _known(self, values: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(values)), values[:, self._given]])

    def _residuals(self, values: np.ndarray) -> np.ndarray:
        return values.compress(self._fine, axis=1) - self._known(values) @ self._slopes


def _pooled(blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The means and a root of the covariance, so that a long table is never copied whole."""
    parts = [(len(block), block.mean(axis=0), Moments.of(block).root) for block in blocks]
    rows = sum(count for count, _, _ in parts)
    means = np.sum([count / rows * own for count, own, _ in parts], axis=0)
    stacked = [np.vstack([root, own - means]) * np.sqrt(count / rows) for count, own, root in parts]
    return means, np.asarray(np.linalg.qr(np.vstack(stacked), mode="r"))


def _normal_scores(cells: pd.Series) -> Callable[[np.ndarray], np.ndarray]:
    """A new value gets the score of its place among these; beyond them, that of the last."""
    seen = cells.dropna().to_numpy(float)
    levels, firsts = np.unique(seen, return_index=True)
    scores = ranked_in_units(seen)[firsts]
    return lambda values: np.interp(values, levels, scores)


def _regressors(
    columns: list[Column],
    scales: dict[str, Callable[[np.ndarray], np.ndarray]],
    table: pd.DataFrame,
) -> np.ndarray:
    if not scales and columns == [Column(name) for name in map(str, table)]:
        return table.to_numpy(float)
    values = np.full((len(table), len(columns)), np.nan, order="F")
    for at, (name, part, level) in enumerate(columns):
        if part == "value":
            values[:, at] = scales.get(name, np.asarray)(table[name].to_numpy(float))
        elif name in table:
            cells = table[name]
            values[:, at] = np.where(cells.isna(), np.nan, cells.isin([level]))
    return values
