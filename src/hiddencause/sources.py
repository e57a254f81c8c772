"""Which of the package's source a module depends on.

Neither numba's cache nor Snakemake notices a change in an imported file, so both are keyed by
`fingerprint`.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^ *from (hiddencause[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def fingerprint(module: str) -> str:
    """A hash of `module` and of everything of ours that it imports, without importing it."""
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting.extend(_imported_by(name))
    return hashlib.sha256(b"".join(map(_source, sorted(reached)))).hexdigest()[:16]


@cache
def _source(module: str) -> bytes:
    """The text of a module or package; empty if the name is neither."""
    path = _ROOT.joinpath(*module.split("."))
    files = (path.with_suffix(".py"), path / "__init__.py")
    return b"".join(file.read_bytes() for file in files if file.is_file())


@cache
def _imported_by(module: str) -> list[str]:
    modules: list[str] = []
    for origin, names in _IMPORT.findall(_source(module)):
        members = [f"{origin.decode()}.{name}" for name in re.findall(r"\w+", names.decode())]
        submodules = [member for member in members if _source(member)]
        modules += submodules if len(submodules) == len(members) else [origin.decode(), *submodules]
    return modules
