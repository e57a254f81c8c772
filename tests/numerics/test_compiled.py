"""The kernel cache and the source fingerprint behind it, on a tiny copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

import hiddencause
from hiddencause import sources
from hiddencause.numerics.compiled import inner_kernel

KERNEL = """
from hiddencause.constant import VALUE
from hiddencause.numerics.compiled import kernel

@kernel
def value():
    return VALUE
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "src" / "hiddencause"
    (folder / "numerics").mkdir(parents=True)
    for file in ("sources.py", "numerics/compiled.py"):
        shutil.copy(Path(hiddencause.__file__).parent / file, folder / file)
    (folder / "__init__.py").touch()
    (folder / "constant.py").write_text("VALUE = 1")
    (folder / "probe.py").write_text(KERNEL)
    return folder


def call(package, cache):
    """The kernel's value in a new process, and what that process said."""
    code = "from hiddencause.probe import value; print(value())"
    environment = os.environ | {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert not list(package.rglob("*.nb?"))
    return int(done.stdout), done.stderr


def test_a_kernel_is_kept_until_it_is_damaged_or_an_imported_file_changes(package, tmp_path):
    cache = tmp_path / "cache"
    assert "compiling" in call(package, cache)[1]
    assert call(package, cache) == (1, "")

    files = list(cache.rglob("*.nb[ic]"))
    assert len(files) == 2
    for file in files:
        os.truncate(file, file.stat().st_size // 2)
    assert call(package, cache)[0] == 1

    (package / "constant.py").write_text("VALUE = 2")
    assert call(package, cache)[0] == 2


def test_a_cache_that_cannot_be_written_is_bypassed(package, tmp_path):
    (tmp_path / "file").touch()
    value, said = call(package, tmp_path / "file" / "cache")
    assert value == 1 and "Set NUMBA_CACHE_DIR" in said


def test_numba_still_honours_the_option_that_turns_off_reference_counting(monkeypatch):
    """`_nrt` is the one undocumented option in use; without it, kernels are merely slower."""
    monkeypatch.setattr("hiddencause.numerics.compiled._cache_folder", lambda module: "")
    with pytest.raises(NumbaError, match="NRT"):
        inner_kernel(lambda: np.empty(3)).compile(())


@pytest.mark.parametrize(
    "statement",
    [
        "from hiddencause.constant import VALUE",
        "from hiddencause.constant import (\n    VALUE,  # (a remark)\n)",
        "from hiddencause import constant as other",
        "import hiddencause.constant",
        "def later():\n    try:\n        pass\n    except Exception:\n"
        "        from hiddencause.probe import value",
    ],
)
def test_the_fingerprint_follows_imports_and_nothing_else(package, monkeypatch, statement):
    def fingerprint_after(file, text):
        (package / file).write_text(text)
        sources._source.cache_clear()
        sources._own_imports.cache_clear()
        return sources.fingerprint("hiddencause.user")

    with monkeypatch.context() as patch:
        patch.setattr(sources, "_ROOT", package.parent)
        first = fingerprint_after("user.py", statement)
        unrelated = fingerprint_after("unrelated.py", "VALUE = 3")
        changed = fingerprint_after("constant.py", "VALUE = 2")
    fingerprint_after("user.py", "")
    assert first == unrelated != changed
