"""`hiddencause check`: try a method on a small table before the suite runs it on many."""

import argparse
import logging
import textwrap

from hiddencause.cli.suite_options import add_options, read_plan
from hiddencause.errors import InputError

logger = logging.getLogger(__name__)

#: The table is tiny, so a hang should show soon. A `timeout` of the user's own comes first.
_PATIENCE_SECONDS = 30


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser(
        "check",
        help="check that a method's answers are well formed and stable",
        description="Exits with status 1 if the method fails a check.",
    )
    parser.add_argument(
        "method", help="a Python file, a name from your config's extra_methods, or a built-in name"
    )
    add_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from hiddencause.suite.job import use_one_thread

    use_one_thread()
    from hiddencause.suite.execution.conformance import check

    name = args.method
    as_file = {"extra_methods": {name: {"python": name}}} if name.endswith(".py") else {}
    passed = True
    for entry in read_plan(args, {"timeout": _PATIENCE_SECONDS}, as_file).resolver.find(name):
        spec = entry.spec
        if spec.kind == "answers":
            raise InputError(f"{name} is a folder of answers; there is nothing to run.")
        if spec.conda:
            logger.warning("%s runs in whichever conda environment is active now.", spec.name)
        print(spec.name)
        for finding in check(spec):
            verdict = "ok  " if finding.passed else "FAIL"
            detail = textwrap.indent(finding.detail, " " * 8).lstrip()
            print(f"  {verdict}  {finding.quality}{': ' if detail else ''}{detail}", flush=True)
            passed &= finding.passed
        if not spec.repeatable:
            print("  This method cannot be seeded, so its answers may differ from call to call.")
    return 0 if passed else 1
