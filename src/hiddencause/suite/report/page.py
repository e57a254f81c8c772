"""The job that writes report.html: one file that needs no network."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hiddencause.output.pages import template
from hiddencause.suite.report.provenance import provenance
from hiddencause.suite.scores.files import read_scores
from hiddencause.suite.scores.leaderboard import leaderboard

#: Longer tables are cut in the page, and offered whole as a download.
_ROWS_SHOWN = 300


@dataclass(frozen=True)
class Section:
    name: str
    caption: str
    command: str
    png: bytes
    csv: bytes
    numbers: pd.DataFrame


def write_report(
    page: Path,
    board_file: Path,
    provenance_file: Path,
    results: str,
    studies: list[str],
    left_out: dict[str, str],
    options: list[str],
    method_under_test: str,
    settings: dict[str, Any],
) -> None:
    """`options` are the arguments that chose these settings."""
    scores = read_scores(Path(results, "scores.csv"))
    board = leaderboard(scores, method_under_test)
    facts = provenance(scores, studies=studies, left_out=left_out, settings=settings)
    board.to_csv(board_file, index=False, float_format="%.6g")
    provenance_file.write_text(json.dumps(facts, indent=1) + "\n")

    html = template(Path(__file__).with_name("report.html.j2")).render(
        boards=list(board.groupby("collection", sort=False)),
        contents=_contents(scores),
        sections=[_section(Path(results), study, options) for study in studies],
        failures=_failures(scores),
        facts=facts,
        settings_text=yaml.safe_dump(settings, sort_keys=False, default_flow_style=None),
        method_under_test=method_under_test,
        rows_shown=_ROWS_SHOWN,
    )
    page.write_text(html, encoding="utf-8")


def _section(results: Path, study: str, options: list[str]) -> Section:
    numbers = results / "figures" / f"{study}.csv"
    return Section(
        study,
        (results / "captions" / f"{study}.txt").read_text(encoding="utf-8"),
        shlex.join(["hiddencause", "run", study, *options]),
        numbers.with_suffix(".png").read_bytes(),
        numbers.read_bytes(),
        pd.read_csv(numbers, dtype=str, keep_default_na=False)
        if numbers.read_bytes().strip()
        else pd.DataFrame(),
    )


def _contents(scores: pd.DataFrame) -> dict[str, str]:
    """What each collection holds, such as "dense, sparse; 50 variables; 1,000 rows"."""

    def span(sizes: pd.Series) -> str:
        return " to ".join(dict.fromkeys(f"{size:,.0f}" for size in (sizes.min(), sizes.max())))

    return {
        str(name): f"{', '.join(runs['generator'].unique())}; {span(runs['variables'])} variables, "
        f"{span(runs['rows'])} rows, {span(runs['confounders'])} confounder(s)"
        for name, runs in (scores.groupby("collection") if "collection" in scores else ())
        if name
    }


def _failures(scores: pd.DataFrame) -> list[tuple[Any, list[str]]]:
    """The data sets on which each method failed, by status and reason."""
    runs = scores[scores["status"] != "ok"].drop_duplicates(["dataset", "method"])
    return list(runs.groupby(["method", "status", "reason"])["dataset"].agg(list).items())
