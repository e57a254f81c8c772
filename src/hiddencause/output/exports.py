"""Files for other programs, in which the user's names stay mere text."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hiddencause.errors import InputError
from hiddencause.tables.phrases import listed

if TYPE_CHECKING:
    import pandas as pd

PICTURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg")
GRAPH_SUFFIXES = (".dot", ".gv", ".graphml", ".dagitty", ".lavaan", ".r")
REPORT_SUFFIXES = (".html", ".htm")
TABLE_SUFFIXES = (".csv", ".tsv")

_SIGNED_NUMBER = re.compile(r"\s*[-+]([\d.,]*(?<=\d)([eE][-+]?\d+)?%?|Inf|inf)?\s*")


def check_output(path: str | Path, suffixes: Collection[str], source: Path | None) -> Path:
    """Refuse a destination that cannot be written, or that is the table that was read."""
    path = Path(path).expanduser()
    if source and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the input table. Choose another name for the output.")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The name {path} must end in one of {listed(suffixes)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


@contextmanager
def writing(path: str | Path, suffixes: Collection[str], source: Path | None) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is whole."""
    try:
        path = check_output(path, suffixes, source)
        target = path.resolve()
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            yield path  # A pipe takes the output as it comes, and anything else refuses it.
            return
        with tempfile.TemporaryDirectory(prefix=".hiddencause-", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}") from error


def write_table(table: "pd.DataFrame", path: Path) -> None:
    """Write the index and the columns."""
    import pandas as pd

    table = table.reset_index(allow_duplicates=True)
    for at, dtype in enumerate(table.dtypes):
        if dtype.kind in "OU":
            # `map` alone would turn whole numbers beside a gap into fractions.
            cells = [_inert(cell) for cell in table.iloc[:, at]]
            table.isetitem(at, pd.Series(cells, dtype=object))
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    table.rename(columns=_inert).to_csv(path, sep=separator, index=False)


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _SIGNED_NUMBER.fullmatch(cell) else cell
