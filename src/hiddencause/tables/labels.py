"""Columns that say which sample a row is, or when it was taken, and measure nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from hiddencause.tables.names import as_name
from hiddencause.tables.spelling import is_number

SAMPLE_WORD = r"sample|subject|patient|participant|respondent|record|case|row"
_LABEL_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|#|index|rownames|nr?\.|no\.|unnamed: 0(\.\d+)?|\(column 1\)|\.\.\.1|seqn|"
    rf"({SAMPLE_WORD})([ _.-]?(id|no\.?|nr|number|name))?)|.*[a-z]I[Dd]"
)
#: What R calls the row names that it has read back as a column.
_NAMED_BY_R = re.compile(r"X(\.\d+)?")
_SUMMARY = re.compile(
    r"(grand |column )?(totals?|sum|summe|means?|average|avg|median|min(imum)?|max(imum)?|count"
    r"|s\.?d|s\.?e\.?m|std|variance|(std?\.?|standard) ?(dev(iation)?|err(or)?))[.:]?",
    re.IGNORECASE,
)
#: Ways to write a date as one number, with the count of its digits.
_DATE_FORMATS = {"%Y%m%d": 8, "%d%m%Y": 8, "%m%d%Y": 8, "%Y%m": 6, "%y%m%d": 6}
_DATE_FORMATS |= {"%Y%m%d%H": 10, "%Y%m%d%H%M": 12, "%Y%m%d%H%M%S": 14}
_DATE_NAME = re.compile(r"(?i:(.*[ _.-])?(date|day|month|time(stamp)?)([ _.-].*)?)|.*[a-z]Date")
#: Measurements would have had this many ties, so a column with none was numbered.
_EXPECTED_TIES = 30
#: So many labels of one pattern name samples; Q1 and Q3 do not.
_FEWEST_ALIKE = 5


def label_columns(table: pd.DataFrame) -> list[str]:
    """Columns that identify rows: by their name, by counting them, or by naming each once."""
    labels: list[str] = []
    counters = []
    for position, (name, cells) in enumerate(table.items()):
        called_so = bool(_LABEL_NAME.fullmatch(name))
        if not is_numeric_dtype(cells):
            if (called_so or position == 0) and len(cells) > 1 and cells.is_unique:
                labels.append(name)
        elif (called_so and _are_codes(cells)) or _are_row_names_of_r(name, table):
            labels.append(name)
        elif _counts_rows(cells) or (position == len(labels) and _has_too_few_ties(cells)):
            counters.append(name)
    # Several columns that count the rows are ranks.
    if len(counters) == 1:
        labels = [name for name in table if name in labels or name in counters]
    return labels if len(labels) < table.shape[1] else []


def _are_codes(cells: pd.Series) -> bool:
    return cells.nunique() > 2 and bool((cells.dropna().astype(float) % 1 == 0).all())


def _are_distinct_codes(cells: pd.Series) -> bool:
    if cells.dtype.kind not in "iuf" or len(cells) < 8 or cells.hasnans or cells.iloc[0] % 1:
        return False
    return all(each.is_unique and _are_codes(each) for each in (cells.head(200), cells))


def _counts_rows(cells: pd.Series) -> bool:
    return _are_distinct_codes(cells) and cells.max() - cells.min() == len(cells) - 1


def _has_too_few_ties(cells: pd.Series) -> bool:
    """Row numbers from which some rows were removed. Even steps are a design, such as times."""
    if not _are_distinct_codes(cells):
        return False
    steps = np.diff(np.sort(cells.to_numpy(float)))
    return steps.min() == 1 and len(cells) / (2 * steps.mean()) > _EXPECTED_TIES


def _are_row_names_of_r(name: str, table: pd.DataFrame) -> bool:
    if not (_NAMED_BY_R.fullmatch(name) and _are_distinct_codes(table[name])):
        return False
    is_coordinate = "Y" in table and not table[name].is_monotonic_increasing
    return table[name].min() >= 0 and not is_coordinate


def as_dates(cells: pd.Series) -> pd.Series | None:
    """The dates of a column such as 20200101, if every number in it is one."""
    if cells.dtype.kind not in "iuf":
        return None
    head = cells.head(200).dropna().to_numpy(float)
    if not len(head) or head.min() < 1e5 or head.max() >= 1e14 or (head % 1).any():
        return None
    codes, numbers = pd.factorize(cells)
    if (numbers.to_numpy(float) % 1).any():
        return None
    called_so = bool(_DATE_NAME.fullmatch(str(cells.name)))
    for spelling, digits in _DATE_FORMATS.items():
        # Many amounts of six digits pass for a date, above all if they are few or close together.
        if digits == 6 and not (called_so or (len(numbers) > 20 and np.ptp(numbers) > 100)):
            continue
        if not (10 ** (digits - 2) <= numbers.min() and numbers.max() < 10**digits):
            continue
        texts = [f"{int(number):0{digits}}" for number in numbers]
        dates = pd.to_datetime(texts, format=spelling, errors="coerce")
        if not dates.hasnans and dates.year.min() >= 1900 and dates.year.max() <= 2100:
            return pd.Series(dates.take(codes, fill_value=pd.NaT), cells.index)
    return None


def is_summary_word(label: str) -> bool:
    return bool(_SUMMARY.fullmatch(label))


def spelling_pattern(label: Any) -> str:
    """`S1` and `S27` have one pattern, and so have all numbers."""
    return "#" if is_number(label) else re.sub(r"\d+", "#", as_name(label))


def patterns_of_samples(labels: Sequence[Any]) -> set[str]:
    """The patterns that the samples' labels follow; none if they are free, as names are."""
    patterns = [spelling_pattern(label) for label in labels]
    common = {each for each, count in Counter(patterns).items() if count >= _FEWEST_ALIKE}
    middle = patterns[len(patterns) // 3 : len(patterns) - len(patterns) // 3]
    return common if sum(each in common for each in middle) >= 0.8 * len(middle) else set()
