"""Missing values, by Gaussian EM (Dempster, Laird and Rubin 1977)."""

import numpy as np

from hiddencause.errors import InputError
from hiddencause.tables.chained import chained_draws
from hiddencause.tables.column_order import column_order, standard_scores
from hiddencause.tables.conditioning import BLOCK_NUMBERS, Block, Gaussian, condition, regressed

#: The work of one iteration: gaps times columns squared if the table is nearly singular, and
#: otherwise about ten times the cubes of the rows' gaps if that is less.
MAX_WORK = 2e11
#: EM stops when a step is this share of the covariance's sampling error. In a large table the last
#: steps take most of the time, and change no finding.
_TOLERANCE, _COARSEST_TOLERANCE = 0.02, 0.2
#: Rows times columns squared, beyond which the effort falls in proportion.
_LARGE = 1e8
_MOST_NUDGES = 25
#: From so many columns on, a table with fewer rows is filled better by sparse regressions.
_WIDE = 100
#: A very gappy column has less than this share of the values of a well-measured one.
_GAPPY = 0.85
# Priors, as a number of imagined rows with independent columns. The first only prevents overflow.
_NO_PRIOR, _WEAK_PRIOR = 1e-22, 0.5


def complete(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Fill the NaN cells, and say how many complete rows the result is worth.

    The filled table keeps the observed cells and has, as nearly as the gaps allow, the mean and
    covariance that EM estimates. It does not depend on order, units or offsets.
    """
    missing = np.isnan(values)
    if not missing.any():
        return values, len(values)
    if 10 * (missing.sum(axis=1) ** 3.0).sum() > MAX_WORK:
        _refuse_too_many(values)
    if not (np.nanmax(values, axis=0) > np.nanmin(values, axis=0)).all():
        raise InputError("A column with missing values needs at least two different values.")

    columns = column_order(values)
    scores = standard_scores(values[:, columns])
    # A column's own skewness would not do: that of normal scores is nil, but for rounding.
    sizes = sum(np.nan_to_num(column) ** 2 for column in scores.T)
    signs = np.where([np.nansum(column * sizes) < 0 for column in scores.T], -1, 1)
    scores *= signs
    random = np.random.default_rng(0)
    rows = np.argsort(np.nan_to_num(scores) @ random.standard_normal(len(columns)))
    scores = scores[rows]

    if len(columns) >= max(len(rows), _WIDE):
        scores = chained_draws(scores, random)
    else:
        model = _estimate(scores)
        for block in condition(scores, model):
            if block.gaps:
                scores[block.rows] = _draw(block, random, _effort(scores)) @ model.root + model.mean

    filled = values.copy(order="K")
    for at, column in enumerate(columns):
        gaps, observed = missing[rows, column], values[~missing[:, column], column]
        filled[rows[gaps], column] = observed.mean() + observed.std() * signs[at] * scores[gaps, at]
    return filled, _effective_rows(missing)


def condensed(filled: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """A table with the moments of the filled one, and only as many rows as that is worth.

    A method that takes every cell as observed is then as sure as it should be.
    """
    rows, size = filled.shape
    # With few rows to spare, a regression on all the other columns would be mostly noise.
    count = rows if not missing.any() else max(_effective_rows(missing), min(rows, size + 10))
    if count >= rows:
        return filled
    random, columns = np.random.default_rng(0), column_order(filled)
    scores = standard_scores(filled[:, columns])
    # The choice must not depend on the order of the rows, or on the signs of the columns.
    lots = np.argsort(np.argsort((scores**2).sum(axis=1)))
    chosen = np.argsort(missing.sum(axis=1) + random.random(lots.shape)[lots])[:count]
    # The nearest table to those rows that has the covariance of all (orthogonal Procrustes).
    root = np.linalg.qr(scores, mode="r") * np.sqrt((count - 1) / (rows - 1))
    centred = scores[chosen] - scores[chosen].mean(axis=0)
    basis = np.linalg.qr(np.column_stack([np.ones(count), centred]))[0][:, 1:]
    left, _, right = np.linalg.svd(basis.T @ centred @ root.T)
    table = np.empty((count, size))
    table[:, columns] = basis @ left @ right @ root
    return table * filled.std(axis=0) + filled.mean(axis=0)


def very_gappy(values: np.ndarray) -> np.ndarray:
    """Which columns have so few values that they alone would set the effective rows."""
    seen = len(values) - np.isnan(values).sum(axis=0)
    usual = np.quantile(seen, 0.75, method="lower")
    by_chance = 2 * np.sqrt(usual * (1 - usual / len(values)))
    return seen < _GAPPY * usual - by_chance


def shared_rows(missing: np.ndarray) -> np.ndarray:
    """For each pair of columns, the number of rows that have both."""
    blocks = np.array_split(~missing, missing.size // BLOCK_NUMBERS + 1)
    return np.sum([block.T.astype(float) @ block.astype(float) for block in blocks], axis=0)


def _effective_rows(missing: np.ndarray) -> int:
    """The rows that the gappiest column shares with another, as a harmonic mean."""
    variances = 1 / np.maximum(shared_rows(missing), 1)
    return max(2, int(1 / variances.mean(axis=0).max()))


def _refuse_too_many(values: np.ndarray) -> None:
    gaps, size = int(np.isnan(values).sum()), values.shape[1]
    if gaps * size**2 > MAX_WORK:
        raise InputError(
            f"{gaps:,} missing values among {size:,} columns are too many to estimate. "
            "Keep fewer columns, starting with the most complete."
        )


def _effort(scores: np.ndarray) -> float:
    return min(1, _LARGE / (scores.size * scores.shape[1]))


def _estimate(scores: np.ndarray) -> Gaussian:
    """Maximum likelihood, unless too few rows let it drift towards a singular covariance."""
    if len(scores) > 2 * scores.shape[1]:
        model, settled = _expectation_maximisation(scores, _NO_PRIOR, iterations=200)
        if settled:
            return model
    return _expectation_maximisation(scores, _WEAK_PRIOR, iterations=30)[0]


def _expectation_maximisation(
    scores: np.ndarray, prior: float, iterations: int
) -> tuple[Gaussian, bool]:
    rows, size = scores.shape
    model = Gaussian(np.zeros(size), np.eye(size))
    tolerance = min(_TOLERANCE / _effort(scores), _COARSEST_TOLERANCE)
    for _ in range(iterations):
        step = _whitened_step if model.is_nearly_singular else _plain_step
        earlier, model = model, step(scores, model, prior)
        # The new covariance in the old whitened coordinates is the identity once EM has settled.
        change = model.root @ earlier.whitener
        if np.linalg.norm(change.T @ change - np.eye(size)) < tolerance * size / np.sqrt(rows):
            return model, True
    return model, False


def _plain_step(scores: np.ndarray, model: Gaussian, prior: float) -> Gaussian:
    rows, size = scores.shape
    shift, scatter = np.zeros(size), prior * np.eye(size)
    for block in regressed(scores, model):
        shift += block.expected.sum(axis=0) / rows
        scatter += block.expected.T @ block.expected + block.doubt
    return Gaussian(model.mean + shift, _root(scatter, shift, rows, prior))


def _whitened_step(scores: np.ndarray, model: Gaussian, prior: float) -> Gaussian:
    """The same step in whitened coordinates, where the small variances keep their digits."""
    _refuse_too_many(scores)
    rows, size = scores.shape
    shift, scatter = np.zeros(size), prior * model.whitener.T @ model.whitener
    for block in condition(scores, model):
        shift += block.shocks.sum(axis=0) / rows
        scatter += block.expected_scatter()
    return Gaussian(
        model.mean + shift @ model.root, _root(scatter, shift, rows, prior) @ model.root
    )


def _root(scatter: np.ndarray, shift: np.ndarray, rows: int, prior: float) -> np.ndarray:
    covariance = (scatter - rows * np.outer(shift, shift)) / (rows + prior)
    return np.linalg.cholesky(covariance + 1e-12 * np.eye(len(shift)), upper=True)


def _draw(block: Block, random: np.random.Generator, effort: float) -> np.ndarray:
    """Draw the free shocks, then nudge them until the block has its expected moments.

    Expected values alone would make the columns look more tightly related than they are, and
    a plain draw would add noise of its own.
    """
    from scipy.optimize import minimize

    rows, scatter, total = len(block.shocks), block.expected_scatter(), block.shocks.sum(axis=0)

    # The optimiser's first step has length 1, and should move each gap by part of its doubt.
    unit = 0.3 * np.sqrt(block.gaps)

    def mismatch(amounts: np.ndarray) -> tuple[float, np.ndarray]:
        shocks = block.moved(unit * amounts)
        excess, drift = shocks.T @ shocks - scatter, shocks.sum(axis=0) - total
        slopes = unit * block.along_directions(shocks @ excess + drift)
        return ((excess**2).sum() / 4 + drift @ drift / 2) / rows, slopes / rows

    start = random.standard_normal(block.gaps) / unit
    options = {"maxiter": max(2, int(_MOST_NUDGES * effort)), "ftol": 1e-3}
    nudged = minimize(mismatch, start, jac=True, method="L-BFGS-B", options=options).x
    return block.moved(unit * nudged)
