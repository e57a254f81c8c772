import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given as for_any
from hypothesis import settings, strategies

from hiddencause import InputError
from hiddencause.cli import main
from hiddencause.network import Confounder, Edge, Network


def confounded(seed, rows=600):
    """H drives a, b, c, x and y; x acts on y directly (0.3) and through m (0.5 times 0.8)."""
    h, *noise = np.random.default_rng(seed).standard_normal((7, rows))
    a, b, c, x = (h + each for each in noise[:4])
    m = 0.5 * x + noise[4]
    table = pd.DataFrame({"a": a, "b": b, "c": c, "x": x, "m": m})
    table["y"] = 0.3 * x + 0.8 * m + h + noise[5]
    edges = (Edge("x", "m"), Edge("m", "y"), Edge("x", "y"))
    return table, Network(tuple(table), edges, (Confounder(tuple("abcxy")),))


def test_an_effect_is_the_sum_over_paths_and_the_naive_one_is_least_squares(given):
    table, network = confounded(0)
    result = given(table, network)
    effect, (first, second, direct) = result.effect("x", "y"), result.edges["weight"]
    assert effect.estimate == pytest.approx(direct + first * second)
    assert effect.low < 0.7 < effect.high < effect.ignoring_hidden and not effect.ambiguous
    assert effect.ignoring_hidden == pytest.approx(np.polyfit(table.x, table.y, 1)[0])
    assert "ignores hidden causes" in str(effect)


def test_a_single_path_has_the_interval_of_its_edge(given):
    result = given(*confounded(1))
    for (source, target), row in (
        ("xm", result.edges.iloc[0]),
        (("H1", "a"), result.loadings.iloc[0]),
    ):
        effect = result.effect(source, target)
        assert (effect.low, effect.high) == pytest.approx((row.low, row.high))
    backwards = result.effect("y", "x")
    assert (backwards.estimate, backwards.low, backwards.high) == (0, 0, 0)


def test_the_standard_error_is_the_scatter_of_the_estimates(given):
    effects = [given(*confounded(seed, 300)).effect("x", "y") for seed in range(60)]
    errors = [(each.estimate - 0.7) / each.standard_error for each in effects]
    assert 0.8 < np.std(errors) < 1.2 and abs(np.mean(errors)) < 0.3


def test_equivalent_graphs_give_a_range_without_the_collider(given):
    a, *noise = np.random.default_rng(0).standard_normal((4, 500))
    x = a + noise[0]
    b = x + noise[1]
    table = pd.DataFrame({"a": a, "x": x, "b": b, "y": a + b + noise[2]})
    edges = (Edge("a", "x", "---"), Edge("x", "b", "---"), Edge("a", "y"), Edge("b", "y"))
    effect = given(table, Network(tuple(table), edges)).effect("x", "y")
    # x causes both, or has one parent. With two, its effect would be 0.
    assert effect.ambiguous and effect.range == pytest.approx((0.5, 1.5), abs=0.1)
    assert effect.low < effect.range[0] and effect.range[1] < effect.high
    assert "disagree" in str(effect)


@settings(max_examples=10, deadline=None, derandomize=True)
@for_any(strategies.permutations("abcxmy"), strategies.integers(-8, 8), strategies.booleans())
def test_order_and_units_do_not_matter(given, order, power, flipped):
    table, network = confounded(2, 200)
    factor = 10.0**power * (-1) ** flipped
    other = table.assign(x=table.x * factor + 3 * factor)[order]
    plain, changed = given(table, network), given(other, network)
    assert changed.effect("x", "y").estimate * factor == pytest.approx(
        plain.effect("x", "y").estimate, rel=1e-3
    )
    assert changed.fit.chi_square == pytest.approx(plain.fit.chi_square, rel=1e-4)


@pytest.mark.parametrize(("ends", "message"), [("xx", "two different"), (("x", "yy"), "mean 'y'")])
def test_a_wrong_name_is_refused(given, ends, message):
    with pytest.raises(InputError, match=message):
        given(*confounded(0)).effect(*ends)


def test_the_command_gives_effects_and_loses_nothing_to_a_wrong_name(tmp_path, capsys):
    confounded(3)[0].drop(columns="y").to_csv(tmp_path / "table.csv", index=False)
    options = ["--json", "--effect", "x", "m", "--effect", "x", "z", "--graph", f"{tmp_path}/g.R"]
    assert main(["discover", f"{tmp_path}/table.csv", *options]) == 2
    printed = capsys.readouterr()
    (effect,) = json.loads(printed.out, parse_constant=pytest.fail)["effects"]
    assert effect["low"] < 0.5 < effect["high"] and "'z'" in printed.err
    assert "sem(model" in (tmp_path / "g.R").read_text()


@pytest.mark.parametrize("confounded_too", [False, True])
def test_an_effect_that_the_graph_misses_is_inside_the_interval(given, confounded_too):
    covered = []
    for seed in range(20):
        table, network = confounded(seed)
        table["z"] = 0.08 * table.x + np.random.default_rng(100 + seed).standard_normal(len(table))
        causes = network.confounders if confounded_too else ()
        effect = given(table, Network(tuple(table), network.edges, causes)).effect("x", "z")
        assert effect.estimate == 0 and effect.high - effect.low < 0.35
        covered.append(effect.low <= 0.08 <= effect.high)
    assert sum(covered) >= 17
