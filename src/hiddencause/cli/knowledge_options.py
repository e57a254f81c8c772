"""The options for prior knowledge, which mean the same in every command."""

import argparse
from typing import Any


def add_knowledge_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("prior knowledge").add_argument
    names: dict[str, Any] = {"metavar": "NAME", "nargs": "+"}
    add("--exogenous", **names, action="extend", help="nothing causes these, such as sex")
    add("--outcomes", **names, action="extend", help="these cause nothing, such as death")
    add(
        "--tiers",
        "--tier",
        **names,
        action="append",
        help="one tier; repeat it, earliest first. No edge leads to an earlier tier",
    )
    pair: dict[str, Any] = {"metavar": ("CAUSE", "EFFECT"), "nargs": 2, "action": "append"}
    add("--forbid", **pair, help="rule out this direct edge (repeatable)")
    add("--require", **pair, help="keep this direct edge (repeatable)")
    add("--knowledge", metavar="FILE", help="tiers and edges in Tetrad's format")


def knowledge_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The options as the keywords of `Knowledge.of`, which the library's functions share."""
    options = ("knowledge", "exogenous", "outcomes", "tiers", "forbid", "require")
    return {option: getattr(args, option) for option in options}
