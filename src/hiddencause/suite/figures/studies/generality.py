"""Accuracy on tables whose traits are all drawn at random."""

from dataclasses import replace

from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.studies import comparison


def figure(runs: Runs) -> Rendered:
    rendered = comparison.figure(runs)
    opening = (
        "The test of generality. The generator varied draws the graph, the strengths, the noise "
        "and the departures from the linear model anew for each table, and is not for tuning."
    )
    return replace(rendered, caption=f"{opening} {rendered.caption}")
