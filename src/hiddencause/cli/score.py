"""`hiddencause score`: compare two network files."""

import argparse
import json


def add_command(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = subparsers.add_parser("score", help="score an estimated network against the true one")
    parser.add_argument("truth", metavar="TRUTH", help="the true network, as a JSON network file")
    parser.add_argument(
        "estimate", metavar="ESTIMATE", help="a network file, such as `discover --json` prints"
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from hiddencause.metrics.names import LOWER_IS_BETTER, METRICS
    from hiddencause.metrics.scores import score
    from hiddencause.network import Network

    scores = score(Network.read(args.truth), Network.read(args.estimate))
    if args.json:
        print(json.dumps(scores, indent=2))
        return
    for column, value in scores.items():
        shown, best = (f"{value}", 0) if column in LOWER_IS_BETTER else (f"{value:.3f}", 1)
        print(f"{column:<15}{shown:>7}  {METRICS[column]} (best: {best})")
