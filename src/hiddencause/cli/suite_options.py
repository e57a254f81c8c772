"""The options by which `check` and `export` take the same settings as `run`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from hiddencause.errors import InputError

if TYPE_CHECKING:
    from hiddencause.suite.planning.plan import Plan


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--configfile", nargs="+", type=Path, default=[], metavar="FILE", help="your config"
    )
    parser.add_argument(
        "--config", nargs="+", default=[], metavar="KEY=VALUE", help="such as preset=reference"
    )


def read_plan(args: argparse.Namespace, beneath: dict, above: dict) -> "Plan":
    """The command's own settings go `beneath` and `above` the user's."""
    import yaml

    from hiddencause.suite.config.settings import load_settings, merge, read_config
    from hiddencause.suite.planning.plan import Plan

    try:
        pairs = (pair.split("=", 1) for pair in args.config)
        given = {key: yaml.safe_load(value) for key, value in pairs}
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"--config takes KEY=VALUE, not {' '.join(args.config)}.") from error
    settings = load_settings(merge(beneath, *map(read_config, args.configfile), given, above))
    return Plan(settings, [file.parent for file in reversed(args.configfile)])
