"""The job that draws one study's figure, and saves it with its numbers and caption."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from hiddencause.errors import InputError
from hiddencause.network import Network
from hiddencause.suite.figures import theme
from hiddencause.suite.figures.contract import Rendered, Runs
from hiddencause.suite.planning.study import Part
from hiddencause.suite.scores.files import read_scores

_DOTS_PER_INCH = 200


def draw_figure(png: Path, pdf: Path, numbers: Path, caption: Path, **study: Any) -> None:
    """`study` holds the arguments of `render`."""
    rendered = render(**study)
    save_pictures(rendered, png, pdf)
    rendered.numbers.to_csv(numbers, index=False, float_format="%.6g")
    caption.write_text(rendered.caption, encoding="utf-8")


def render(
    module: str,
    scores: str,
    parts: list[dict[str, Any]],
    lacking: list[str],
    label: str,
    method_under_test: str,
) -> Rendered:
    shown = [Part.from_dict(part) for part in parts]
    runs = Runs(
        read_scores(scores),
        _Lazy(partial(_truths, shown)),
        _Lazy(partial(_answers, shown)),
        label=label,
        lacking=tuple(lacking),
        method_under_test=method_under_test,
        swept=tuple(dict.fromkeys(name for part in shown for name in part.collection.swept)),
    )
    try:
        if runs.scores.empty:
            raise InputError("None of the chosen methods runs on these data.")
        return import_module(module).figure(runs)
    except InputError as error:
        return _notice(str(error))


def save_pictures(rendered: Rendered, png: Path, pdf: Path) -> None:
    theme.settle(rendered.figure, _DOTS_PER_INCH)
    rendered.figure.savefig(png, dpi=_DOTS_PER_INCH)
    # Without a date the same figure is the same file.
    rendered.figure.savefig(pdf, metadata={"CreationDate": None})


@theme.themed
def _notice(reason: str) -> Rendered:
    """Stands in for a figure that these runs cannot give, so that the report still appears."""
    figure = theme.blank(6, 1)
    figure.text(0.5, 0.5, theme.literal(textwrap.fill(reason, 90)), ha="center", va="center")
    caption = f"Not drawn. {reason}"
    return Rendered(figure, pd.DataFrame({"notice": [caption]}), caption)


def _truths(parts: list[Part]) -> dict[str, Network]:
    datasets = (
        part.collection.dataset(index)
        for part in parts
        for index in range(max(series.size for series in part.series))
    )
    return {dataset.name: dataset.truth for dataset in datasets}


def _answers(parts: list[Part]) -> dict[tuple[str, str], Network]:
    runs = (run for part in parts for series in part.series for run in series.runs())
    return {
        (run["dataset"], run["method"]): Network.from_dict(run["answer"])
        for run in runs
        if run["answer"]
    }


class _Lazy(Mapping):
    """Most figures need no networks, and a large study's would not fit in memory."""

    def __init__(self, load: Callable[[], dict]) -> None:
        self._load = cache(load)

    def __getitem__(self, key: Any) -> Network:
        return self._load()[key]

    def __iter__(self) -> Iterator:
        return iter(self._load())

    def __len__(self) -> int:
        return len(self._load())
