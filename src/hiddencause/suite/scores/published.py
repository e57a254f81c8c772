"""A published run's score on each table, in place of running its methods again."""

import json
import logging
from pathlib import Path

import numpy as np
import pandas as pd

from hiddencause.datasets.dataset import Dataset
from hiddencause.sources import digest
from hiddencause.suite.scores.files import read_scores

logger = logging.getLogger(__name__)

#: In the column `source`.
PUBLISHED = "published"


def table_hash(dataset: Dataset) -> str:
    """Of the table and its truth, to 7 digits: the last ones vary with the machine."""
    truth = dataset.truth
    edges = sorted((edge.source, edge.target, edge.kind) for edge in truth.edges)
    families = sorted(sorted(each.children) for each in truth.confounders)
    values = np.nan_to_num(dataset.table.to_numpy(float), nan=np.inf).astype("<f4")
    return digest([json.dumps([truth.variables, edges, families]).encode(), values.tobytes()])[:8]


def write_published(output: Path, scores: pd.DataFrame) -> None:
    """Each run once, whichever studies show it."""
    runs = scores.drop_duplicates(["dataset", "method"])
    # The noisy-OR studies have no tables of this kind.
    runs = runs[runs.reindex(columns=["table_hash"], fill_value="")["table_hash"] != ""]
    runs = runs.drop(columns=["study", "wall_seconds"], errors="ignore").dropna(
        axis="columns", how="all"
    )
    # Without a date the same scores are the same file.
    runs.to_csv(
        output, index=False, float_format="%.6g", compression={"method": "gzip", "mtime": 0}
    )


def published_rows(tables: pd.DataFrame, study: str, file: str, methods: list[str]) -> pd.DataFrame:
    """The rows of `methods` on those of `tables` that the published run drew too.

    `tables` has a row for each data set, with its `table_hash` and what describes it.
    """
    theirs = read_scores(file)
    theirs = theirs[theirs["method"].isin(methods)]
    hashes = tables.set_index("dataset")["table_hash"]
    named = theirs[theirs["dataset"].isin(hashes.index)]
    same = named["table_hash"] == named["dataset"].map(hashes)
    if differing := named.loc[~same, "dataset"].nunique():
        logger.warning(
            "hiddencause: In %s, %d table(s) differ from those of the same name in %s, so their "
            "published scores are not used. Install the versions in its provenance.json.",
            *(study, differing, file),
        )
    if absent := len(hashes) - named["dataset"].nunique():
        logger.warning(
            "hiddencause: In %s, %d of %d tables have no scores in %s, which was run with other "
            "settings or fewer tables.",
            *(study, absent, len(hashes), file),
        )
    own_columns = [name for name in tables if name != "dataset"]
    rows = named[same].drop(columns=own_columns, errors="ignore").merge(tables, on="dataset")
    return rows.dropna(axis="columns", how="all").assign(study=study, source=PUBLISHED)
