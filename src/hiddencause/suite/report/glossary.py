"""What the report's measures and methods are, in a line each."""

from collections.abc import Iterable
from typing import Any

from hiddencause.methods.registry import METHODS
from hiddencause.suite.figures.contract import family
from hiddencause.suite.figures.theme import in_order

MEASURES = {
    "f1_conf": "How well the hidden causes and their children are found, from 0 to 1. Marks that "
    "leave confounding open, as the FCI family's often must, get no credit.",
    "precision_conf": "The share of the reported children that are true ones.",
    "recall_conf": "The share of the true children that are reported.",
    "recovery": "Between a recorded column that was taken away and the cause that follows it best.",
    "false_alarm": "The share of like tables without a hidden cause on which one is reported. A "
    "single <-> edge counts.",
    "false_alarm_3": "The same, counting only alarms that join three or more variables.",
    "f1_net": "How well all directed edges are found, the hidden causes' included, from 0 to 1.",
    "shd": "Structural Hamming distance: the pairs of nodes whose edge is wrong.",
    "sid": "Structural intervention distance: the pairs whose causal effect would come out wrong.",
    "seconds": "For one table, without imports and compilation.",
}


def describe_methods(names: Iterable[str], own: dict[str, dict[str, Any]]) -> dict[str, str]:
    """`own` is the config's `extra_methods`."""
    lines = {}
    for name in in_order(each if each in own else family(each) for each in names):
        if name in METHODS:
            lines[name] = METHODS[name].summary
        elif builtin := own.get(name, {}).get("builtin"):
            lines[name] = f"{builtin} with settings of your own."
        elif name in own:
            source = next(
                own[name][key] for key in ("python", "command", "answers") if key in own[name]
            )
            words = " ".join(map(str, source)) if isinstance(source, list) else source
            lines[name] = f"Your own method: {words}"
    return lines
