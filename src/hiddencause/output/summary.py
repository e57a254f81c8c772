"""An answer in words, for a terminal."""

from collections.abc import Sequence
from itertools import groupby, takewhile

import pandas as pd

from hiddencause.inference.digits import number
from hiddencause.inference.fit_indices import Fit
from hiddencause.network import Confounder, Edge, Network
from hiddencause.output.findings import Findings
from hiddencause.output.footnotes import footnotes
from hiddencause.output.naming import EDGE_MEANINGS, cause_edges, hidden_names, undecided_names
from hiddencause.output.text import WIDTH, aligned, flowed, wrapped
from hiddencause.stability import Stability
from hiddencause.tables.phrases import counted, listed

#: With more loadings and edges than this, each gets a few characters and not a line.
_MOST_IN_FULL = 20
_MOST_SLOPES = 24
_MOST_UNDECIDED = 3
#: A variable outside a confounder is mentioned if it joins in this share of the resamples.
_OFTEN = 0.2


def summarise(findings: Findings) -> str:
    network = findings.network
    brief = len(findings.loadings) + len(network.edges) > _MOST_IN_FULL
    causes = [_confounder(findings, at, brief) for at in range(len(network.confounders))]
    sections = [
        _headline(findings),
        *([[line for cause in causes for line in cause]] if brief else causes),
        _related_causes(network),
        _undecided(network, findings.stability),
        _edges(findings, brief),
        _fit(findings.numbers.fit) if findings.numbers else [],
        wrapped(" ".join(footnotes(findings, brief)), ""),
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def _headline(findings: Findings) -> list[str]:
    network = findings.network
    pairs = sum(edge.kind == "<->" for edge in network.edges)
    found = [counted(len(network.confounders), "hidden common cause")]
    if not network.confounders:
        found = [counted(pairs, "confounded pair") if pairs else "no hidden common cause"]
    if network.undecided:
        found.append(counted(len(network.undecided), "undecided candidate"))
    found.append(counted(len(network.edges) - pairs, "other edge" if pairs else "edge"))
    size = f"{counted(len(network.variables), 'variable')} and {counted(findings.rows, 'row')}"
    if not network.comparison:
        return wrapped(f"{findings.method} found {listed(found)} in {size}.", "")
    lead, free = network.comparison.lead, network.comparison.free_causes
    return wrapped(
        f"{findings.method} fitted your hypothesis, with {listed(found)}, to {size}. It is "
        f"{abs(lead):,.1f} nats {'better' if lead >= 0 else 'worse'} than the free answer, which "
        f"has {counted(free, 'hidden common cause')}.",
        "",
    )


def _confounder(findings: Findings, at: int, brief: bool) -> list[str]:
    name, cause = hidden_names(findings.network)[at], findings.network.confounders[at]
    children = listed(cause.children, len(cause.children))
    grouping = f", with {cause.groups} groups of rows" if cause.groups else ""
    opening = f"{name} is a hidden common cause of {children}{grouping}."
    remarks, shares = _remarks(findings, name, cause), []
    if findings.stability:
        recurrence = findings.stability.confounders[at]
        members = dict(recurrence.members)
        shares = [f"{members.pop(child):.0%}" for child in cause.children]
        joiners = [f"{other} ({share:.0%})" for other, share in members.items() if share >= _OFTEN]
        joined = f", sometimes with {listed(joiners)}" if joiners else ""
        remarks.append(f"Found in {recurrence.found:.0%} of the resamples{joined}.")
    if brief:
        lines = wrapped(" ".join([opening, *remarks]), "")
    else:
        lines = wrapped(opening, "") + wrapped(" ".join(remarks))

    table = findings.loadings[findings.loadings["cause"] == name]
    more = {"stability": shares} if shares else {}
    if cause.intervals:
        ends = (cause.intervals.get(child, ()) for child in cause.children)
        more["posterior 95%"] = [" to ".join(map(number, each)) for each in ends]
    if cause.group_means:
        lines += _group_means(cause, more)
    elif cause.loadings or shares:
        if findings.numbers and not brief:
            explained = findings.numbers.refit.explained_variance
            more = {"explained": [f"{explained[child]:.0%}" for child in cause.children]} | more
        lines += _slopes({"child": list(cause.children)}, table, "loading", more, brief)
    if cause.alternative and not brief:
        lines += wrapped(f"The best explanation without {name} draws {_arrows(cause.alternative)}.")
    return lines


def _remarks(findings: Findings, name: str, cause: Confounder) -> list[str]:
    remarks = [] if cause.evidence is None else [f"Evidence:\xa0{cause.evidence:,.1f}\xa0nats."]
    if findings.numbers and cause.kind == "normal":
        remarks.append(f"Reliability:\xa0{findings.numbers.reliability[name]:.2f}.")
    if cause.parents:
        parents = (
            parent if weight is None else f"{parent} (weight {number(weight)})"
            for parent, weight in cause.parents.items()
        )
        remarks.append(f"It depends on {listed(parents)}.")
    names = hidden_names(findings.network)
    if close := [each for each in findings.follows if names[each.cause] == name]:
        columns = (f"{each.column} (correlation {each.correlation:.2f})" for each in close)
        remarks.append(f"It follows {listed(columns, 3)}.")
    if column := cause.collapsed_onto:
        remarks.append(f"Caution: it is hardly distinct from {column}, which may be the cause.")
    return remarks


def _group_means(cause: Confounder, more: dict[str, list[str]]) -> list[str]:
    means = [cause.group_means[child] for child in cause.children]
    by_group = enumerate(zip(*means, strict=True))
    columns = {f"mean in {group}": list(map(number, each)) for group, each in by_group}
    lines = aligned({"child": list(cause.children)} | columns | more)
    return lines[: _MOST_SLOPES + 1] + _omitted(len(means) - _MOST_SLOPES)


def _slopes(
    names: dict[str, list[str]],
    table: pd.DataFrame,
    slope: str,
    more: dict[str, list[str]],
    brief: bool,
) -> list[str]:
    """Loadings or weights: all with their errors, or the strongest on the standardised scale."""
    standardised = [_share(each) for each in table["standardised"]]
    if not brief:
        ends = zip(map(number, table["low"]), map(number, table["high"]), strict=True)
        columns = {
            slope: list(map(number, table[slope])),
            "standard error": list(map(number, table["standard_error"])),
            "95% interval": [low and f"{low} to {high}" for low, high in ends],
            "standardised": standardised,
        }
        return aligned(names | columns | more)
    reaches = (table["high"] - table[slope]) * table["standardised"] / table[slope]
    values = standardised if any(standardised) else list(map(number, table[slope]))
    cells = [*names.values(), values, [each and f"±{each}" for each in map(_share, reaches)]]
    sizes = table["standardised"].abs().fillna(2).to_numpy()
    shown = sorted((-sizes).argsort(kind="stable")[:_MOST_SLOPES])
    lines = flowed([[column[at] for at in shown] for column in (*cells, *more.values())])
    return lines + _omitted(len(table) - len(shown))


def _related_causes(network: Network) -> list[str]:
    names, lines = hidden_names(network), []
    if network.cause_correlations:
        columns = {"": names[1:]}
        for at, name in enumerate(names[:-1]):
            below = enumerate(network.cause_correlations[1:], 1)
            columns[name] = [_share(row[at]) if place > at else "" for place, row in below]
        lines = ["Correlations of the hidden causes", *aligned(columns)]
        if len(lines[1]) > WIDTH:
            lines = ["The hidden causes are correlated; --json has the numbers."]
    if network.cause_links:
        lines += wrapped(f"Links: {_arrows(cause_edges(network))}.")
    return lines


def _undecided(network: Network, stability: Stability | None) -> list[str]:
    candidates, names = network.undecided, undecided_names(network)
    if not candidates:
        return []
    lines = ["Undecided: these may share a hidden cause, but the data do not establish it."]
    # The causes of a runner-up model come first and share their evidence, so none of them is cut.
    together = len([*takewhile(lambda each: each.evidence == candidates[0].evidence, candidates)])
    shown = candidates[: max(together, _MOST_UNDECIDED)]
    for reason, group in groupby(enumerate(shown), lambda each: each[1].reason):
        for at, candidate in group:
            remarks = [listed(candidate.children, 20)]
            if candidate.evidence is not None:
                remarks.append(f"evidence {candidate.evidence:,.1f} nats")
            if stability:
                remarks.append(f"accepted in {stability.undecided[at].found:.0%} of the resamples")
            lines += wrapped(f"{names[at]}: {'; '.join(remarks)}.")
        if reason:
            lines += wrapped(f"Reason: {reason.rstrip('.')}.", "    ")
    return lines + _omitted(len(candidates) - len(shown))


def _edges(findings: Findings, brief: bool) -> list[str]:
    edges, table = findings.network.edges, findings.edges
    if not edges:
        return []
    more = {"shape": ["curved" if each else "" for each in table["curved"]]}
    if findings.stability:
        more["linked"] = [f"{share:.0%}" for share in findings.stability.linked]
        more["same kind"] = [f"{share:.0%}" for share in findings.stability.same_kind]
    kinds = {edge.kind for edge in edges}
    key = "; ".join(f"{kind} {text}" for kind, text in EDGE_MEANINGS.items() if kind in kinds)
    if brief and findings.stability:
        key += "; percentages: linked, same kind"
    names = {"edge": [f"{edge.source} {edge.kind} {edge.target}" for edge in edges]}
    return wrapped(f"Edges ({key})", "") + _slopes(names, table, "weight", more, brief)


def _fit(answer: Fit) -> list[str]:
    fits = {"this answer": answer}
    if answer.without_hidden_causes:
        fits["best without hidden causes"] = answer.without_hidden_causes
    columns = {
        "Fit": list(fits),
        "chi-square": [_share(each.chi_square, 1) for each in fits.values()],
        "df": [f"{each.degrees_of_freedom:,}" for each in fits.values()],
        "RMSEA": [_share(each.rmsea, 3) for each in fits.values()],
        "CFI": [_share(each.cfi, 3) for each in fits.values()],
        "SRMR": [_share(each.srmr, 3) for each in fits.values()],
        "parameters": [f"{each.parameters:,}" for each in fits.values()],
    }
    return [line.lstrip() for line in aligned(columns)]


def _share(value: float, digits: int = 2) -> str:
    return "" if pd.isna(value) else f"{value:z,.{digits}f}"


def _arrows(edges: Sequence[Edge]) -> str:
    return listed((f"{edge.source}\xa0{edge.kind}\xa0{edge.target}" for edge in edges), 20)


def _omitted(count: int) -> list[str]:
    return [f"    and {count:,} more, which --json lists."] if count > 0 else []
