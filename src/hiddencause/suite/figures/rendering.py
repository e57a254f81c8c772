"""The jobs that draw a study's figure, and save it with its numbers, table and caption."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import font_manager

from hiddencause.errors import InputError, suggestion
from hiddencause.network import Network
from hiddencause.suite.figures import theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.figures.tables import to_latex
from hiddencause.suite.planning.study import Part
from hiddencause.suite.scores.files import read_scores

_DOTS_PER_INCH = 200


def draw_figure(
    png: Path, pdf: Path, numbers: Path, caption: Path, *table_files: Path, look: dict, **study: Any
) -> None:
    """`study` holds the arguments of `render`. `table_files` are CSV and LaTeX, or none."""
    fonts = font_manager.get_font_names()
    if look["font"] not in [*fonts, *font_manager.font_family_aliases]:
        raise InputError(
            f"The font {look['font']!r} is not installed.{suggestion(look['font'], fonts)}"
        )
    with theme.looking(theme.Look(**look)):
        rendered = render(**study)
        save_pictures(rendered, png, pdf)
    rendered.numbers.to_csv(numbers, index=False, float_format="%.6g")
    caption.write_text(rendered.caption, encoding="utf-8")
    if table_files:
        table = _as_text(rendered.numbers) if rendered.table is None else rendered.table
        # The mark tells a spreadsheet how ± is encoded.
        table.to_csv(table_files[0], index=False, encoding="utf-8-sig")
        table_files[1].write_text(to_latex(table), encoding="utf-8")


def render(
    module: str,
    scores: str,
    parts: list[dict[str, Any]],
    lacking: list[str],
    label: str,
    shown_methods: list[str],
    shown_data: list[str],
    only: str | None = None,
) -> Rendered:
    """`only` names the one generator or data set to draw."""
    shown = [Part.from_dict(part) for part in parts]
    runs = Runs(
        read_scores(scores),
        _Truths(shown),
        _Lazy(partial(_answers, shown)),
        label=label,
        lacking=tuple(lacking),
        method_under_test=theme.look().method_under_test,
        swept=tuple(dict.fromkeys(name for part in shown for name in part.collection.swept)),
        shown_methods=shown_methods,
        shown_data=shown_data,
    )
    problems = " ".join(filter(None, (part.collection.problem for part in shown)))
    if only:
        chosen = runs.scores[["generator", "dataset"]].eq(only).any(axis="columns")
        if not (chosen.any() or problems):
            known = runs.scores["generator"].unique()
            raise InputError(f"This study has no runs on {only!r}, only on {', '.join(known)}.")
        runs = replace(runs, scores=runs.scores[chosen])
    try:
        if runs.scores.empty:
            raise InputError(problems or "None of the chosen methods runs on these data.")
        return import_module(module).figure(runs)
    except InputError as error:
        return _notice(str(error))


def save_pictures(rendered: Rendered, png: Path, pdf: Path) -> None:
    theme.settle(rendered.figure, _DOTS_PER_INCH)
    rendered.figure.savefig(png, dpi=_DOTS_PER_INCH)
    # Without a date the same figure is the same file.
    rendered.figure.savefig(pdf, metadata={"CreationDate": None})


def _as_text(numbers: pd.DataFrame) -> pd.DataFrame:
    def text(cell: Any) -> str:
        return "" if pd.isna(cell) else f"{cell:.3g}" if isinstance(cell, float) else str(cell)

    return numbers.map(text)


@theme.themed
def _notice(reason: str) -> Rendered:
    """Stands in for a figure that these runs cannot give, so that the report still appears."""
    figure = theme.blank(1)
    figure.text(0.5, 0.5, theme.literal(theme.wrapped(reason, 0.8)), ha="center", va="center")
    caption = f"Not drawn. {reason}"
    return Rendered(figure, pd.DataFrame({"notice": [caption]}), caption)


def _answers(parts: list[Part]) -> dict[tuple[str, str], Network]:
    runs = (run for part in parts for series in part.series for run in series.runs())
    return {
        (run["dataset"], run["method"]): Network.from_dict(run["answer"])
        for run in runs
        if run["answer"]
    }


class _Lazy(Mapping):
    """Most figures need no answers, and a large study's would not fit in memory."""

    def __init__(self, load: Callable[[], dict]) -> None:
        self._load = cache(load)

    def __getitem__(self, key: Any) -> Any:
        return self._load()[key]

    def __iter__(self) -> Iterator:
        return iter(self._load())

    def __len__(self) -> int:
        return len(self._load())


class _Truths(_Lazy):
    """Draws only the data sets that a figure asks for."""

    def __init__(self, parts: list[Part]) -> None:
        super().__init__(
            lambda: {
                part.collection.dataset_name(index): (part.collection, index)
                for part in parts
                for index in range(max(series.size for series in part.series))
                if part.collection.holds(index)
            }
        )

    def __getitem__(self, name: str) -> Network:
        collection, index = super().__getitem__(name)
        return collection.dataset(index).truth
