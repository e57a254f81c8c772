"""The names of nodes as a picture shows them: short, distinct, and in a font that has them."""

import logging
import textwrap
from collections import Counter
from collections.abc import Sequence

from matplotlib import font_manager, rcParams

from hiddencause.tables.phrases import printable, quoted

logger = logging.getLogger(__name__)

_WIDTH, _LINES = 18, 3
_MISSING_GLYPH = "\N{WHITE SQUARE}"


def wrapped(name: str) -> str:
    """A long name loses its middle, since the items of one question differ at their ends."""
    # A line may break after an underscore; no printable name holds the tab that marks the spot.
    words = printable(name).replace("_", "_\t")
    lines = textwrap.wrap(words, _WIDTH, expand_tabs=False, replace_whitespace=False)
    if len(lines) > _LINES:
        lines[_LINES - 1 :] = ["…" + printable(name)[1 - _WIDTH :]]
    return "\n".join(lines).replace("\t", "")


def node_labels(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """A label for each name, and the font families to write them in."""
    labels = [wrapped(name) for name in names]
    families, missing = _fonts_for(set("".join(labels)) - {"\n"})
    if missing:
        logger.warning(
            "No installed font has all the characters of %s, so the picture shows boxes for them. "
            "Install a font for that script, or rename the columns.",
            quoted(name for name in names if not missing.isdisjoint(name)),
        )
        boxes = dict.fromkeys(map(ord, missing), _MISSING_GLYPH)
        labels = [label.translate(boxes) for label in labels]
    alike = Counter(dict(zip(names, labels, strict=True)).values())
    numbered = enumerate(labels, 1)
    return [f"{label} ({at})" if alike[label] > 1 else label for at, label in numbered], families


def _fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """The usual fonts, then any installed ones that add a character; and what none of them has."""
    families = list(rcParams["font.family"])
    missing = {each for each in characters if not each.isascii()}
    # Matplotlib's own special fonts put symbols and placeholders where letters belong.
    special = ("cm", "STIX", "Last Resort")
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and not font.name.startswith(special)
    }
    for family in [*families, *sorted(installed)]:
        if not missing:
            break
        try:
            file = font_manager.findfont(font_manager.FontProperties(family=[family]))
            font = font_manager.get_font(file)
        except (OSError, RuntimeError):
            continue
        if found := {each for each in missing if font.get_char_index(ord(each))}:
            missing -= found
            families += [] if family in families else [family]
    return families, missing
