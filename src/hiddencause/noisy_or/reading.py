"""A user's table as experiments: binary columns, and `intervened` to say what was randomised."""

import logging
import re
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from hiddencause.errors import InputError, suggestion
from hiddencause.noisy_or.experiments import Experiments
from hiddencause.tables.options import ReadingOptions
from hiddencause.tables.phrases import counted, quoted
from hiddencause.tables.reading import is_path, read_table
from hiddencause.tables.spelling import is_gap

logger = logging.getLogger(__name__)

INTERVENED = "intervened"
MAX_VARIABLES = 1000
_READ_AS_EMPTY = {"NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan"}
_TALLY = re.compile(r"n|(\w+[ _])?counts?|freq(uency)?|weights?|rows|cases", re.IGNORECASE)
_TRUTH_VALUES = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


def read_experiments(source: Any, **reading: Unpack[ReadingOptions]) -> Experiments:
    """Rows that name the same set under `intervened` form one experiment, wherever they stand."""
    table = read_table(source, **reading)
    marks = [name for name in table if name.strip().lower() == INTERVENED]
    if len(marks) != 1:
        raise InputError(
            f"The table needs one column called {INTERVENED!r}: the variables that were randomised "
            f"in each row, joined by '+', or nothing. Its columns are {quoted(table)}."
        )
    columns = [name for name in table if name != marks[0]]
    if is_path(source) and (vanishing := _READ_AS_EMPTY.intersection(columns)):
        raise InputError(
            f"Rename the column {quoted(vanishing)}: under {INTERVENED!r} it would read as empty."
        )
    codes, labels = pd.factorize(table[marks[0]], use_na_sentinel=False)
    named = [_randomised_names(label, columns) for label in labels]

    remarks = [name for name in set(columns).difference(*named) if _is_remark(table[name])]
    variables = [name for name in columns if name not in remarks]
    _refuse_tallies(table, remarks)
    if remarks:
        logger.warning("Left out %s: neither binary nor ever randomised.", quoted(sorted(remarks)))
    require_variable_count(len(variables))
    values = np.array([_binary_column(table[name]) for name in variables])

    sets = [tuple(sorted(map(variables.index, names))) for names in named]
    numbers = {chosen: number for number, chosen in enumerate(sorted(set(sets)))}
    experiment = np.array([numbers[chosen] for chosen in sets])[codes]
    rows = np.split(np.argsort(experiment, kind="stable"), np.bincount(experiment).cumsum()[:-1])
    runs = ((chosen, values[:, rows[number]]) for chosen, number in numbers.items())
    return Experiments.from_values(variables, runs)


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


def _is_remark(column: pd.Series) -> bool:
    """Whether this is a date, a batch or a note rather than a binary column with a few slips."""
    shares = column.value_counts(normalize=True).head(20)
    return sum(share for cell, share in shares.items() if truth_value(cell) is not None) < 0.75


def _refuse_tallies(table: pd.DataFrame, remarks: list[str]) -> None:
    """Without its counts, a table that lists each pattern once would show no link at all."""
    for name in filter(_TALLY.fullmatch, remarks):
        if table[name].dtype.kind in "iuf" and not table.drop(columns=remarks).duplicated().any():
            raise InputError(
                f"Column {name!r} seems to say how often each row occurred. Write each row that "
                "many times, and remove the column."
            )


def _text(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    # A column that has gaps holds the number 1 as 1.0.
    return f"{cell:.15g}" if isinstance(cell, float | np.floating) else str(cell).strip()


def _binary_column(column: pd.Series) -> np.ndarray:
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    meanings = [truth_value(cell) for cell in cells]
    if None in meanings:
        wrong = np.array([meaning is None for meaning in meanings])[codes]
        first = int(wrong.argmax())
        text = _text(cells[codes[first]])
        raise InputError(
            f"Column {column.name!r} is not binary in {counted(int(wrong.sum()), 'row')}: row "
            f"{column.index[first]} {f'holds {text!r}' if text else 'is empty'}. Use 0/1, "
            "true/false or yes/no in every row, or remove the row or the column."
        )
    return np.array(meanings)[codes]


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
