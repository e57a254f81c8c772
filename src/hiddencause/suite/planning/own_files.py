"""The tables in a user's folder."""

from pathlib import Path

from hiddencause.errors import InputError
from hiddencause.tables.phrases import quoted


def tables_in(folder: Path, collection: str) -> dict[str, list[str]]:
    """By data set, each NAME.csv and then NAME.json if it is there."""
    if not folder.is_dir():
        raise InputError(f"`folder` of {collection!r} must be a folder, and {folder} is not.")
    # macOS leaves a ._NAME.csv beside each file on a foreign disk.
    files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    tables, truths = (
        {file.stem: file for file in files if file.suffix.lower() == suffix}
        for suffix in (".csv", ".json")
    )
    if not tables:
        raise InputError(f"{folder} holds no NAME.csv.")
    # Other JSON files may lie there too, but beside a table that lacks one they are a slip.
    if tables.keys() - truths.keys() and (strays := truths.keys() - tables.keys()):
        bare = sorted(tables.keys() - truths.keys())
        raise InputError(
            f"In {folder}, the tables {quoted(bare)} have no truth, and the truths "
            f"{quoted(sorted(strays))} no table. Give each pair one name."
        )
    return {
        f"{collection}-{stem}": [str(each[stem]) for each in (tables, truths) if stem in each]
        for stem in tables
    }
