"""The command of the rule `run_batch`."""

import argparse
import json
from pathlib import Path

from hiddencause.suite.job import job, method_imports


def main() -> None:
    parser = argparse.ArgumentParser(description="Run one method on a batch of data sets.")
    parser.add_argument("--method", type=json.loads, required=True, help="a MethodSpec, as JSON")
    parser.add_argument("--collection", type=json.loads, required=True, help="likewise")
    parser.add_argument("--start", type=int, required=True)
    parser.add_argument("--stop", type=int, required=True)
    parser.add_argument("--own-files", nargs="*", default=[], help="the user's table and truth")
    parser.add_argument("--recompute", action="store_true", help="keep no stored run")
    parser.add_argument("--output", required=True)
    parser.add_argument("--log", required=True)
    args = parser.parse_args()

    with job([args.output], args.log, method_imports(args.method)) as (draft,):
        # Only now, because numpy reads the job's limit on threads as it is imported.
        from hiddencause.suite.execution.batches import run_batch
        from hiddencause.suite.execution.reuse import stored_runs
        from hiddencause.suite.planning.collection import Collection
        from hiddencause.suite.planning.method_spec import MethodSpec

        spec, collection = MethodSpec(**args.method), Collection(**args.collection)
        stored = stored_runs(Path(args.output), spec, collection, args.own_files)
        indices = range(args.start, args.stop)
        run_batch(draft, spec, collection, indices, {} if args.recompute else stored)


if __name__ == "__main__":
    main()
