"""How precisely the data fix the links, when P(E) is unknown too.

The information matrix is the summed outer product of the rows' scores. A row's score is a
function of the posterior moments of its disturbances, which are computed exactly.
"""

from collections.abc import Iterator

import numpy as np
from numba import uint64
from scipy.sparse import csr_array

from hiddencause.noisy_or.likelihood import Likelihood
from hiddencause.noisy_or.model import NoisyOr
from hiddencause.noisy_or.patterns import path_codes
from hiddencause.noisy_or.transforms import mix_bits, reorder, reverse_bits
from hiddencause.numerics.compiled import kernel

_ROWS_AT_ONCE = 2048
#: An absent link is given this strength, as its score is a limit of 0/0.
_FAINTEST = 1e-9


def terms_up_to(degree: int, variables: int) -> np.ndarray:
    """Every set of at most `degree` positions, as sorted bit masks."""
    states = np.arange(1 << variables)
    return states[np.bitwise_count(states) <= degree]


def newton_step(
    likelihood: Likelihood, model: NoisyOr, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The step to the best λ = -log(1 - |b|) of each of `likelihood.pairs`, and its covariance.

    The `terms` of log P(E) are taken to be unknown, and to be at their optimum already.
    """
    information, slope = information_matrix(likelihood, model, terms)
    cut = len(terms)
    covariance = np.linalg.inv(information)[cut:, cut:]
    return covariance @ slope[cut:], covariance


def information_matrix(
    likelihood: Likelihood,
    model: NoisyOr,
    terms: np.ndarray,
    share: float = 1,
    pairs: tuple[np.ndarray, ...] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The information and the slope, by each term and then by each pair's λ.

    A term says that all its disturbances are off. The terms are sorted, and include all their own
    subsets. An absent link counts as positive. A `share` of the rows can stand for all. The
    `pairs` are the likelihood's, unless fewer are given.
    """
    pairs = pairs or likelihood.pairs
    # The ridge settles directions that no row informs.
    information = 1e-6 * np.eye(len(terms) + len(pairs[0]))
    slope = np.zeros(len(information))
    for scores, counts in _scores(likelihood, model, terms, share, pairs):
        slope += counts @ scores
        scores *= np.sqrt(counts)[:, None]
        information += scores.T @ scores
    return information, slope


def sum_where_off(table: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """For each term, the sum of the entries in which all its disturbances are off."""
    size = len(table).bit_length() - 1
    return mix_bits(table, np.tile([[1.0, 1.0], [1.0, 0.0]], (size, 1, 1)))[terms]


def _scores(
    likelihood: Likelihood,
    model: NoisyOr,
    terms: np.ndarray,
    share: float,
    pairs: tuple[np.ndarray, ...],
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of scores `[distinct row, term or pair]`, with how often each row occurs."""
    order, strengths = likelihood.order, model.graph.strengths()
    size, (sources, targets) = len(order), pairs
    active_at = strengths[1] >= strengths[0]
    rates = -np.log1p(-strengths) + _FAINTEST
    disturbances = reorder(model.disturbances, order)
    prior_moments = sum_where_off(disturbances, terms)
    bits = 1 << np.arange(size)
    singles, known = np.searchsorted(terms, bits), np.searchsorted(terms, 1 << np.arange(size + 1))
    starts = np.cumsum(np.append(0, known << np.arange(size, -1, -1)))
    tables = reverse_bits(disturbances, np.empty(starts[-1]))

    patterns = [each.thinned(share) for each in likelihood.patterns]
    states, sizes, counts = map(np.concatenate, zip(*(each[1:] for each in patterns), strict=True))
    (is_set, codes), firsts = path_codes(patterns), np.cumsum(sizes) - sizes
    ranked = np.argsort(codes[firsts], kind="stable")
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes[ranked]) // _ROWS_AT_ONCE)) + 1
    for rows in np.split(ranked, cuts):
        owner = np.repeat(np.arange(len(rows)), sizes[rows])
        shifts = firsts[rows] + sizes[rows] - np.cumsum(sizes[rows])
        inside = shifts[owner] + np.arange(len(owner))
        _, distinct, which = np.unique(codes[inside], return_index=True, return_inverse=True)
        values, randomised = (each[inside[distinct], None] & bits != 0 for each in (states, is_set))
        rate = values @ np.triu(rates[1], 1) + ~values @ np.triu(rates[0], 1) + _FAINTEST
        silent, fires = np.exp(-rate), -np.expm1(-rate)
        if_off = np.where(randomised, 1.0, np.where(values, fires, silent))
        if_on = np.where(randomised, 1.0, values)
        scores = np.empty((len(values), len(terms) + len(sources)))
        moments, by_pair = np.hsplit(scores, [len(terms)])
        chances = _posterior_moments(tables, starts, if_off, if_on, terms, known, scores)
        by_rate = np.where(values, moments[:, singles] * silent / fires, -1.0) * ~randomised
        is_active = values.take(sources, axis=1) == active_at[sources, targets]
        np.multiply(by_rate.take(targets, axis=1), is_active, out=by_pair)
        moments -= prior_moments
        if len(owner) > len(rows):
            # A row's score is the mean over the ways to fill its gaps, weighted by their chances.
            shares = chances[which] / np.bincount(owner, chances[which])[owner]
            scores = csr_array((shares, (owner, which))) @ scores
        yield scores, counts[rows]


@kernel
def _posterior_moments(
    tables: np.ndarray,
    starts: np.ndarray,
    if_off: np.ndarray,
    if_on: np.ndarray,
    terms: np.ndarray,
    known: np.ndarray,
    moments: np.ndarray,
) -> np.ndarray:
    """The chance of each row. That of each `[row, term]`, given the row, goes into `moments`.

    `if_off` and `if_on` hold P(X_t | earlier X, E_t). Disturbances are summed out in causal
    order; level t keeps a table over the remaining ones for each of the `known[t]` terms that
    lie within the first t. Rows are sorted, so each reuses the levels that it shares with the
    row before. `tables` begins with P(E), and has room for level t from `starts[t]` on.
    """
    rows, size = if_off.shape
    # A term grows from the one that lacks its last disturbance.
    stems = np.zeros(len(terms), dtype=np.intp)
    for level in range(size):
        stem = 0
        for term in range(known[level], known[level + 1]):
            while terms[stem] != terms[term] - (1 << level):
                stem += 1
            stems[term] = stem

    # Terms that differ only in variables that are 0 share a table, up to a factor.
    place = np.zeros((size + 1, len(terms)), dtype=np.uint64)
    table_of, count = np.zeros((size + 1, len(terms)), dtype=np.intp), np.ones(size + 1, np.intp)
    factor, scale = np.ones((size + 1, len(terms))), np.ones(size + 1)
    twin = np.empty(len(terms), dtype=np.intp)
    chances = np.empty(rows)
    for row in range(rows):
        shared = 0
        while (
            row > 0
            and shared < size
            and if_off[row, shared] == if_off[row - 1, shared]
            and if_on[row, shared] == if_on[row - 1, shared]
        ):
            shared += 1
        for level in range(shared, size):
            half, off, new = uint64(1 << (size - level - 1)), if_off[row, level], level + 1
            is_off = if_on[row, level] == 0
            scale[new], count[new] = scale[level] * (off if is_off else 1.0), count[level]
            for table in range(count[level]):
                low, out = place[level, table], uint64(starts[new]) + half * uint64(table)
                place[new, table], twin[table] = low if is_off else out, -1
                if not is_off:
                    for state in range(half):
                        tables[out + state] = off * tables[low + state] + tables[low + half + state]
            for term in range(known[level]):
                table_of[new, term], factor[new, term] = table_of[level, term], factor[level, term]
            for term in range(known[level], known[new]):
                table, factor[new, term] = table_of[level, stems[term]], factor[level, stems[term]]
                if not is_off:
                    if twin[table] < 0:
                        twin[table], place[new, count[new]] = count[new], place[level, table]
                        count[new] += 1
                    table, factor[new, term] = twin[table], off * factor[new, term]
                table_of[new, term] = table
        total = tables[place[size, 0]] + 1e-300
        chances[row] = total * scale[size] + 1e-300
        for term in range(len(terms)):
            moments[row, term] = (
                factor[size, term] * tables[place[size, table_of[size, term]]] / total
            )
    return chances
