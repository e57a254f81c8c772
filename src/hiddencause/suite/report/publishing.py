"""A finished run's figures, small tables and provenance, as a folder fit for version control."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image

from hiddencause.errors import InputError
from hiddencause.suite.planning.plan import PUBLISHED_SCORES
from hiddencause.suite.scores.files import read_scores
from hiddencause.suite.scores.published import write_published

_TITLE = "# Published results"
_LARGEST_TABLE_BYTES = 600_000
_LARGEST_FOLDER_BYTES = 10**7


def publish(run: Path, folder: Path) -> int:
    """Put what is worth keeping of `run` into `folder`, and return its size in bytes."""
    facts = _finished(run)
    if folder.exists() and any(folder.iterdir()) and not _is_published(folder):
        raise InputError(f"{folder} holds other files than published results; name another folder.")
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "published")
        (draft / "figures").mkdir(parents=True)
        (draft / "tables").mkdir()
        for name in ("leaderboard.csv", "leaderboards.csv", "provenance.json"):
            shutil.copy(run / name, draft)
        write_published(draft / PUBLISHED_SCORES, read_scores(run / "scores.csv"))
        sections = [_copy_study(run, study, draft) for study in facts["studies"]]
        (draft / "README.md").write_text("\n".join([_preamble(facts), *sections]), encoding="utf-8")
        size = sum(file.stat().st_size for file in draft.rglob("*"))
        if size > _LARGEST_FOLDER_BYTES:
            raise InputError(f"These results take {size / 1e6:.1f} MB; the limit is 10 MB.")
        # Only these can go stale; whatever else a user keeps in the folder stays.
        for name in ("figures", "tables"):
            shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(draft, folder, dirs_exist_ok=True)
    return size


def _is_published(folder: Path) -> bool:
    readme = folder / "README.md"
    return readme.is_file() and readme.read_bytes().startswith(_TITLE.encode())


def _finished(run: Path) -> dict[str, Any]:
    """The provenance, which is written last, provided that no run or score is newer."""
    file = run / "provenance.json"
    results = [*run.glob("runs/*/*/*.gz"), *run.glob("scores/*.csv")]
    if not file.exists() or any(each.stat().st_mtime > file.stat().st_mtime for each in results):
        raise InputError(
            f"{run} holds no finished run. Finish it with "
            f"`hiddencause run --config preset={run.name}`."
        )
    facts = json.loads(file.read_bytes())
    if facts["left_out"]:
        raise InputError(f"The run left out {', '.join(facts['left_out'])}; its report says why.")
    return facts


def _preamble(facts: dict[str, Any]) -> str:
    commit = f", at commit `{facts['commit']}`" if facts["commit"] else ""
    scale = facts["settings"].get("scale", 1)
    size = "" if scale == 1 else f" with {scale:g} times its simulated data sets"
    for key in ("count", "first_table"):
        size += f", `{key}={facts['settings'][key]}`" if key in facts["settings"] else ""
    return (
        f"{_TITLE}\n\n"
        f"The preset `{facts['settings']['preset']}`{size}, run on {facts['date']}{commit} "
        f"({facts['machine']}): {facts['runs']:,} runs, of which {facts['failed_runs']:,} failed. "
        f"The methods took {facts['method_cpu_seconds'] / 3600:.2f} core-hours. "
        "[leaderboards.csv](leaderboards.csv) has each method's means on each kind of data, "
        f"[{PUBLISHED_SCORES}]({PUBLISHED_SCORES}) its scores on each table, and "
        "[provenance.json](provenance.json) the versions and settings. "
        "`hiddencause publish` writes this folder.\n"
    )


def _copy_study(run: Path, study: str, draft: Path) -> str:
    """Copy a figure, its numbers and its table, and return its section of the README."""
    picture, numbers = Path("figures", f"{study}.png"), Path("figures", f"{study}.csv")
    # A plot loses nothing visible with 256 colours, and takes a third of the room.
    with Image.open(run / picture) as image:
        reduced = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        reduced.save(draft / picture, optimize=True)
    caption = (run / "captions" / f"{study}.txt").read_text(encoding="utf-8")
    caption = "".join(f"\\{letter}" if letter in "\\`*<[" else letter for letter in caption)
    if (run / numbers).stat().st_size <= _LARGEST_TABLE_BYTES:
        shutil.copy(run / numbers, draft / numbers)
        caption += f" [Numbers]({numbers})."
    table = Path("tables", f"{study}.csv")
    shutil.copy(run / table, draft / table)
    return f"## {study}\n\n{caption} [Table]({table}).\n\n![{study}]({picture})\n"
