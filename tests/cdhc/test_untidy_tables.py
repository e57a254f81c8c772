"""Tables as real ones are: related causes, coarse or noisy columns, models that hold roughly."""

import _thread
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hiddencause.cdhc import progress
from hiddencause.datasets.download import MissingData
from hiddencause.datasets.real_tables import real_table
from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.cdhc import discover
from hiddencause.metrics.scores import score
from hiddencause.network import Network


def case(name):
    table = pd.read_csv(Path(__file__).with_name("cases") / f"{name}.csv")
    return discover(table.drop(columns="subject_id", errors="ignore").astype(float), 0)


def published(name):
    try:
        return real_table(name)
    except MissingData as error:
        pytest.skip(str(error))


def test_related_causes_come_with_their_correlations_and_survive_a_file():
    network = case("related-causes")
    initials = [{child[0] for child in each.children} for each in network.confounders]
    assert sorted(map(sorted, initials)) == [["a"], ["b"], ["c"]] and not network.edges
    np.testing.assert_allclose(np.abs(network.cause_correlations), 0.3 + 0.7 * np.eye(3), atol=0.07)
    values = np.corrcoef(network.hidden_values.T)
    np.testing.assert_allclose(values, network.cause_correlations, atol=0.1)
    assert len(network.cause_links) == 3 and Network.from_dict(network.to_dict()) == network


@pytest.mark.parametrize(("name", "sizes"), [("rare-items", [20]), ("skewed-items", [6, 6])])
def test_coarse_items_have_their_causes_and_no_edge(name, sizes):
    network = case(name)
    assert [len(each.children) for each in network.confounders] == sizes and not network.edges


def test_repeated_measures_count_for_about_as_many_rows_as_subjects():
    network = case("repeated-measures")
    assert not network.confounders and len(network.edges) <= 2
    assert 50 < network.effective_rows < 180


@pytest.mark.parametrize("generator", ["five-point", "yes-no", "many-zeros", "noisy", "counts"])
def test_coarse_and_noisy_columns_are_no_hidden_cause(generator):
    tables = [simulate(generator, n, variables=12, confounders=0).table for n in range(8)]
    # The limits are 25% for counts, and 10% or less for the others.
    assert sum(bool(discover(table, 0).confounders) for table in tables) <= 1 + (
        generator == "counts"
    )


def test_the_error_of_measurement_is_estimated_and_weights_are_corrected_for_it():
    random = np.random.default_rng(0)
    true = random.normal(size=(5000, 8))
    for node in range(1, 8):
        true[:, node] = 0.9 * true[:, node - 1] + np.sqrt(0.19) * true[:, node]
    network = discover(pd.DataFrame(true + random.normal(0, 1 / 3, true.shape)).add_prefix("x"), 0)
    assert not network.confounders and len(network.edges) == 7
    np.testing.assert_allclose(list(network.measurement_error.values()), [0.1] * 8, atol=0.02)
    np.testing.assert_allclose([edge.weight for edge in network.edges], 0.9, atol=0.03)


def test_wild_cells_are_no_hidden_cause():
    for number in range(4):
        table, random = (
            simulate("standardised", number, confounders=0).table,
            np.random.default_rng(0),
        )
        slips = (random.random(table.shape) < 0.005) * random.normal(0, 15, table.shape)
        assert not discover(table + slips, 0).confounders


@pytest.mark.parametrize("children", [15, 40])
def test_an_observed_hub_is_not_copied_as_a_cause(children):
    random = np.random.default_rng(0)
    hub = random.normal(size=(1000, 1))
    effects = hub + random.normal(size=(1000, children))
    table = pd.DataFrame(np.hstack([hub, effects])).add_prefix("x")
    network = discover(table, 0)
    assert not network.confounders and len(network.edges) == children


def test_a_cause_that_one_column_measures_almost_exactly_is_flagged():
    random = np.random.default_rng(0)
    noise = random.normal(size=(5000, 6)) * [0.07, 0.2, 0.2, 0.2, 0.2, 0.2]
    table = pd.DataFrame(random.normal(size=(5000, 1)) + noise).add_prefix("x")
    (found,) = discover(table, 0).confounders
    assert found.collapsed_onto == "x0"


def test_an_undecidable_model_is_given_whole_with_its_values():
    random = np.random.default_rng(0)
    causes = random.normal(size=(1000, 3))
    table = pd.DataFrame(causes.repeat(3, axis=1) + 0.7 * random.normal(size=(1000, 9)))
    network = discover(table.add_prefix("x"), 0)
    assert not network.confounders and len(network.undecided) == 3
    assert {len(each.children) for each in network.undecided} == {3}
    likeness = np.abs(np.corrcoef(causes.T, network.undecided_values.T)[:3, 3:])
    assert (likeness.max(axis=1) > 0.9).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_big_five_are_found_with_every_seed(seed):
    task = published("big-five")
    network = discover(task.table, seed)
    assert len(network.confounders) == 5
    for trait in task.truth.confounders:
        assert any(set(trait.children) <= set(each.children) for each in network.confounders)
    assert score(task.truth, network)["f1_conf"] > 0.85


@pytest.mark.parametrize("name", ["airfoil", "yacht", "concrete"])
def test_real_experiments_have_no_hidden_cause(name):
    assert not discover(published(name).table, 0).confounders


def test_an_interrupt_does_not_wait_for_the_running_step_and_ends_the_fit(request):
    # A shell starts background jobs with this signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    watch, released, ended = progress.Progress(), threading.Event(), threading.Event()

    def fit():
        _thread.interrupt_main()
        released.wait(30)
        try:
            watch.check()
        except BaseException:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        watch.run(fit)
    assert not ended.is_set()
    released.set()
    assert ended.wait(30)
