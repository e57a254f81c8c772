"""What the numbers of an answer mean, and what they leave out."""

from collections.abc import Iterator

from hiddencause.inference.fit_indices import MOST_COMPARED
from hiddencause.inference.numbers import Numbers
from hiddencause.output.findings import Findings
from hiddencause.tables.phrases import counted, listed

#: Intervals that are wider by less than this factor need no remark.
_NOTICEABLE = 1.01


def footnotes(findings: Findings, standardised: bool = False) -> Iterator[str]:
    network = findings.network
    loadings = any(each.loadings and each.kind == "normal" for each in network.confounders)
    weights = any(edge.weight is not None for edge in network.edges)
    if standardised and findings.deviations and (loadings or weights):
        reach = ", ± half their 95% interval" if findings.numbers else ""
        yield f"Loadings and weights are standardised{reach}; --json has them in your units."
    else:
        if loadings:
            yield "A loading is the change in a child for one standard deviation of its cause."
        if weights:
            yield "A weight is the change on the right per unit on the left, all else held fixed."
    if minor := len(findings.minor_loadings):
        yield f"The model also has {counted(minor, 'minor loading')}, which --json lists."
    if findings.numbers:
        yield from _about_the_refit(findings.numbers)
    elif findings.obstacle and (loadings or weights):
        yield f"There are no standard errors, because {findings.obstacle}."
    rows = findings.numbers.refit.sample.moments.rows if findings.numbers else findings.rows
    if network.effective_rows and rows > _NOTICEABLE**2 * network.effective_rows:
        wider = ""
        if findings.numbers:
            wider = f", and intervals are {findings.numbers.refit.widening:.2f} times as wide"
        yield (
            f"The model holds only roughly, so the table counts as {network.effective_rows:,.0f} "
            f"effective rows{wider}."
        )
    for scale in dict.fromkeys(network.transforms.values()):
        names = listed((name for name, each in network.transforms.items() if each == scale), 8)
        yield f"Fitted as {scale}, so their numbers are average slopes: {names}."
    if errors := network.measurement_error:
        shares = dict.fromkeys(f"{end(errors.values()):.0%}" for end in (min, max))
        columns = listed(errors) if len(errors) <= 4 else counted(len(errors), "column")
        yield (
            f"The numbers are corrected for rounding or measurement error in {columns} "
            f"({' to '.join(shares)} of the variance)."
        )
    for reason, labels in findings.left_out.groupby(findings.left_out.to_numpy()):
        examples = listed(map(str, labels.index), 5)
        yield f"Left out as {reason}: {counted(len(labels), 'row')} ({examples})."
    if findings.stability:
        resamples = counted(findings.stability.resamples, "resample")
        yield f"Stability is a share of {resamples}."
    if network.confounders and network.confidence:
        yield (
            f"Confidence: {network.confidence:.2g}, which is the share of the code length that is "
            "saved, not a probability."
        )


def _about_the_refit(numbers: Numbers) -> Iterator[str]:
    refit = numbers.refit
    grouped = len(refit.hidden) < len(refit.causes)
    if refit.arrows:
        yield f"Intervals and fit take the graph{' and the groups' if grouped else ''} as given."
    if refit.causes and not numbers.fit.without_hidden_causes:
        yield f"A graph without hidden causes is fitted only up to {MOST_COMPARED} variables."
    if not refit.model.converged:
        yield "Caution: the estimates have not converged."
    if refit.uncertainty.unidentified:
        yield "Caution: the table does not identify the slopes that have no interval."
    if refit.curved:
        yield "A curved edge's weight is its straight part, and only that counts towards fit."
    if categorical := {e.source: 0 for e in refit.network.edges if not refit.is_amount(e.source)}:
        yield f"Categories have no single weight: {listed(categorical)}."
