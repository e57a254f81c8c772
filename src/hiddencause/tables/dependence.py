"""Independent rows from a table of repeated measures or a time series."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hiddencause.tables.limits import MIN_ROWS
from hiddencause.tables.phrases import counted, quoted
from hiddencause.tables.regressors import centred_within, indicators, orthonormal, standardised
from hiddencause.tables.row_keys import RowKeys
from hiddencause.tables.sampling import extremeness
from hiddencause.tables.serial import serial_terms

logger = logging.getLogger(__name__)

#: Standard errors by which neighbouring rows must be alike.
_CERTAINTY = 4.0
#: The correlation of neighbouring rows from which a column is strongly serial.
_SERIAL = 0.5
_NOTICED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class IndependentRows:
    #: What a method is given.
    table: pd.DataFrame
    #: The same adjustment of each of the user's rows, unless `table` is those rows.
    adjusted: pd.DataFrame | None = None


def independent_rows(
    variables: pd.DataFrame, keys: RowKeys, categories: Collection[str], advise: bool = True
) -> list[IndependentRows]:
    """One table; or, if some columns never vary within a subject, one without and one with them.

    The columns named in `categories` hold codes, which stay as they are.
    """
    subjects, label = _subjects(variables, keys, categories)
    whole = IndependentRows(variables)
    if subjects is None:
        found = _without_time(variables, keys, np.zeros(len(variables), int), categories)
        if found is None and advise and not keys.times:
            _notice_serial_rows(variables.head(_NOTICED_ROWS), categories)
        return [found or whole]

    groups, count = variables.groupby(subjects), subjects.max() + 1
    varies = (groups.max() > groups.min()).any()
    means = groups.mean().reset_index(drop=True)
    for name in categories:
        means[name] = (
            groups[name].agg(lambda codes: codes.mode().min()) if varies[name] else means[name]
        )
    means = means.loc[:, means.max() > means.min()]
    between = IndependentRows(means, means.iloc[subjects])
    said = f"{label!r} marks repeated measures of {counted(count, 'subject')}, so"
    undo = "If the rows are independent, say --subject none (subject=False in Python)."
    varying = variables.loc[:, varies]
    amounts = [name for name in varying if name not in categories]
    if count >= MIN_ROWS and (len(variables) <= 2 * count or len(amounts) < 2):
        logger.warning("%s each subject counts once, with the mean of its rows. %s", said, undo)
        return [between]
    if len(amounts) < 2:
        return [whole]

    logger.warning("%s rows are compared only within a subject. %s", said, undo)
    steady = _without_time(varying, keys, subjects, categories) or IndependentRows(varying, varying)
    within = _within_subjects(steady, subjects, categories)
    if varies.all():
        return [within]
    stable = quoted(variables.columns[~varies])
    if count < MIN_ROWS:
        logger.warning("Left out %s: the same within each of too few subjects.", stable)
        return [within]
    logger.warning("The links of %s, which never vary within one, come from their means.", stable)
    return [within, between]


def _subjects(
    variables: pd.DataFrame, keys: RowKeys, categories: Collection[str]
) -> tuple[np.ndarray | None, str]:
    """The column whose rows are alike. Rows of one date are, if each date is a batch."""
    candidates = {keys.subject or "": keys.subjects}
    if keys.subjects is None:
        candidates = {
            name: pd.factorize(np.where(ranks < 0, -1 - np.arange(len(ranks)), ranks))[0]
            for name, ranks in sorted(keys.times.items())
            if 2 * (ranks.max() + 1) < len(ranks)
        }
    amounts = variables.drop(columns=list(categories)) if candidates else variables
    for name, subjects in candidates.items():
        if subjects is not None and _are_alike_within(amounts, subjects):
            return subjects, name
    return None, ""


def _are_alike_within(table: pd.DataFrame, subjects: np.ndarray) -> bool:
    """By the analysis of variance of any column."""
    from scipy.special import fdtrc

    groups = table.groupby(subjects)
    count, rows = (groups.count() > 0).sum().to_numpy(), table.count().to_numpy()
    within = ((table - groups.transform("mean")) ** 2).sum().to_numpy()
    between = table.var().to_numpy() * (rows - 1) - within
    with np.errstate(all="ignore"):
        ratios = between / (count - 1) / (within / (rows - count))
        chances = np.where(within > 1e-12 * between, fdtrc(count - 1, rows - count, ratios), 0)
    return bool((chances < 0.01 / len(chances)).any())


def _without_time(
    table: pd.DataFrame, keys: RowKeys, series: np.ndarray, categories: Collection[str]
) -> IndependentRows | None:
    """Adjusted for the time that predicts most. The result keeps the labels of its rows."""
    if not keys.times:
        return None
    amounts, recorded = _split(table, categories)
    values, found = table[amounts].to_numpy(), {}
    for name, moments in sorted(keys.times.items()):
        if terms := serial_terms(values, moments, series, recorded):
            found[name] = terms
    if not found:
        return None
    name = max(found, key=lambda name: (found[name][0].std(0) / np.nanstd(values, axis=0)).sum())
    added, known = found[name]
    adjusted = table.copy()
    adjusted[amounts] = values - added
    # A column such as a running total of days has nothing left but rounding.
    spent = adjusted[known].std() < 1e-6 * table.std()
    if spent.any():
        logger.warning("Left out %s: determined by the time.", quoted(table.columns[spent]))
        adjusted = adjusted.loc[:, ~spent]
    logger.warning(
        "The rows depend on each other along %r, so trends, cycles and what earlier rows predict "
        "were removed; edges and causes are those within one moment. If the rows are independent, "
        "say --time none (time=False in Python).",
        name,
    )
    return IndependentRows(adjusted[known], adjusted)


def _within_subjects(
    rows: IndependentRows, subjects: np.ndarray, categories: Collection[str]
) -> IndependentRows:
    """One row fewer for each subject, with exactly the scatter around the subjects' means.

    A reflection (Householder's) moves the subject's mean into one row, which is then dropped. The
    other rows stay close to what they were, and are uncorrelated.
    """
    table, own = rows.table, subjects[rows.table.index]
    amounts, recorded = _split(table, categories)
    values = table[amounts].to_numpy()
    deviations, terms = centred_within(values, own), centred_within(recorded, own)
    gaps, deviations = np.isnan(deviations), np.nan_to_num(deviations)
    # Codes cannot be reflected, so their effects are set aside meanwhile.
    effects = np.linalg.lstsq(terms, deviations, rcond=1e-9)[0]
    deviations -= terms @ effects * ~gaps
    # The dropped row is spread over the others, so it should be complete. Then its lot decides.
    lots = np.random.default_rng(0).random(len(own))[extremeness(values).argsort().argsort()]
    dropped = pd.Series(gaps.sum(axis=1) + lots).groupby(own).transform("idxmin").to_numpy()
    sizes = np.bincount(own)[own, None]
    reflected = deviations - deviations[dropped] / (1 + np.sqrt(sizes)) + recorded @ effects
    result = table.copy()
    level = np.nanmean(values, axis=0) - reflected.mean(axis=0)
    result[amounts] = np.where(gaps, np.nan, reflected + level)
    assert rows.adjusted is not None
    adjusted = rows.adjusted.copy()
    shifts = pd.DataFrame(values - (deviations + recorded @ effects)).groupby(own).mean()
    adjusted[amounts] += level - shifts.reindex(subjects).to_numpy()
    return IndependentRows(result[dropped != np.arange(len(own))], adjusted)


def _split(table: pd.DataFrame, categories: Collection[str]) -> tuple[list[str], np.ndarray]:
    """The names of the amounts, and the indicators of the categories."""
    amounts = [name for name in table if name not in categories]
    return amounts, indicators(table.drop(columns=amounts).to_numpy())


def _notice_serial_rows(table: pd.DataFrame, categories: Collection[str]) -> None:
    amounts, recorded = _split(table, categories)
    table = table[amounts]
    scores = np.nan_to_num(((table - table.mean()) / table.std()).to_numpy())
    # Rows that are only sorted by a category are no series.
    levels = orthonormal(recorded) if recorded.size else recorded
    scores = standardised(scores - levels @ (levels.T @ scores))
    neighbours = np.einsum("ij,ij->j", scores[1:], scores[:-1]) / len(scores)
    serial = table.columns[neighbours > max(_SERIAL, _CERTAINTY / np.sqrt(len(scores)))]
    if len(serial) > 1:
        logger.warning(
            "Neighbouring rows are much alike in %s, yet count as independent. If they are a time "
            "series or repeated measures, that gives false edges: say --time NAME, --time row or "
            "--subject NAME (time= or subject= in Python).",
            quoted(serial),
        )
