"""A fitted model in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from hiddencause.tables.phrases import counted, listed, printable

#: Where a link this strong could hide, its absence from the list would mislead.
STRONG = 0.5


def summarise(model: Mapping[str, Any]) -> str:
    """`model` is the result of `FittedModel.to_dict`."""
    untested, uncertain = (
        listed(printable(f"{source} -> {target}") for source, target in model[kind])
        for kind in ("untested", "uncertain")
    )
    paragraphs = [
        f"Noisy-OR model of {len(model['variables'])} variables, from "
        f"{counted(model['rows'], 'row')} in {counted(model['experiments'], 'experiment')}.\n"
        f"Method: {model['method']}. {model['reason']}",
        _links(model["links"], bool(model["open_pairs"])),
        _open_pairs(model),
        untested and f"No rows can show whether these are links: {untested}.",
        uncertain and f"Too few rows bear on these to rule out a link of {STRONG}: {uncertain}.",
        _confounding(model),
        _adequacy(model["adequacy"]),
        model["why_no_predictions"],
    ]
    return "\n\n".join(filter(None, paragraphs))


def _links(links: Sequence[Mapping[str, Any]], some_are_open: bool) -> str:
    if not links:
        return f"The data support no link{' among the pairs that they determine' * some_are_open}."
    rows = [
        (
            f"{link['source']} -> {link['target']}",
            f"{link['strength']:.2f} ({link['low']:.2f} to {link['high']:.2f})  "
            f"when {link['source']} is {int(link['sign'] > 0)}",
        )
        for link in links
    ]
    return _aligned("Links: the chance of switching the target on (95% interval)", rows)


def _open_pairs(model: Mapping[str, Any]) -> str:
    if not model["open_pairs"]:
        return ""
    targets: dict[str, list[str]] = {}
    for source, target in model["open_pairs"]:
        targets.setdefault(source, []).append(target)
    lines = _first_lines([f"{source} -> {listed(each)}" for source, each in targets.items()])
    paragraph = ["Open: these experiments cannot show whether these are links", *lines]
    steps = _first_lines([step(names, model["knock_out"]) for names in model["next_experiments"]])
    advice = (
        "If a variable cannot be set, say whether it causes nothing (--outcomes) or has no cause "
        "(--exogenous)."
    )
    if not steps:
        return "\n  ".join(paragraph)
    return "\n".join(["\n  ".join(paragraph), "\n  ".join(["To settle them:", *steps]), advice])


def step(names: Sequence[str], knock_out: bool) -> str:
    """One experiment of a plan."""
    verb = "knock out" if knock_out else "randomise"
    return f"{verb} {printable(' + '.join(names))}" if names else "only observe"


def _first_lines(lines: Sequence[str], most: int = 12) -> list[str]:
    return [
        *map(printable, lines[:most]),
        *[f"and {len(lines) - most:,} more"] * bool(lines[most:]),
    ]


def _confounding(model: Mapping[str, Any]) -> str:
    pairs, missable = model["confounding"], model["missable_confounding"]
    rows = [
        (f"{each['first']} <-> {each['second']}", f"{each['correlation']:.2f}") for each in pairs
    ]
    lines = [_aligned("Hidden confounding: correlation of the disturbances", rows)] if rows else []
    if missable:
        opening = "Among the other pairs," if rows else "No hidden confounding was detected, but"
        lines.append(
            f"{opening} a correlation of up to {missable['correlation']:.2f} could have been "
            + printable(f"missed ({missable['first']} <-> {missable['second']}).")
        )
    if model["open_pairs"]:
        lines.append("Hidden confounding cannot be judged for the target of an open pair.")
    return "\n".join(lines)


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
