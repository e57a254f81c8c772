"""Reading and joining the files of scores."""

from pathlib import Path

import pandas as pd

_TEXT_COLUMNS = ["study", "dataset", "method", "status", "reason", "collection", "generator"]
_TEXT_COLUMNS += ["table_hash", "source"]


def read_scores(file: str | Path) -> pd.DataFrame:
    """A method may well be called `NA` or `007`, so names are read as they stand."""
    gaps = {name: [""] for name in pd.read_csv(file, nrows=0) if name not in _TEXT_COLUMNS}
    texts = dict.fromkeys(_TEXT_COLUMNS, str)
    return pd.read_csv(file, dtype=texts, keep_default_na=False, na_values=gaps, low_memory=False)


def gather_scores(output: Path, files: list[str]) -> None:
    # As text, so that a count stays a whole number where another study lacks its column.
    tables = [pd.read_csv(file, dtype=str, keep_default_na=False) for file in files]
    pd.concat(tables).to_csv(output, index=False)
