"""The columns that say when a row was measured, and on whom."""

import re
import warnings
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hiddencause.errors import InputError
from hiddencause.tables.labels import SAMPLE_WORD
from hiddencause.tables.roles import Roles, column_or_label

_SUBJECT_NAME = re.compile(
    rf"({SAMPLE_WORD}|subj|person|individual|animal|mouse|rat)([ _.-]?(id|no\.?|nr|number|name))?"
    r"|id",
    re.IGNORECASE,
)
#: Such as `plot_id`. With few levels of text it is a categorical variable instead.
_IDENTIFIER_NAME = re.compile(r"(?i:.*[ _.-]id)|.*[a-z]I[Dd]")
_CALENDAR_NAME = re.compile(r"date|day|week|month|quarter|year|timestamp|visit|wave", re.IGNORECASE)
#: These may also name a measured duration, so they must rise in even steps.
_CLOCK_NAME = re.compile(r"t|(time|hour|minute|second|step|period)s?(point|[ _.(-].*)?", re.I)
_DATE_TEXT = re.compile(
    r"\d{4}[-/.]\d\d?([-/.]\d\d?)?([ T].*)?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?( .*)?|\d{4}-?Q\d"
    r"|(\d\d?[ -])?[A-Z][a-z]{2,8}[ -](\d\d?,? )?\d{4}|\d\d?:\d\d(:\d\d(\.\d+)?)?"
)
_FEW_LEVELS = 20


@dataclass(frozen=True)
class RowKeys:
    #: For each column that may be the time, the rank of each row's moment; -1 if it is unknown.
    times: dict[str, np.ndarray] = field(default_factory=dict)
    subject: str | None = None
    #: Each row's subject, counted from 0.
    subjects: np.ndarray | None = None

    @property
    def names(self) -> list[str]:
        return [*self.times, *filter(None, [self.subject])]

    def among(self, rows: np.ndarray) -> "RowKeys":
        subjects = None if self.subjects is None else pd.factorize(self.subjects[rows])[0]
        times = {name: ranks[rows] for name, ranks in self.times.items()}
        return RowKeys(times, self.subject, subjects)


def find_row_keys(table: pd.DataFrame, roles: Roles) -> RowKeys:
    spoken_for = {*roles.not_measured, *roles.categorical, *roles.ordinal}
    names = [name for name in [*table.index.names, *table] if isinstance(name, str)]
    columns = {name: column_or_label(table, name) for name in names if name not in spoken_for}
    if table.index.names == [None] and isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex):
        columns["index"] = pd.Series(table.index)

    subject, subjects = roles.subject or None, None
    if roles.subject is None:
        found = [name for name, cells in columns.items() if _marks_subjects(name, cells)]
        subject = max(sorted(found), key=lambda name: columns[name].nunique(), default=None)
    if subject:
        subjects = pd.factorize(column_or_label(table, subject))[0]
        # A row without a subject stands alone.
        subjects[subjects < 0] = subjects.max() + 1 + np.arange((subjects < 0).sum())
        columns.pop(subject, None)

    times = {}
    if roles.time:
        cells = column_or_label(table, roles.time)
        moments = cells if cells.dtype.kind in "iuf" else as_moments(cells)
        if moments is None:
            raise InputError(
                f"The time {roles.time!r} must hold numbers, dates or ordered categories, "
                f"not {cells.dropna().astype(str).head(1).tolist()}."
            )
        times[roles.time] = moments
    elif roles.time is None:
        for name, cells in columns.items():
            moments = cells if _counts_time(name, cells, subjects) else as_moments(cells, name)
            if moments is not None:
                times[name] = moments
    ranks = {name: pd.factorize(moments, sort=True)[0] for name, moments in times.items()}
    return RowKeys(ranks, subject, subjects)


def as_moments(cells: pd.Series, name: str | None = None) -> pd.Series | None:
    """Dates and times, in a form that sorts. Ordered categories need a `name` that says so."""
    if cells.dtype.kind in "Mm" or isinstance(cells.dtype, pd.PeriodDtype):
        return cells
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        return cells if name is None or _CALENDAR_NAME.fullmatch(name) else None
    head = cells.head(200).dropna().astype(str) if cells.dtype.kind == "O" else []
    if not len(head) or not all(map(_DATE_TEXT.fullmatch, head)):
        return None
    texts, readings = cells.astype("string"), []
    with warnings.catch_warnings(action="ignore"):
        for day_first in (False, True):
            readings.append(pd.to_datetime(texts, errors="coerce", dayfirst=day_first, utc=True))
    # 03/04 may be March or April. The right reading has no impossible date, and the shorter span.
    readings = [each for each in readings if each.count() >= 0.9 * texts.count()]
    return min(readings, key=lambda each: (-each.count(), each.max() - each.min()), default=None)


def _marks_subjects(name: str, cells: pd.Series) -> bool:
    is_subject = _SUBJECT_NAME.fullmatch(name)
    if not (is_subject or _IDENTIFIER_NAME.fullmatch(name)):
        return False
    is_number = cells.dtype.kind in "iuf"
    if is_number and (cells.dropna() % 1).any():
        return False
    return (2 if is_subject or is_number else _FEW_LEVELS) < cells.nunique() < cells.count()


def _counts_time(name: str, cells: pd.Series, subjects: np.ndarray | None) -> bool:
    """Whether numbers under such a name give each row of a subject a moment of its own."""
    is_calendar = _CALENDAR_NAME.fullmatch(name)
    if cells.dtype.kind not in "iuf" or not (is_calendar or _CLOCK_NAME.fullmatch(name)):
        return False
    values = cells.to_numpy(float, na_value=np.nan)
    pairs = pd.DataFrame({"time": values, "subject": 0 if subjects is None else subjects})
    steps = np.diff(np.unique(values))
    if pairs.duplicated().mean() > 0.05 or not len(steps):
        return False
    is_regular = np.isclose(steps, np.median(steps)).mean() > 0.75
    # Durations in whole units are evenly spaced too, but each subject has its own.
    is_shared = subjects is None or len(steps) < 2 * np.bincount(subjects).max()
    return bool(is_calendar or (is_regular and is_shared))
