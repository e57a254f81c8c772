"""The look that all figures share, and each method's colour."""

import textwrap
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure

from hiddencause.methods.registry import ABLATION

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

GREY = "#666666"
#: The method under test.
HIGHLIGHT = "#D55E00"
#: Relative to the chosen size.
SMALL = "small"
#: Inches that a figure may take of a page, at the default font size.
PAGE_HEIGHT = 8.5


@dataclass(frozen=True)
class Look:
    """The user's choices. `FigureSettings` explains them."""

    width: float = 6.75
    # Matplotlib ships this font, so text takes the same room on every machine.
    font: str = "DejaVu Sans"
    font_size: float = 8
    method_under_test: str = "cdhc"


_LOOK: ContextVar[Look | None] = ContextVar("look", default=None)

_SETTINGS: Any = {
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), ".15"
    ),
    **dict.fromkeys(("axes.labelsize", "axes.titlesize", "legend.title_fontsize"), "medium"),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), SMALL),
    **dict.fromkeys(("figure.facecolor", "axes.facecolor", "patch.edgecolor"), "white"),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ececec",
    "grid.linewidth": 0.6,
    "xtick.major.size": 3,
    "ytick.major.size": 3,
    "xtick.major.width": 0.7,
    "ytick.major.width": 0.7,
    "xtick.minor.size": 3.2,
    "ytick.minor.size": 3.2,
    "xtick.minor.width": 0.8,
    "ytick.minor.width": 0.8,
    "legend.frameon": False,
    "legend.fontsize": SMALL,
    "legend.handlelength": 3,
    "legend.labelspacing": 0.3,
    "lines.markersize": 4,
    "lines.linewidth": 1.2,
    "lines.solid_capstyle": "round",
    "patch.linewidth": 0.8,
    "patch.force_edgecolor": True,
    # Journals refuse matplotlib's default Type 3 fonts.
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Style:
    """No palette keeps all colours apart for every reader, so marker and dashes differ too."""

    color: str
    marker: str
    linestyle: str = "-"

    def line(self) -> dict[str, Any]:
        """Keyword arguments for `Axes.plot`."""
        return {"color": self.color, "marker": self.marker, "linestyle": self.linestyle}


# Colours from the colour-blind safe sets of Okabe and Ito, and of Paul Tol. In legend order:
# CDHC is warm, methods that report confounded pairs are blue, and the rest green or grey.
_STYLES = {
    "cdhc": Style(HIGHLIGHT, "o"),
    "cdhc-paper": Style("#E69F00", "s"),
    "cdhc-ges": Style("#882255", "D"),
    "cdhc-ggsl": Style("#CC79A7", "^"),
    "cdhc-notears": Style("#AA4499", "v"),
    "cdhc-advi": Style("#663333", "p"),
    "gfci": Style("#0072B2", "o", "--"),
    "gfci-strict": Style("#004C77", "P", ":"),
    "boss-fci": Style("#56B4E9", "s", "--"),
    "boss-fci-strict": Style("#88CCEE", "X", ":"),
    "fci": Style("#6699CC", "D", "--"),
    "dcd": Style("#332288", "^", "--"),
    "3off2": Style("#44AA99", "v", "--"),
    "rlcd": Style("#999933", "P", "-."),
    "rcd": Style("#77AADD", "p", "--"),
    "lrps-ges": Style("#225522", "D", "-."),
    "efa": Style("#88AA22", "h", "-."),
    "factor-ges": Style("#117733", "X", "-."),
    "notears": Style("#009E73", "<", ":"),
    "ges": Style("#000000", ">", ":"),
    "ggsl": Style("#999999", "d", ":"),
    "flop": Style("#555555", "*", ":"),
    "one-cause": Style("#BBBBBB", "s", "-."),
    "id": Style("#0072B2", "s"),
    "ec": Style("#009E73", "^"),
    "em": Style("#D55E00", "o"),
}
# The steps of the ablation shade from its first method's colour to its last's.
_SHADES = LinearSegmentedColormap.from_list("", [_STYLES[ABLATION[end]].color for end in (0, -1)])
_STYLES |= {
    step: Style(to_hex(_SHADES(place / (len(ABLATION) - 1))), "h")
    for place, step in enumerate(ABLATION)
    if step not in _STYLES
}
#: CDHC's, when another method is under test.
_CDHC_AS_RIVAL = "#7F3B08"
_SPARE_COLORS = ("#EE3377", "#33BBEE", "#CCBB44", "#004488", "#997700", "#225555", "#BB5566")
_SPARE_MARKERS = "hH8pPXdD"


def in_order(methods: Iterable[str]) -> list[str]:
    """Distinct names as legends list them: the built-in methods, then the others by name."""
    names = set(methods)
    return [name for name in _STYLES if name in names] + sorted(names.difference(_STYLES))


def styles(methods: Iterable[str]) -> dict[str, Style]:
    """Each method's style. Another name picks its own, unless that colour is already taken."""
    chosen, free = {}, list(_SPARE_COLORS)
    for name in in_order(methods):
        if name in _STYLES:
            chosen[name] = _STYLES[name]
            continue
        free = free or list(_SPARE_COLORS)
        marker, first = divmod(zlib.crc32(name.encode()), len(_SPARE_COLORS))
        color = next(each for each in _SPARE_COLORS[first:] + _SPARE_COLORS if each in free)
        free.remove(color)
        chosen[name] = Style(color, _SPARE_MARKERS[marker % len(_SPARE_MARKERS)])
    tested = look().method_under_test
    if tested != "cdhc" and "cdhc" in chosen:
        chosen["cdhc"] = replace(chosen["cdhc"], color=_CDHC_AS_RIVAL)
    if tested in chosen:
        chosen[tested] = replace(chosen[tested], color=HIGHLIGHT, linestyle="-")
    return chosen


def look() -> Look:
    return _LOOK.get() or Look()


@contextmanager
def looking(chosen: Look) -> Iterator[None]:
    """For all that is drawn and saved within."""
    token = _LOOK.set(chosen)
    try:
        yield
    finally:
        _LOOK.reset(token)


def room() -> float:
    """The page's width in inches, as it would be with the font at its default size."""
    return look().width * Look.font_size / look().font_size


def themed(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Run `function` under the theme, leaving the caller's own matplotlib settings alone."""

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        # The default font supplies any sign that the chosen one lacks.
        font = {"font.family": [look().font, Look.font], "font.size": look().font_size}
        with matplotlib.rc_context(_SETTINGS | font):
            return function(*args, **kwargs)

    return wrapper


class _ThemedFigure(Figure):
    """Matplotlib makes ticks and embeds fonts only while saving, so saving is themed too."""

    savefig = themed(Figure.savefig)


def blank(height: float) -> Figure:
    """An empty figure as wide as the page. `height` is in inches, and grows with the font."""
    size = (look().width, height * look().font_size / Look.font_size)
    return _ThemedFigure(figsize=size, layout="constrained")


@themed
def settle(figure: Figure, dots_per_inch: float) -> None:
    """Lay the figure out once and for all. With a layout engine, each save draws it twice."""
    figure.set_dpi(dots_per_inch)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    # "none" would leave a stand-in engine, and with it the second drawing.
    figure.set_layout_engine(None)


def panels(
    rows: int = 1, columns: int = 1, size: Sequence[float] = (3.0, 2.4), **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure and its 2-D array of axes, shaped like `size`. Options go to `Figure.subplots`."""
    figure = blank(rows * min(size[1], 1.35 * size[1] * room() / (columns * size[0])) + 0.2)
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def stamp(figure: Figure, label: str) -> None:
    """Print a remark such as "demonstration" at the foot of the figure."""
    if label:
        lines = literal("\n".join(map(wrapped, label.split("\n"))))
        figure.supxlabel(lines, x=0.995, ha="right", color=GREY, fontsize=SMALL)


def wrapped(text: str, share: float = 1) -> str:
    """Small text in lines that fit this share of the page's width."""
    return textwrap.fill(text, max(8, int(18.5 * share * room())), break_on_hyphens=False)


def literal(text: object) -> str:
    """Users' text as matplotlib must be given it, lest dollar signs start a formula."""
    return str(text).replace("$", r"\$")
