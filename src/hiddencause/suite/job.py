"""What every job of the workflow shares: whole outputs or none, a log, and short errors."""

import atexit
import gc
import logging
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hiddencause.errors import InputError, one_line
from hiddencause.suite.job_server import hand_over

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
#: Numerical libraries read these as they start. Parallelism is Snakemake's job.
ONE_THREAD = dict.fromkeys(_THREAD_VARIABLES, "1")
#: The `imports` of two kinds of job. As they begin alike, the server makes those only once.
SCORING_IMPORTS = ("hiddencause.suite.execution.compiler", "hiddencause.suite.scores.scoring")
DRAWING_IMPORTS = (
    *SCORING_IMPORTS,
    "hiddencause.suite.figures.references",
    "matplotlib.backends.backend_pdf",
    "fontTools.subset",
)

logger = logging.getLogger("hiddencause")


def use_one_thread() -> None:
    os.environ.update(ONE_THREAD)


def method_imports(spec: Mapping[str, Any]) -> list[str]:
    """For a job that calls this method. A user's own code is imported only under its limits."""
    shared = ["hiddencause.suite.execution.batches", "hiddencause.datasets.synthetic"]
    is_ours = spec["kind"] == "builtin" and not spec["conda"]
    return [*shared, "hiddencause.suite.execution.compiler", spec["target"]] if is_ours else shared


@contextmanager
def job(outputs: Iterable[str], log: str, imports: Iterable[str] = ()) -> Iterator[list[Path]]:
    """Gives a draft for each output. All messages go to `log`, warnings to the terminal too.

    `imports` are the slow ones that the block will make, besides pandas. The job server may have
    made them already, and then runs the whole script in this process's place.
    """
    hand_over("pandas", *imports)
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
