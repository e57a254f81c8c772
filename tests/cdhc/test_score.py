"""The parts of the score, against sampling, closed forms and counting."""

import itertools
from math import comb, log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import invwishart, multivariate_normal, norm

from hiddencause.cdhc.model.approximation import shortest_draw
from hiddencause.cdhc.model.blocks import find_blocks, graph_length, log_factorials
from hiddencause.cdhc.prepare.coarse import hermite_coefficients, without_higher_terms
from hiddencause.learners.moments import Moments


def test_the_code_for_a_loose_model_is_the_average_over_its_covariances():
    rows, sample = 60, np.array([[1.0, 0.6], [0.6, 1.0]])
    length, effective = shortest_draw(np.linalg.eigvalsh(sample), float(rows), 0, False)
    assert effective < rows / 2
    precision = 1 / (1 / effective - 1 / rows)
    draws = invwishart(precision + 3, precision * np.eye(2), seed=0).rvs(50_000)
    misfits = np.linalg.slogdet(draws)[1] + np.einsum("kij,ij->k", np.linalg.inv(draws), sample)
    assert length == pytest.approx(log(len(draws)) - logsumexp(-rows / 2 * misfits), abs=0.1)


@pytest.mark.parametrize("precision", [100, 1000, 10**9])
def test_the_effective_rows_follow_the_true_closeness(precision):
    m, rows, random = 30, 2000, np.random.default_rng(0)
    truth = invwishart(precision + m + 1, precision * np.eye(m), seed=0).rvs()
    sample = np.cov(random.multivariate_normal(np.zeros(m), truth, rows).T)
    _, effective = shortest_draw(np.linalg.eigvalsh(sample), float(rows), 0, False)
    assert effective == pytest.approx(1 / (1 / rows + 1 / precision), rel=0.25)


def length_of(edges, blocks):
    m = len(edges)
    owner = np.r_[np.arange(m), np.full(edges.shape[1] - m, -1)]
    return graph_length(edges, owner, log_factorials(m), np.array(blocks))


def test_a_complete_block_pays_for_its_name_and_little_more():
    edges = np.zeros((20, 20), bool)
    edges[:5, :5] = np.tri(5, k=-1)
    assert length_of(edges, [-1] * 20) == pytest.approx(sum(log(comb(20, k)) for k in range(5)))
    inside = sum(log(comb(4, k)) for k in range(5))
    assert length_of(edges, [0] * 5 + [-1] * 15) == pytest.approx(log(comb(20, 5)) + inside)


def test_causes_that_share_out_the_nodes_pay_for_a_partition():
    labels = np.arange(12) // 4
    edges = np.hstack([np.zeros((12, 12), bool), np.eye(3, dtype=bool)[labels]])
    assert length_of(edges, labels) == pytest.approx(log(comb(12, 4) * comb(8, 4)))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_the_blocks_found_are_within_an_edge_of_the_best_single_block(seed):
    random, m = np.random.default_rng(seed), 11
    members = random.permutation(m) < 6
    edges = np.tril(random.random((m, m)) < np.where(np.outer(members, members), 0.9, 0.05), -1)
    found = find_blocks(edges, np.arange(m), log_factorials(m), np.full(m, -1))
    best = min(length_of(edges, each) for each in itertools.product([-1, 0], repeat=m))
    assert length_of(edges, found) < best + log(m)


@pytest.mark.parametrize("rho", [-0.5, 0.3, 0.8])
@pytest.mark.parametrize("cuts", [([0.0], [0.0]), ([1.0], [-0.5]), ([-1, 0, 1], [0.5, 1.2])])
def test_coarse_columns_give_the_correlation_behind_them(rho, cuts):
    behind = multivariate_normal(cov=[[1, rho], [rho, 1]], seed=0).rvs(100_000)
    values = np.column_stack([*map(np.digitize, behind.T, cuts)]).astype(float)
    coefficients = hermite_coefficients(values)
    for kept, column, truth in zip(coefficients[:, 0], values.T, behind.T, strict=True):
        assert kept == pytest.approx(np.corrcoef(column, truth)[0, 1], abs=0.01)
    corrected = without_higher_terms(Moments.of(values), coefficients).standardised().covariance
    assert corrected[0, 1] / coefficients[:, 0].prod() == pytest.approx(rho, abs=0.03)


def test_a_rare_answer_keeps_what_the_closed_form_says():
    values = (np.arange(1000) < 50).astype(float)[:, None]
    expected = norm.pdf(norm.ppf(0.05)) / np.sqrt(0.05 * 0.95)
    assert hermite_coefficients(values)[0, 0] == pytest.approx(expected)
