"""A user's table as experiments: binary columns, and `intervened` to say what was set."""

import logging
from collections.abc import Sequence
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd

from hiddencause.errors import InputError, suggestion, unknown
from hiddencause.knowledge import Knowledge, KnowledgeOptions
from hiddencause.noisy_or.counts import find_counts, row_counts
from hiddencause.noisy_or.experiments import Experiments, flagged
from hiddencause.noisy_or.runs import Run
from hiddencause.tables.options import ReadingOptions
from hiddencause.tables.phrases import counted, quoted
from hiddencause.tables.reading import is_path, read_table
from hiddencause.tables.spelling import is_gap

logger = logging.getLogger(__name__)

INTERVENED = "intervened"
MAX_VARIABLES = 1000
TO_DISCOVER = (
    "Nothing causal follows from passive rows alone, because noisy-OR allows any hidden "
    "confounding and that can explain any association. `hiddencause discover` assumes more, and "
    "works on such a table."
)
_READ_AS_EMPTY = {"NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan"}
_TRUTH_VALUES = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
#: What a cell is read as, besides 0 and 1.
_GAP, _OTHER = 2, 3


class TableOptions(ReadingOptions, KnowledgeOptions, total=False):
    #: The column that says how often each row occurred.
    counts: str | None


def read_experiments(source: Any, **options: Unpack[TableOptions]) -> Experiments:
    """Rows that name the same set under `intervened` form one experiment, wherever they stand."""
    for name in options.keys() - TableOptions.__annotations__:
        raise InputError(unknown("option", name, TableOptions.__annotations__))
    rest = cast(dict[str, Any], options)
    counts = rest.pop("counts", None)
    knowledge = Knowledge.of(
        **{key: rest.pop(key, None) for key in KnowledgeOptions.__annotations__}
    )
    if isinstance(source, Experiments):
        return source.knowing(knowledge) if knowledge else source

    table = read_table(source, **rest)
    if counts is not None and counts in table.index.names:
        table[counts] = table.index.get_level_values(counts)
    labels = table.pop(_intervened_column(table))
    if is_path(source) and (vanishing := _READ_AS_EMPTY.intersection(table)):
        raise InputError(
            f"Rename the column {quoted(vanishing)}: under {INTERVENED!r} it would read as empty."
        )
    weights = None
    if counts is not None:
        weights = row_counts(table.pop(find_variable(counts, list(table), "as the counts")))
    sets, experiment = _experiment_of_each_row(labels, list(table))
    knowledge = knowledge.resolved(list(table))
    named = knowledge.names.union(*sets)

    cells = {name: _cells(table[name], name in knowledge.exogenous) for name in table}
    others = [name for name in table if name not in named and _OTHER in cells[name]]
    if weights is None and len(others) < len(cells):
        binary = np.array([cells[name] for name in table if name not in others])
        if (counts := find_counts(binary, experiment, table[others])) is not None:
            weights = row_counts(table.pop(counts))
    remarks = [name for name in table if name not in named and _is_remark(cells[name])]
    if remarks:
        logger.warning("Left out %s: neither binary nor ever set.", quoted(sorted(remarks)))
    variables = [name for name in table if name not in remarks]
    require_variable_count(len(variables))
    for name in variables:
        _require_binary(table[name], cells[name])

    chosen = np.array([flagged(map(variables.index, each), len(variables)) for each in sets])
    values = np.array([cells[name] for name in variables])
    runs = _runs(variables, chosen, experiment, values, weights)
    return Experiments.from_runs(variables, runs).knowing(knowledge)


def _intervened_column(table: pd.DataFrame) -> str:
    marks = [name for name in table if name.strip().lower() == INTERVENED]
    if len(marks) != 1:
        raise InputError(
            f"The table needs one column called {INTERVENED!r}: the variables that were set in "
            f"each row, joined by '+', or nothing. Its columns are {quoted(table)}. {TO_DISCOVER}"
        )
    return str(marks[0])


def _experiment_of_each_row(
    labels: pd.Series, columns: list[str]
) -> tuple[list[list[str]], np.ndarray]:
    """The names that each experiment sets, and each row's experiment."""
    codes, texts = pd.factorize(labels, use_na_sentinel=False)
    sets = [tuple(sorted(map(columns.index, _randomised_names(text, columns)))) for text in texts]
    numbers = {chosen: number for number, chosen in enumerate(sorted(set(sets)))}
    names = [[columns[variable] for variable in chosen] for chosen in numbers]
    return names, np.array([numbers[chosen] for chosen in sets])[codes]


def _runs(
    variables: list[str],
    chosen: np.ndarray,
    experiment: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray | None,
) -> list[Run]:
    """A gap is kept, to be summed out, unless it hides what a variable was set to."""
    weights = np.ones(len(experiment)) if weights is None else weights
    ranked = np.argsort(experiment, kind="stable")
    runs, lost, lacking = [], 0.0, np.zeros(len(variables), dtype=bool)
    for flags, rows in zip(
        chosen, np.split(ranked, np.bincount(experiment).cumsum()), strict=False
    ):
        unset = cells[np.ix_(flags, rows)] == _GAP
        lacking[flags] |= unset.any(axis=1)
        lost += weights[rows] @ unset.any(axis=0)
        rows = rows[~unset.any(axis=0) & (weights[rows] > 0)]
        if rows.size:
            own = cells[:, rows]
            runs.append(Run(flags, own == 1, weights[rows], own != _GAP))
    if lost:
        logger.warning(
            "Left out %s in which the variable that was set is empty: %s. Write the value that it "
            "was given, which is 0 in a knock-out.",
            counted(round(lost), "row"),
            quoted(np.array(variables)[lacking]),
        )
    if not runs:
        raise InputError("The table has no rows that can be used.")
    if gapped := sum(run.weights @ ~run.known.all(axis=0) for run in runs):
        logger.warning("Summed out the empty cells of %s.", counted(round(gapped), "row"))
    return runs


def require_variable_count(count: int) -> None:
    if not 2 <= count <= MAX_VARIABLES:
        raise InputError(f"Noisy-OR takes 2 to {MAX_VARIABLES:,} variables, not {count:,}.")


def truth_value(cell: Any) -> bool | None:
    """None if the cell is not one of 0/1, false/true and no/yes."""
    return _TRUTH_VALUES.get(_text(cell).lower())


def find_variable(name: Any, variables: Sequence[str], where: str) -> str:
    if match := _matching(str(name), variables):
        return match
    hint = suggestion(name, variables)
    raise InputError(
        f"Unknown variable {str(name)!r} {where}.{hint} The variables are {quoted(variables)}."
    )


def _matching(name: str, variables: Sequence[str]) -> str | None:
    """Letter case and surrounding spaces count only where they tell two variables apart."""
    if name in variables:
        return name
    alike = [each for each in variables if each.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def _is_remark(cells: np.ndarray) -> bool:
    """Whether this is a date, a batch or a note rather than a binary column with a few slips."""
    return bool((cells < _GAP).sum() < max(1, 0.75 * (cells != _GAP).sum()))


def _text(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    # A column that has gaps holds the number 1 as 1.0.
    return f"{cell:.15g}" if isinstance(cell, float | np.floating) else str(cell).strip()


def _cells(column: pd.Series, is_exogenous: bool) -> np.ndarray:
    """Which value is called 1 matters only to the links into a variable, so sex may be F and M."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    meanings = [_GAP if is_gap(cell) else truth_value(cell) for cell in cells]
    if is_exogenous and None in meanings:
        levels = sorted({_text(cell).casefold() for cell in cells if not is_gap(cell)})
        if len(levels) == 2:
            logger.warning("Read %r as 0 for %r and 1 for %r.", column.name, *levels)
            meanings = [_GAP if is_gap(c) else _text(c).casefold() == levels[1] for c in cells]
    return np.array([_OTHER if each is None else each for each in meanings], np.uint8)[codes]


def _require_binary(column: pd.Series, cells: np.ndarray) -> None:
    if (wrong := cells == _OTHER).any():
        first = int(wrong.argmax())
        raise InputError(
            f"Column {column.name!r} is not binary in {counted(int(wrong.sum()), 'row')}: row "
            f"{column.index[first]} holds {_text(column.iloc[first])!r}. Use 0/1, true/false or "
            "yes/no, or leave the cell empty."
        )


def _randomised_names(label: Any, variables: Sequence[str]) -> set[str]:
    """Split at '+', except where it is part of a name such as CD4+."""
    text = _text(label)
    if is_gap(text) and not _matching(text, variables):
        return set()
    where = f"under {INTERVENED!r} (join names with '+'; leave it empty in passive rows)"
    most_pieces = 1 + max((name.count("+") for name in variables), default=0)
    pieces, chosen = text.split("+"), set()
    while pieces:
        joined = ["+".join(pieces[:length]).strip() for length in range(most_pieces, 0, -1)]
        name = next((name for name in joined if _matching(name, variables)), joined[-1])
        chosen.add(find_variable(name, variables, where))
        del pieces[: name.count("+") + 1]
    return chosen
