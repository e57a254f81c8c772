"""The quick check of a method: is its answer well formed, repeatable and blind to column order?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hiddencause.datasets.synthetic import simulate
from hiddencause.methods.anonymous import neutral_names
from hiddencause.network import DIRECTED_KINDS, Network
from hiddencause.suite.execution.isolation import Outcome
from hiddencause.suite.execution.runner import Runner
from hiddencause.suite.planning.method_spec import MethodSpec

_GENERATOR = "sparse"
_SEED = 1
_VARIABLES = 8


@dataclass(frozen=True)
class Finding:
    quality: str
    passed: bool
    detail: str = ""


def check(spec: MethodSpec) -> Iterator[Finding]:
    size = min(_VARIABLES, spec.max_variables or _VARIABLES)
    table = simulate(_GENERATOR, 0, variables=size, rows=500, children=max(2, size // 2)).table
    table.columns = neutral_names(size)
    with Runner(spec) as runner:
        first = runner.run(table, _SEED, _GENERATOR)
        if first.status != "ok":
            yield _failure("well formed", first)
            return
        answer = first.value
        counts = f"{len(answer.edges)} edge(s) and {len(answer.confounders)} confounder(s)"
        yield Finding("well formed", True, f"{counts} on {size} variables, {first.seconds:.2f} s")
        # A reversal shows any reliance on the order, and a shuffle any on who is next to whom.
        orders = [np.arange(size)[::-1], np.random.default_rng(0).permutation(size)]
        reordered = [runner.run(table.iloc[:, order], _SEED, _GENERATOR) for order in orders]
        again = runner.run(table, _SEED, _GENERATOR)
    with Runner(spec) as runner:
        elsewhere = runner.run(table, _SEED, _GENERATOR)
    yield _comparison("repeatable for one seed", answer, [again, elsewhere])
    yield _comparison("unchanged by column order", answer, reordered)


def _failure(quality: str, outcome: Outcome) -> Finding:
    return Finding(quality, False, f"{outcome.status}: {outcome.reason}\n{outcome.output}".strip())


def _comparison(quality: str, answer: Network, others: list[Outcome]) -> Finding:
    for other in others:
        if other.status != "ok":
            return _failure(quality, other)
        if differing := sorted(_claims(answer) ^ _claims(other.value)):
            return Finding(quality, False, f"only one answer has {'; '.join(differing[:4])}")
    return Finding(quality, True)


def _claims(network: Network) -> set[str]:
    claims = {f"a confounder of {', '.join(sorted(each.children))}" for each in network.confounders}
    for edge in network.edges:
        ends = [edge.source, edge.target]
        claims.add(f" {edge.kind} ".join(ends if edge.kind in DIRECTED_KINDS else sorted(ends)))
    return claims
