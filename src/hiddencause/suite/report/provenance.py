"""What produced a run, without anything that names the machine or its user."""

import os
import platform
import subprocess
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from packaging.requirements import Requirement

from hiddencause.suite.scores.published import PUBLISHED

FORMAT_VERSION = 1


def provenance(scores: pd.DataFrame, **stated: Any) -> dict[str, Any]:
    # Studies share runs, and each ran once.
    shared = (
        scores["collection"] != "" if "collection" in scores else pd.Series(False, scores.index)
    )
    runs = scores[~(shared & scores.duplicated(["dataset", "method"]))]
    if "source" in runs:
        runs = runs[runs["source"] != PUBLISHED]
    by_method = runs.groupby("method")["seconds"].sum().round(1)
    return {
        "format_version": FORMAT_VERSION,
        "date": datetime.now(UTC).date().isoformat(),
        "commit": _commit(),
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": _versions(),
        "runs": len(runs),
        "failed_runs": int((runs["status"] != "ok").sum()),
        "method_cpu_seconds": round(float(runs["seconds"].sum()), 1),
        "cpu_seconds_by_method": by_method.to_dict(),
        **stated,
    }


def _versions() -> dict[str, str]:
    requirements = map(Requirement, metadata.requires("hiddencause") or ())
    needed = [each.name for each in requirements if not each.marker or each.marker.evaluate()]
    versions = {name: metadata.version(name) for name in ["hiddencause", *needed]}
    return {"python": platform.python_version(), **versions}


def _commit() -> str | None:
    """Known only in a checkout; an installed package may lie inside someone else's repository."""
    root = Path(__file__).parents[4]
    command = ["git", "-C", str(root), "describe", "--always", "--dirty"]
    if not (root / ".git").exists() or not (root / "Snakefile").exists():
        return None
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except OSError:
        return None
