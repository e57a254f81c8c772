"""What every job of the workflow shares: whole outputs or none, a log, and short errors."""

import atexit
import gc
import logging
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hiddencause.errors import InputError, one_line

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)

logger = logging.getLogger("hiddencause")


def use_one_thread() -> None:
    """Numerical libraries read these as they start. Parallelism is Snakemake's job."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))


@contextmanager
def job(outputs: Iterable[str], log: str) -> Iterator[list[Path]]:
    """Gives a draft for each output. All messages go to `log`, warnings to the terminal too."""
    use_one_thread()
    # Python would end by searching all of pandas for garbage, a third of a second in each job.
    atexit.register(gc.freeze)
    # A log that cannot be written must not bury the one line that says why.
    logging.raiseExceptions = False
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    logger.setLevel(logging.INFO)
    logger.addHandler(terminal)
    files = [Path(output) for output in outputs]
    try:
        logger.addHandler(logging.FileHandler(log, "w", encoding="utf-8"))
        with drafts(files) as drafted:
            yield drafted
    except (InputError, OSError) as error:
        logger.error("hiddencause: %s", one_line(error))
        sys.exit(2)
    except Exception:
        logger.info(traceback.format_exc())
        raise
    logger.info("Wrote %s.", ", ".join(map(str, files)))


@contextmanager
def drafts(outputs: list[Path]) -> Iterator[list[Path]]:
    """Files that replace the outputs once all are written, so that none is ever half written."""
    prefix = f".draft-{outputs[0].name}-"
    # First, so that a job which outlived a killed Snakemake gives way to its successor.
    for left_by_a_kill in outputs[0].parent.glob(f"{prefix}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=outputs[0].parent) as folder:
        files = [Path(folder, f"{place}-{output.name}") for place, output in enumerate(outputs)]
        yield files
        for draft, output in zip(files, outputs, strict=True):
            draft.replace(output)
