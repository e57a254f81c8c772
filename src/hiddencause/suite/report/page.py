"""The job that writes report.html: one file that needs no network."""

import json
import shlex
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hiddencause.metrics.names import LABELS
from hiddencause.output.pages import template
from hiddencause.suite.report.boards import SMALLER_IS_BETTER, as_table, boards
from hiddencause.suite.report.glossary import MEASURES, describe_methods
from hiddencause.suite.report.provenance import provenance
from hiddencause.suite.scores.files import read_scores
from hiddencause.suite.scores.leaderboard import leaderboard

_OPENING = "summary"


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    png: bytes


@dataclass(frozen=True)
class Section:
    picture: Picture
    #: Of single generators or tables.
    details: list[Picture]
    command: str
    #: Draws the figure of one further generator, if the study has several.
    detail_command: str
    table: pd.DataFrame
    #: To save, by file name.
    files: dict[str, bytes]


def write_report(
    page: Path,
    board_file: Path,
    boards_file: Path,
    provenance_file: Path,
    results: str,
    studies: list[str],
    details: dict[str, list[str]],
    offers: dict[str, dict[str, Any]],
    left_out: dict[str, str],
    options: list[str],
    method_under_test: str,
    settings: dict[str, Any],
) -> None:
    """`options` are the arguments that chose these settings."""
    scores = read_scores(Path(results, "scores.csv"))
    # A fault in the user's own data shows only as its job runs.
    left_out = left_out | {
        file.stem: problem
        for file in (Path(results, "data", f"{name}.problem") for name in offers)
        if file.exists() and (problem := file.read_text(encoding="utf-8"))
    }
    found = boards(scores, method_under_test, offers)
    facts = provenance(scores, studies=studies, left_out=left_out, settings=settings)
    leaderboard(scores, method_under_test).to_csv(board_file, index=False, float_format="%.6g")
    as_table(found).to_csv(boards_file, index=False, float_format="%.6g")
    provenance_file.write_text(json.dumps(facts, indent=1) + "\n")

    sections = [_section(Path(results), each, details[each], scores, options) for each in studies]
    measured = {metric for board in found for metric in board.metrics}
    html = template(Path(__file__).with_name("report.html.j2")).render(
        opening=[section for section in sections if section.picture.name == _OPENING],
        sections=[section for section in sections if section.picture.name != _OPENING],
        collections=[(name, list(own)) for name, own in groupby(found, lambda b: b.collection)],
        measures={metric: text for metric, text in MEASURES.items() if metric in measured},
        methods=describe_methods(scores["method"].unique(), settings.get("extra_methods", {})),
        labels=LABELS,
        smaller_is_better=SMALLER_IS_BETTER,
        failures=_failures(scores),
        facts=facts,
        settings_text=yaml.safe_dump(settings, sort_keys=False, default_flow_style=None),
        method_under_test=method_under_test,
    )
    page.write_text(html, encoding="utf-8")


def _section(
    results: Path, study: str, details: list[str], scores: pd.DataFrame, options: list[str]
) -> Section:
    def picture(name: str) -> Picture:
        caption = (results / "captions" / f"{name}.txt").read_text(encoding="utf-8")
        png = (results / "figures" / f"{name}.png").read_bytes()
        return Picture(name.rpartition("/")[2], caption, png)

    def command(target: object) -> str:
        return shlex.join(["hiddencause", "run", str(target), *options])

    table = results / "tables" / f"{study}.csv"
    generators = scores[scores["study"] == study].get("generator", pd.Series()).unique()
    return Section(
        picture(study),
        [picture(f"{study}/{name}") for name in details],
        command(study),
        command(results / "figures" / study / f"{generators[-1]}.png")
        if generators[1:].size
        else "",
        pd.read_csv(table, dtype=str, keep_default_na=False)
        if table.read_text(encoding="utf-8-sig").strip()
        else pd.DataFrame(),
        {file.name: file.read_bytes() for file in (table, table.with_suffix(".tex"))},
    )


def _failures(scores: pd.DataFrame) -> list[tuple[Any, list[str]]]:
    """The data sets on which each method failed, by status and reason."""
    runs = scores[scores["status"] != "ok"].drop_duplicates(["dataset", "method"])
    return list(runs.groupby(["method", "status", "reason"])["dataset"].agg(list).items())
