"""A fitted model in the syntax of lavaan, the R package for structural equation models."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from hiddencause.inference.numbers import Numbers
from hiddencause.inference.refit import Refit
from hiddencause.tables.phrases import listed

# R's reserved words, which `read.csv` ends with a period.
_RESERVED = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN"
    "|NA(_(integer|real|character|complex)_)?"
)
#: Even in a comment, these could end the R string or start a new statement.
_UNSAFE = re.compile(r"""[^ -~]|[;"'\\]""")
#: With standard deviations further apart than this factor, lavaan loses its standard errors.
_WIDEST_SCALES = 300


def lavaan_model(numbers: Numbers, divisors: np.ndarray | None = None) -> str:
    """For `sem` or `cfa` with their default options, which is why some zeros are spelt out.

    `divisors` are those of the columns that lavaan will be given, if they are rescaled.
    """
    notes, refit = [], numbers.straight
    if numbers.refit.curved:
        notes.append(
            "# Curved edges are straight here, so the estimates differ somewhat from ours."
        )
    if divisors is None:
        divisors = np.ones(refit.columns)
        if (_divisors(refit) != 1).any():
            notes.append(
                "# These columns differ too much in scale for lavaan. The .R file rescales."
            )
    return "\n".join([*notes, *_Syntax(refit, divisors).lines()]) + "\n"


def lavaan_script(numbers: Numbers) -> str:
    """An R script that needs no data file, and gives our estimates, errors and fit indices."""
    refit, divisors = numbers.straight, _divisors(numbers.straight)
    names = ", ".join(f'"{name}"' for name in _Syntax(refit, divisors).names[: refit.columns])
    covariance = refit.sample.moments.covariance / np.outer(divisors, divisors)
    rows = (", ".join(map(repr, row)) for row in covariance.tolist())
    model = lavaan_model(numbers, divisors)
    cells = ",\n".join(f"  {row}" for row in rows)
    return (
        f"library(lavaan)\n\nmodel <- '\n{model}'\n\ncolumns <- c({names})\n"
        f"covariance <- matrix(c(\n{cells}\n), length(columns), "
        "dimnames = list(columns, columns))\n\n"
        f"fit <- sem(model, sample.cov = covariance, sample.nobs = {refit.sample.moments.rows}, "
        "sample.cov.rescale = FALSE)\n"
        "print(summary(fit, fit.measures = TRUE, standardized = TRUE, rsquare = TRUE))\n"
    )


def _divisors(refit: Refit) -> np.ndarray:
    """Powers of ten that bring the columns' scales together, if they lie too far apart."""
    deviations = refit.sample.moments.deviations
    if deviations.max() < _WIDEST_SCALES * deviations.min():
        return np.ones(len(deviations))
    return 10 ** np.trunc(np.log10(deviations))


def r_names(names: Iterable[str]) -> list[str]:
    """As `read.csv` spells a header in ASCII; so no name can be read as syntax."""
    names = list(names)
    valid = [re.sub(r"[^A-Za-z0-9_.]", ".", name) for name in names]
    valid = [name if re.match(r"[A-Za-z]", name) else f"X{name}" for name in valid]
    valid = [f"{name}." if _RESERVED.fullmatch(name) else name for name in valid]
    taken: set[str] = set()
    # A name that is valid as it stands keeps its spelling.
    for at in sorted(range(len(names)), key=lambda at: valid[at] != names[at]):
        stem, count = valid[at], 0
        while valid[at] in taken:
            count += 1
            valid[at] = f"{stem}.{count}"
        taken.add(valid[at])
    return valid


class _Syntax:
    def __init__(self, refit: Refit, divisors: np.ndarray) -> None:
        self.refit, self.divisors, paths = refit, divisors, refit.model.paths
        self.units = refit.units[: refit.columns] / divisors
        self.hidden = list(range(refit.columns, len(paths.arcs)))
        self.noisy = np.flatnonzero(paths.error).tolist()
        self.originals = [*(each.name for each in refit.sample.columns), *refit.hidden]
        self.names = r_names([*self.originals, *(f"{self.originals[n]}_true" for n in self.noisy)])
        #: What stands for each node in an equation.
        self.nodes = self.names[: len(paths.arcs)]
        for node, name in zip(self.noisy, self.names[len(paths.arcs) :], strict=True):
            self.nodes[node] = name
        self.arcs = paths.arcs.copy()
        among = self.arcs[refit.columns :]
        pairs = len(self.hidden) * (len(self.hidden) - 1) // 2
        #: Causes that are all linked are written as freely correlated.
        self.correlated = among[:, refit.columns :].sum() == pairs == among.sum()
        if self.correlated:
            among[:] = False

    def lines(self) -> Iterator[str]:
        refit, nodes, arcs, paths = self.refit, self.nodes, self.arcs, self.refit.model.paths
        yield from self._comments()
        for node in self.noisy:
            variance = paths.error[node] * self.units[node] ** 2
            yield f"{nodes[node]} =~ 1*{self.names[node]}"
            yield f"{self.names[node]} ~~ {_fixed(variance)}*{self.names[node]}"
        for cause in self.hidden:
            # lavaan makes the first loading positive, as we do the strongest.
            children = np.flatnonzero(arcs[: refit.columns, cause])
            children = children[np.argsort(-refit.model.weights[children, cause], kind="stable")]
            yield f"{nodes[cause]} =~ NA*{' + '.join(nodes[child] for child in children)}"
        for node in paths.modelled:
            if parents := [nodes[at] for at in np.flatnonzero(arcs[node, : refit.columns])]:
                yield f"{nodes[node]} ~ {' + '.join(parents)}"
        for node in np.flatnonzero(paths.given & ~arcs[:, : refit.columns].any(axis=0)).tolist():
            yield f"{nodes[paths.modelled[0]]} ~ 0*{nodes[node]}"
        yield from self._causes()
        for node in paths.modelled:
            if not arcs[node].any():
                yield f"{nodes[node]} ~~ {nodes[node]}"
        yield from self._zeros()

    def _comments(self) -> Iterator[str]:
        network, spelt = self.refit.network, dict(zip(self.originals, self.names, strict=False))
        for original, name in spelt.items():
            if name != original:
                yield f"# {name} is the column {_UNSAFE.sub('?', original)}"
        for name, divisor in zip(self.names, self.divisors, strict=False):
            if divisor != 1:
                yield f"# {name} is divided by {divisor:g}."
        if ranked := [spelt[name] for name in network.transforms]:
            yield f"# Fitted as normal scores: {listed(ranked, len(ranked))}."
        if loose := [edge for edge in network.edges if edge.kind == "---"]:
            pairs = (f"{spelt[edge.source]} to {spelt[edge.target]}" for edge in loose)
            yield f"# The data do not decide these directions: {listed(pairs, len(loose))}."

    def _causes(self) -> Iterator[str]:
        """Each has a variance of 1. For one with parents that takes a constraint on its noise."""
        nodes, arcs, model = self.nodes, self.arcs, self.refit.model
        if self.correlated:
            for at, cause in enumerate(self.hidden):
                others = "".join(f" + {nodes[other]}" for other in self.hidden[at + 1 :])
                yield f"{nodes[cause]} ~~ 1*{nodes[cause]}{others}"
            return
        prefix = "h"
        while any(re.fullmatch(rf"{prefix}[wvc][\d_]+", name) for name in self.names):
            prefix += "h"
        ancestors = (model.total_effects.round(12) != 0).sum(axis=1)
        defined: dict[str, str] = {}

        def covariance(first: int, second: int) -> str:
            first, second = sorted(
                (first, second), key=lambda at: (at in self.hidden, ancestors[at])
            )
            if second not in self.hidden:
                units = self.units[first] * self.units[second]
                return f"({_fixed(model.covariance[first, second] * units)})"
            if first == second or not arcs[second].any():
                return str(int(first == second))
            label = f"{prefix}c{first}_{second}"
            if label not in defined:
                defined[label] = explained(second, first)
            return label

        def explained(cause: int, other: int) -> str:
            parents = np.flatnonzero(arcs[cause]).tolist()
            return " + ".join(f"{prefix}w{cause}_{at}*{covariance(at, other)}" for at in parents)

        constraints = []
        for cause in self.hidden:
            name, parents = nodes[cause], np.flatnonzero(arcs[cause])
            if len(parents):
                terms = (f"{prefix}w{cause}_{at}*{nodes[at]}" for at in parents)
                yield f"{name} ~ {' + '.join(terms)}"
                constraints.append(f"{prefix}v{cause} == 1 - ({explained(cause, cause)})")
            yield f"{name} ~~ {f'{prefix}v{cause}' if len(parents) else 1}*{name}"
        yield from (f"{label} := {formula}" for label, formula in defined.items())
        yield from constraints

    def _zeros(self) -> Iterator[str]:
        """lavaan would correlate the latent variables without causes, and the last effects."""
        arcs, columns, latent = self.arcs, self.refit.columns, [*self.noisy, *self.hidden]
        roots = [node for node in latent if not arcs[node].any()]
        regressed = arcs.copy()
        regressed[:columns, columns:] = False
        last = regressed.any(axis=1) & ~regressed.any(axis=0) & ~(arcs & ~regressed).any(axis=1)
        zeros: dict[int, list[str]] = {}
        for group in (roots, np.flatnonzero(last).tolist()):
            for first, second in combinations(group, 2):
                if not (self.correlated and min(first, second) >= columns):
                    zeros.setdefault(first, []).append(f"0*{self.nodes[second]}")
        return (f"{self.nodes[node]} ~~ {' + '.join(terms)}" for node, terms in zeros.items())


def _fixed(value: float) -> str:
    return np.format_float_positional(value, 8, fractional=False, trim="-")
