"""The `hiddencause` command: results on standard output, everything else on standard error."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from hiddencause.errors import InputError, one_line

#: Modules of `hiddencause.cli`, in the order that `--help` shows them.
COMMANDS = (
    "discover",
    "noisy_or",
    "plan",
    "score",
    "methods",
    "run",
    "check",
    "export",
    "publish",
)


class _Version(argparse.Action):
    """argparse's own action would have every command look the version up."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(parser.prog, metadata.version("hiddencause"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hiddencause",
        description="Find hidden common causes in data, and benchmark the methods that try.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        import_module(f"hiddencause.cli.{command}").add_command(subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 if the input or a file was at fault."""
    parser = build_parser()
    args, unknown = parser.parse_known_args(arguments)
    # A command that hands its options to another program asks for them with `forwarded=[]`.
    if hasattr(args, "forwarded"):
        args.forwarded = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")

    # A name that the terminal's encoding lacks must not cost the whole answer.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    notices = logging.StreamHandler()
    logger = logging.getLogger("hiddencause")
    logger.addHandler(notices)
    try:
        status = args.run(args) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has left; Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"hiddencause: {one_line(error)}", file=sys.stderr)
        return 2
    finally:
        logger.removeHandler(notices)
    return status
