"""The job that writes a study's truths and answers as one plain file, for users' own rules."""

import json
from pathlib import Path
from typing import Any

from hiddencause.suite.planning.study import Part


def write_answers(output: Path, parts: list[dict[str, Any]]) -> None:
    written = set()
    with output.open("w") as file:
        for part in map(Part.from_dict, parts):
            for index, runs in part.runs_by_dataset():
                dataset = part.collection.dataset(index)
                # Two sweeps may cross at one data set.
                if dataset.name not in written:
                    written.add(dataset.name)
                    answers = {run["method"]: run["answer"] for run in runs}
                    line: dict[str, Any] = {
                        "collection": part.collection.name,
                        "dataset": dataset.name,
                    }
                    truth = dataset.truth.to_dict() if dataset.has_truth else None
                    line |= {"truth": truth, "answers": answers}
                    print(json.dumps(line), file=file)
