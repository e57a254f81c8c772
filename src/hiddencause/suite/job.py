"""What every rule runs: `python -m hiddencause.suite.job DESCRIPTION OUTPUT...`.

The description names a function and holds its keywords and a hash of its source. It is the rule's
one parameter, so Snakemake reruns a job exactly when one of those changes.
"""

import gc
import json
import os
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from hiddencause.errors import InputError
from hiddencause.sources import fingerprint

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


def job(function: str, code: str | None = None, **keywords: Any) -> str:
    """Describe the call `function(*outputs, **keywords)`, where `function` is `module:name`.

    `code` stands for the source that decides the result; by default, all that the module imports.
    """
    code = code or fingerprint(function.partition(":")[0])
    return json.dumps({"function": function, "code": code, "keywords": keywords})


def use_one_thread() -> None:
    """Numerical libraries read these when they are imported. Parallelism is Snakemake's job."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))


def import_for_good(module: str) -> ModuleType:
    """Import without the garbage collector, which would walk these objects again and again."""
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def run_job(description: str, outputs: list[Path]) -> None:
    """Make the call on drafts and then rename them, so that no output is ever half written."""
    content = json.loads(description)
    module, name = content["function"].split(":")
    function = getattr(import_for_good(module), name)
    prefix = f".draft-{outputs[0].name}-"
    # First, so that a job which outlived a killed Snakemake gives way to its successor.
    for left_by_a_kill in outputs[0].parent.glob(f"{prefix}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=outputs[0].parent) as folder:
        drafts = [Path(folder, f"{place}-{output.name}") for place, output in enumerate(outputs)]
        function(*drafts, **content["keywords"])
        for draft, output in zip(drafts, outputs, strict=True):
            draft.replace(output)


if __name__ == "__main__":
    use_one_thread()
    try:
        run_job(sys.argv[1], [Path(output) for output in sys.argv[2:]])
    except InputError as error:
        print(f"hiddencause: {error}", file=sys.stderr)
        sys.exit(2)
    gc.freeze()  # Spares the last collection, as Python exits.
