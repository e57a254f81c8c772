"""`hiddencause methods`: list the built-in methods."""

import argparse
import shutil
import textwrap

from hiddencause.methods.registry import METHODS


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser("methods", help="list the methods that `discover` can use")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    indent = max(map(len, METHODS)) + 2
    width = max(shutil.get_terminal_size((100, 24)).columns, indent + 30)
    for name, method in METHODS.items():
        text = f"{method.summary} {method.caveat}"
        print(
            textwrap.fill(
                text, width, initial_indent=name.ljust(indent), subsequent_indent=" " * indent
            )
        )
