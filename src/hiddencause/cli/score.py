"""`hiddencause score`: compare two networks."""

import argparse
import json
import logging

from hiddencause.errors import InputError

logger = logging.getLogger(__name__)


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser("score", help="score an estimated network against the true one")
    parser.add_argument(
        "truth", metavar="TRUTH", help="the true network: JSON, an edge list or an adjacency matrix"
    )
    parser.add_argument(
        "estimate", metavar="ESTIMATE", help="likewise, such as `discover --json` prints"
    )
    parser.add_argument(
        "--hidden", nargs="+", default=[], metavar="NODE", help="nodes that are hidden causes"
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from hiddencause.datasets.network_files import read_network
    from hiddencause.metrics.names import LOWER_IS_BETTER, METRICS
    from hiddencause.metrics.scores import score
    from hiddencause.tables.phrases import quoted

    estimate = read_network(args.estimate, hidden=args.hidden)
    truth = read_network(args.truth, estimate.variables, args.hidden)
    if unlisted := set(truth.variables).difference(read_network(args.truth).variables):
        logger.warning(
            "The true edges never name %s, which count as unconnected. Name a hidden cause "
            "with --hidden.",
            quoted(sorted(unlisted)),
        )
    if lacking := set(estimate.variables).difference(truth.variables):
        raise InputError(
            f"The estimate has variables that the truth lacks: {quoted(sorted(lacking))}. "
            "Name a hidden cause with --hidden."
        )
    scores = score(truth, estimate)
    if args.json:
        print(json.dumps(scores, indent=2))
        return
    for column, value in scores.items():
        shown, best = (f"{value}", 0) if column in LOWER_IS_BETTER else (f"{value:.3f}", 1)
        print(f"{column:<15}{shown:>7}  {METRICS[column]} (best: {best})")
