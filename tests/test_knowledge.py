import argparse
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiddencause.cli.knowledge_options import add_knowledge_options, knowledge_arguments
from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge

NAMES = list("abcd")


def edges(flags, names=NAMES):
    return {names[cause] + names[effect] for cause, effect in np.argwhere(flags)}


def from_text(tmp_path, text):
    (tmp_path / "prior.txt").write_bytes(text.encode())
    return Knowledge.of(tmp_path / "prior.txt")


@pytest.mark.parametrize(
    ("arguments", "forbidden"),
    [
        ({}, ""),
        ({"exogenous": ["a", "B"]}, "ba ca da ab cb db"),
        ({"outcomes": "d"}, "da db dc"),
        ({"tiers": [["a", "b"], [], ["c"]]}, "ca cb"),
        ({"forbid": [("a", "b")], "require": [("b", "a")]}, "ab"),
    ],
)
def test_what_each_option_rules_out(arguments, forbidden):
    knowledge = Knowledge.of(**arguments)
    assert edges(knowledge.forbidden(NAMES)) == set(forbidden.split())
    assert edges(knowledge.required(NAMES)) == set(map("".join, arguments.get("require", [])))
    assert bool(knowledge) == bool(arguments)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 2), min_size=4, max_size=4), st.permutations(NAMES))
def test_tiers_follow_their_definition_under_any_names(numbers, shuffled):
    tier = dict(zip(NAMES, numbers, strict=True))
    knowledge = Knowledge.of(tiers=[[name for name in NAMES if tier[name] == n] for n in range(3)])
    later = {a + b for a, b in permutations(NAMES, 2) if tier[a] > tier[b]}
    assert edges(knowledge.forbidden(shuffled), shuffled) == later
    hidden = {name: f"V{number}" for number, name in enumerate(shuffled)}
    assert edges(knowledge.renamed(hidden).forbidden(list(hidden.values())), shuffled) == later
    kept = shuffled[:3]
    assert edges(knowledge.among(kept).forbidden(kept), kept) == {
        edge for edge in later if shuffled[3] not in edge
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outcomes": ["dd"]}, "Unknown variable 'dd'.*Did you mean 'd'"),
        ({"exogenous": "a", "outcomes": "a"}, "both exogenous and an outcome"),
        ({"tiers": [["a"], ["b", "a"]]}, "'a' is in more than one tier"),
        ({"tiers": ["a", "b"]}, "list of lists"),
        ({"forbid": ("a", "b")}, "pairs"),
        ({"require": [("a", "b")], "forbid": [("a", "b")]}, "also forbidden"),
        ({"require": [("a", "b")], "exogenous": ["b"]}, "'b' is exogenous"),
        ({"require": [("a", "b")], "outcomes": ["a"]}, "'a' is an outcome"),
        ({"require": [("a", "b")], "tiers": [["b"], ["a"]]}, "later tier"),
        ({"require": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle"),
        ({"require": [("a", "a")]}, "cycle"),
        ({"knowledge": "absent.txt"}, "Cannot read absent.txt"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Knowledge.of(**arguments).resolved(NAMES)


def test_tetrads_format(tmp_path):
    text = "\ufeff/knowledge\naddtemporal\n\n1*-  a b\n2\tc \n3 d\n4 \n\n// A note\n"
    text += "forbiddirect\nb c\n\nrequiredirect\na c\nrequiredgroup\nc\nd"
    knowledge = from_text(tmp_path, text.replace("\n", "\r\n"))
    assert edges(knowledge.forbidden(NAMES)) == set(map("".join, permutations(NAMES, 2))) - {
        "ac",
        "cd",
    }
    assert edges(knowledge.required(NAMES)) == {"ac", "cd"}


def test_wildcards_and_names_with_spaces(tmp_path):
    knowledge = from_text(tmp_path, 'addtemporal\n1* q*\n2 arm.girth "leg girth"')
    resolved = knowledge.resolved(["q1", "q2", "arm girth", "leg girth"])
    assert resolved.tiers == (("q1", "q2"), ("arm girth", "leg girth"))
    assert resolved.forbid == (("q1", "q2"), ("q2", "q1"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no knowledge"),
        ("a,b\n1,2", "Line 1 .* Tetrad's format"),
        ("addtemporal\na b", "Line 2 .* number of a tier"),
        ("forbiddirect\na --> b", "Line 2 .* a cause and an effect"),
        ("forbiddengroup\na b", "no line of effects"),
    ],
)
def test_a_malformed_file_names_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_the_options():
    parser = argparse.ArgumentParser()
    add_knowledge_options(parser)
    line = "--exogenous a --tier a b --tier c --outcomes c d --forbid a b --require b c"
    assert Knowledge.of(**knowledge_arguments(parser.parse_args(line.split()))) == Knowledge(
        ("a",), ("c", "d"), (("a", "b"), ("c",)), (("a", "b"),), (("b", "c"),)
    )
    assert not Knowledge.of(**knowledge_arguments(parser.parse_args([])))
