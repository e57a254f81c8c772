"""A network in words, for a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import groupby, takewhile

from hiddencause.network import Confounder, Edge, Network
from hiddencause.output.naming import EDGE_MEANINGS, cause_edges, hidden_names, undecided_names
from hiddencause.stability import Recurrence, Stability
from hiddencause.tables.phrases import counted, listed, printable

_WIDTH = 100
_MOST_EDGES = 100
_MOST_UNDECIDED = 3
#: A variable outside a confounder is mentioned if it joins in this share of the resamples.
_OFTEN = 0.2
#: Effective rows are mentioned below this share of the rows.
_WELL_BELOW = 0.8


def summarise(network: Network, method: str, rows: int, stability: Stability | None) -> str:
    network = network.renamed({name: printable(name) for name in network.variables})
    sections = [_headline(network, method, rows)]
    for at, name in enumerate(hidden_names(network)):
        recurrence = stability.confounders[at] if stability else None
        sections.append(_confounder(name, network.confounders[at], recurrence))
    sections.append(_related_causes(network))
    if network.undecided:
        sections.append(_undecided(network, stability))
    if network.edges:
        sections.append(_edges(network, stability))
    sections.append(_footnotes(network, rows, stability))
    return "\n\n".join("\n".join(section) for section in sections if section)


def _headline(network: Network, method: str, rows: int) -> list[str]:
    pairs = sum(edge.kind == "<->" for edge in network.edges)
    findings = [counted(len(network.confounders), "hidden common cause")]
    if not network.confounders:
        findings = [counted(pairs, "confounded pair") if pairs else "no hidden common cause"]
    if network.undecided:
        findings.append(counted(len(network.undecided), "undecided candidate"))
    findings.append(counted(len(network.edges) - pairs, "other edge" if pairs else "edge"))
    size = f"{counted(len(network.variables), 'variable')} and {counted(rows, 'row')}"
    return _wrapped(f"{method} found {listed(findings)} in {size}.", "")


def _confounder(name: str, confounder: Confounder, recurrence: Recurrence | None) -> list[str]:
    children = confounder.children
    lines = _wrapped(f"{name} is a hidden common cause of {listed(children, len(children))}.", "")
    if confounder.evidence is not None:
        lines.append(f"  Evidence: {confounder.evidence:,.1f} nats.")
    if column := confounder.collapsed_onto:
        lines += _wrapped(
            f"Caution: {name} is hardly distinct from {column}, which may be the cause."
        )
    columns = {"child": list(children)}
    if confounder.loadings:
        columns["loading"] = [_number(confounder.loadings.get(child)) for child in children]
    if confounder.intervals:
        ends = (confounder.intervals.get(child, ()) for child in children)
        columns["95% interval"] = [" to ".join(map(_number, each)) for each in ends]
    if recurrence:
        members = {printable(member): share for member, share in recurrence.members.items()}
        columns["stability"] = [f"{members.pop(child):.0%}" for child in children]
        joiners = [f"{other} ({share:.0%})" for other, share in members.items() if share >= _OFTEN]
        joined = f", sometimes with {listed(joiners)}" if joiners else ""
        lines += _wrapped(f"Found in {recurrence.found:.0%} of the resamples{joined}.")
    if len(columns) > 1:
        lines += _aligned(columns)
    if confounder.alternative:
        lines += _with_edges(
            f"The best explanation without {name} draws {{}}.", confounder.alternative
        )
    return lines


def _related_causes(network: Network) -> list[str]:
    names, lines = hidden_names(network), []
    if network.cause_correlations:
        columns = {"": names[1:]}
        for at, name in enumerate(names[:-1]):
            below = enumerate(network.cause_correlations[1:], 1)
            columns[name] = [f"{row[at]:.2f}" if place > at else "" for place, row in below]
        lines = ["Correlations of the hidden causes", *_aligned(columns)]
        if len(lines[1]) > _WIDTH:
            lines = ["The hidden causes are correlated; --json has the numbers."]
    if network.cause_links:
        lines += _with_edges("Links among the hidden causes: {}.", cause_edges(network))
    return lines


def _with_edges(sentence: str, edges: Sequence[Edge]) -> list[str]:
    # No-break spaces keep each edge on one line.
    arrows = listed((_arrow(each).replace(" ", "\xa0") for each in edges), 20)
    return [line.replace("\xa0", " ") for line in _wrapped(sentence.replace("{}", arrows))]


def _undecided(network: Network, stability: Stability | None) -> list[str]:
    lines = ["Undecided: these may share a hidden cause, but the data do not establish it."]
    candidates, names = network.undecided, undecided_names(network)
    # The causes of a runner-up model come first and share a reason, so that none of them is cut.
    together = len([*takewhile(lambda each: each.reason == candidates[0].reason, candidates)])
    shown = candidates[: max(together, _MOST_UNDECIDED)]
    for reason, group in groupby(enumerate(shown), lambda each: each[1].reason):
        for at, candidate in group:
            remarks = [listed(candidate.children, 20)]
            if candidate.evidence is not None:
                remarks.append(f"evidence {candidate.evidence:,.1f} nats")
            if stability:
                remarks.append(f"accepted in {stability.undecided[at].found:.0%} of the resamples")
            lines += _wrapped(f"{names[at]}: {'; '.join(remarks)}.")
        if reason:
            lines += _wrapped(f"Reason: {reason.rstrip('.')}.", "    ")
    return lines + _omitted(len(candidates) - len(shown))


def _edges(network: Network, stability: Stability | None) -> list[str]:
    edges = network.edges[:_MOST_EDGES]
    columns = {"edge": list(map(_arrow, edges))}
    if any(edge.weight is not None for edge in edges):
        columns["weight"] = [_number(edge.weight) for edge in edges]
    if stability:
        columns["linked"] = [f"{share:.0%}" for share in stability.linked[:_MOST_EDGES]]
        columns["same kind"] = [f"{share:.0%}" for share in stability.same_kind[:_MOST_EDGES]]
    kinds = {edge.kind for edge in edges}
    key = "; ".join(f"{kind} {text}" for kind, text in EDGE_MEANINGS.items() if kind in kinds)
    omitted = _omitted(len(network.edges) - _MOST_EDGES)
    return _wrapped(f"Edges ({key})", "") + _aligned(columns) + omitted


def _footnotes(network: Network, rows: int, stability: Stability | None) -> list[str]:
    notes = []
    if any(each.loadings for each in network.confounders):
        notes.append("A loading is the change in a child for one standard deviation of its cause.")
    if any(edge.weight is not None for edge in network.edges):
        notes.append(
            "A weight is the change on the right per unit on the left, all else held fixed."
        )
    for scale in dict.fromkeys(network.transforms.values()):
        names = listed((name for name, each in network.transforms.items() if each == scale), 20)
        notes.append(f"Fitted as {scale}, so their numbers are average slopes: {names}.")
    if errors := network.measurement_error:
        shares = dict.fromkeys(f"{end(errors.values()):.0%}" for end in (min, max))
        everywhere = len(errors) == len(network.variables)
        notes.append(
            f"Taken as rounding or measurement error: {' to '.join(shares)} of the variance of "
            f"{'each column' if everywhere else listed(errors)}. Weights and loadings are those "
            "of the true values."
        )
    if network.effective_rows and network.effective_rows < _WELL_BELOW * rows:
        notes.append(
            f"The model holds only roughly, so the {rows:,} rows count as "
            f"{network.effective_rows:,.0f} effective rows."
        )
    if stability:
        notes.append(f"Percentages are shares of {counted(stability.resamples, 'resample')}.")
    if network.confounders and network.confidence is not None:
        notes.append(f"Confidence: {network.confidence:.2g} of the code length is saved.")
    return [line for note in notes for line in _wrapped(note, "")]


def _arrow(edge: Edge) -> str:
    return f"{edge.source} {edge.kind} {edge.target}"


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:#.3g}"


def _omitted(count: int) -> list[str]:
    return [f"  and {count:,} more, which --json lists."] if count > 0 else []


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def _aligned(columns: dict[str, list[str]]) -> list[str]:
    """A table with the first column flush left and the others flush right."""
    padded = []
    for at, (title, cells) in enumerate(columns.items()):
        width = max(map(len, [title, *cells]))
        padded.append([cell.rjust(width) if at else cell.ljust(width) for cell in (title, *cells)])
    return [f"    {'  '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
