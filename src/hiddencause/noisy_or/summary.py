"""A fitted model in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from hiddencause.tables.phrases import counted, listed, printable


def summarise(model: Mapping[str, Any]) -> str:
    """`model` is the result of `FittedModel.to_dict`."""
    untested = listed(printable(f"{source} -> {target}") for source, target in model["untested"])
    paragraphs = [
        f"Noisy-OR model of {len(model['variables'])} variables, from "
        f"{counted(model['rows'], 'row')} in {counted(model['experiments'], 'experiment')}.\n"
        f"Method: {model['method']}. {model['reason']}",
        _links(model["links"]),
        untested and f"No rows can show whether these are links: {untested}.",
        _confounding(model["confounding"]),
        _adequacy(model["adequacy"]),
        model["why_no_predictions"],
    ]
    return "\n\n".join(filter(None, paragraphs))


def _links(links: Sequence[Mapping[str, Any]]) -> str:
    if not links:
        return "The data support no link."
    rows = [
        (
            f"{link['source']} -> {link['target']}",
            f"{link['strength']:.2f} ({link['low']:.2f} to {link['high']:.2f})  "
            f"when {link['source']} is {int(link['sign'] > 0)}",
        )
        for link in links
    ]
    return _aligned("Links: the chance of switching the target on (95% interval)", rows)


def _confounding(pairs: Sequence[Mapping[str, Any]]) -> str:
    if not pairs:
        return "No hidden confounding was detected."
    rows = [
        (f"{each['first']} <-> {each['second']}", f"{each['correlation']:.2f}") for each in pairs
    ]
    return _aligned("Hidden confounding: correlation of the disturbances", rows)


def _adequacy(adequacy: Mapping[str, Any]) -> str:
    if adequacy["fits"] is None:
        return "There are too few rows to check whether noisy-OR fits."
    if adequacy["fits"]:
        return f"Noisy-OR fits: no check contradicts it (p = {adequacy['p_value']:.2f})."
    findings = adequacy["findings"]
    more = [f"{counted(len(findings) - 8, 'other check')} failed too."] if findings[8:] else []
    heading = "Noisy-OR does not fit, so do not rely on the numbers above:"
    return "\n  ".join([heading, *map(printable, findings[:8]), *more])


def _aligned(heading: str, rows: Sequence[tuple[str, str]]) -> str:
    width = max(len(label) for label, _ in rows)
    return "\n  ".join([heading, *(printable(f"{label:<{width}}  {text}") for label, text in rows)])
