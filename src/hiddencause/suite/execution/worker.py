"""Load a user's method, and turn what it returns into the content of a network file.

Run as a script, this serves the method from inside its own conda environment. So it imports
nothing of ours, and needs only Python 3.8 and pandas.
"""

from __future__ import annotations

import difflib
import importlib.util
import json
import math
import os
import random
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from hiddencause.rivals.marks import decode_graph
else:
    # By its path, because this package is not installed in a method's own environment.
    decode_graph = runpy.run_path(str(Path(__file__).parents[2] / "rivals/marks.py"))[
        "decode_graph"
    ]

_KEYS = ("edges", "confounders", "confidence", "hidden_values")


class InvalidAnswer(Exception):
    """The method returned, but not a network."""


def load_file(path: str, signature: str = "discover(table, seed)") -> Callable[..., Any]:
    """A function of a Python file, which may import the files beside it."""
    file = Path(path).absolute()
    sys.path.insert(0, str(file.parent))
    # Bytecode is reused if size and second agree, which would hide a quick edit.
    sys.dont_write_bytecode = True
    name = "user_method" if file.stem in sys.modules else file.stem
    loader = SourceFileLoader(name, str(file))
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(name, loader))  # type: ignore[arg-type]
    sys.modules[name] = module
    loader.exec_module(module)
    function = signature.partition("(")[0]
    if not hasattr(module, function):
        raise AttributeError(f"{file.name} must define {signature}")
    return getattr(module, function)


def call(
    discover: Callable[..., Any], params: dict, table: pd.DataFrame, seed: int, with_values: bool
) -> str:
    """One run, as JSON. A method that ignores `seed` is still not swayed by the run before."""
    random.seed(seed)
    np.random.seed(seed)
    return to_json(discover(table, seed, **params), with_values)


def to_json(answer: Any, with_values: bool = False) -> str:
    try:
        content = _plain(answer)
        if with_values:
            content["hidden_values"] = _hidden_values(answer)
        return json.dumps(content, default=lambda value: value.item())
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        problem = f"it lacks the key {error}" if isinstance(error, KeyError) else error
        raise InvalidAnswer(f"The answer is not a network: {problem}.") from error


def _plain(answer: Any) -> dict[str, Any]:
    # causal-learn's searches wrap their graph in a dictionary, a pair or an object.
    if isinstance(answer, Mapping) and "G" in answer:
        answer = answer["G"]
    elif isinstance(answer, tuple) and answer and hasattr(answer[0], "get_nodes"):
        answer = answer[0]
    answer = getattr(answer, "G", answer)

    if hasattr(answer, "get_nodes"):
        answer = decode_graph(answer)
    elif hasattr(answer, "is_directed"):
        answer = _from_networkx(answer)
    elif hasattr(answer, "confounders"):
        answer = answer.to_dict()
    if not isinstance(answer, Mapping) or not {"edges", "confounders"} & set(answer):
        raise TypeError(
            'expected {"edges": [...], "confounders": [...]}, a networkx graph or a causal-learn '
            f"graph, and got {type(answer).__name__} {repr(answer)[:60]}"
        )
    for key in set(answer).difference(_KEYS):
        for meant in difflib.get_close_matches(str(key), _KEYS, n=1, cutoff=0.8):
            raise ValueError(f"the key {key!r} should be {meant!r}")
    return {
        "edges": [_edge(edge) for edge in answer.get("edges", ())],
        "confounders": [_confounder(each) for each in answer.get("confounders", ())],
        "undecided": [_confounder(each) for each in answer.get("undecided", ())],
        "confidence": _number(answer.get("confidence"), "confidence"),
    }


def _hidden_values(answer: Any) -> list | None:
    values = (
        answer.get("hidden_values")
        if isinstance(answer, Mapping)
        else getattr(answer, "hidden_values", None)
    )
    if values is None or not np.size(values):
        return None
    # One confounder's values may come as a plain list.
    return np.asarray(values, dtype=float).reshape(len(values), -1).tolist()


def _edge(edge: Any) -> dict[str, Any]:
    if not isinstance(edge, Mapping):
        if isinstance(edge, (str, set, frozenset)) or len(edge) not in (2, 3):
            raise ValueError(f"an edge is (source, target) or (source, target, kind), not {edge!r}")
        edge = dict(zip(("source", "target", "kind"), edge))  # noqa: B905
    plain = {"source": edge["source"], "target": edge["target"], "kind": edge.get("kind", "-->")}
    if edge.get("weight") is not None and math.isfinite(edge["weight"]):
        plain["weight"] = float(edge["weight"])
    return plain


def _confounder(confounder: Any) -> dict[str, Any]:
    if isinstance(confounder, Mapping):
        return dict(confounder)
    if isinstance(confounder, str):
        raise ValueError(f"a confounder is a list of its children, not {confounder!r}")
    ordered = sorted if isinstance(confounder, (set, frozenset)) else list
    return {"children": ordered(confounder)}


def _number(value: Any, name: str) -> float | None:
    if value is not None and (isinstance(value, str) or not math.isfinite(value)):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    return None if value is None else float(value)


def _from_networkx(graph: Any) -> dict[str, Any]:
    """Opposite arcs are one undirected edge, and a node marked `hidden` is a confounder."""
    hidden = [node for node, is_hidden in graph.nodes(data="hidden") if is_hidden]
    edges: dict[Any, Any] = {}
    for source, target, kind in graph.edges(data="kind"):
        kind = kind or ("---" if graph.has_edge(target, source) else "-->")
        ends = (source, target) if kind in ("-->", "o->") else frozenset((source, target))
        if source not in hidden and target not in hidden:
            edges.setdefault((ends, kind), (source, target, kind))
    confounders = [[child for child in graph[node] if child not in hidden] for node in hidden]
    confidence = graph.graph.get("confidence")
    return {"edges": edges.values(), "confounders": confounders, "confidence": confidence}


def _serve(requests: Any, replies: Any) -> None:
    """The first request names the method, and each further one holds a table."""
    discover = None
    for request in map(json.loads, requests):
        try:
            if discover is None:
                sys.path[:1] = []
                sys.path += request["more_paths"]
                load = load_file if request["kind"] == "python" else _load_module
                discover, reply = load(request["target"]), ["ok", ""]
            else:
                table = pd.DataFrame(request["table"], dtype=float)
                run = table, request["seed"], request["with_values"]
                reply = ["ok", call(discover, request["params"], *run)]
        except InvalidAnswer as error:
            reply = ["invalid", str(error)]
        except Exception as error:
            traceback.print_exc()
            status = "memory" if isinstance(error, MemoryError) else "error"
            reply = [status, f"{type(error).__name__}: {error}"]
        print(json.dumps(reply), file=replies, flush=True)


def _load_module(name: str) -> Callable[..., Any]:
    return importlib.import_module(name).discover


if __name__ == "__main__":
    # What the method prints or reads must stay out of the conversation.
    conversation = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    _serve(*conversation)
