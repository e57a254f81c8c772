"""Which source files a piece of code depends on.

Neither numba's cache nor Snakemake notices a change in an imported file, so both are keyed by a
hash of the files that the imports reach.
"""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

_ROOT = Path(__file__).parent.parent


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def fingerprint(module: str) -> str:
    """A hash of `module` and of everything of ours that it imports, without importing it."""
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting.extend(_own_imports(name))
    return digest(map(_source, sorted(reached)))


def script_sources(file: Path) -> list[bytes]:
    """A user's file, the modules beside it that it imports, and the top file of each library."""
    texts: dict[Path, bytes] = {}
    waiting = [(file, True)]
    while waiting:
        path, is_own = waiting.pop()
        if path in texts:
            continue
        texts[path] = path.read_bytes()
        imports = _imports(texts[path]) if is_own else ()
        for module in sorted({module.partition(".")[0] for module, _ in imports}):
            beside = [file.parent / f"{module}.py", *sorted((file.parent / module).rglob("*.py"))]
            waiting += [(each, True) for each in beside if each.is_file()]
            installed = PathFinder.find_spec(module)
            if installed and installed.origin and module not in sys.stdlib_module_names:
                waiting.insert(0, (Path(installed.origin), False))
    return sorted(set(texts.values()))


@cache
def _source(module: str) -> bytes:
    """The text of a module or package; empty if the name is neither."""
    path = _ROOT.joinpath(*module.split("."))
    files = (path.with_suffix(".py"), path / "__init__.py")
    return b"".join(file.read_bytes() for file in files if file.is_file())


@cache
def _own_imports(module: str) -> list[str]:
    """`from a import b` reaches the module `a.b` if there is one, and otherwise `a`."""
    return [
        f"{origin}.{name}" if name and _source(f"{origin}.{name}") else origin
        for origin, name in _imports(_source(module))
        if origin.partition(".")[0] == "hiddencause"
    ]


def _imports(source: bytes) -> Iterator[tuple[str, str | None]]:
    """Each imported module with the name taken from it, at any depth of nesting."""
    try:
        waiting: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError):
        # Not Python, or broken; running it will say which.
        return
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from ((node.module, alias.name) for alias in node.names)
        # Expressions are most of a tree, and hold no import.
        waiting += [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr)]
