"""Each method's means on each collection of data sets."""

import pandas as pd

from hiddencause.metrics.aggregation import counted, failed, paired_leads

METRICS = ("f1_net", "f1_conf", "shd", "sid", "seconds")
#: The collection of the paper's main comparison comes first.
_FIRST = "main"


def leaderboard(scores: pd.DataFrame, method_under_test: str) -> pd.DataFrame:
    """A row for each collection and method, by falling lead.

    Slow methods may have had fewer data sets, so `lead` compares each with the method under test
    on those that both had: it is the mean of their paired differences in F1 network.
    """
    if "collection" not in scores:
        return pd.DataFrame(columns=["collection", "method"])
    # Few of the real tables have true edges, and each kind has a score of its own.
    runs = scores[~scores["collection"].isin(["", "real_tables"])]
    if (runs["study"] != "ablation").any():
        # Its steps are not contenders, and its two ends also run in other studies.
        runs = runs[runs["study"] != "ablation"]
    runs = runs.drop_duplicates(["collection", "dataset", "method"])

    values = runs[["collection", "dataset", "method"]].assign(
        failed=failed(runs), **{metric: counted(runs, metric) for metric in METRICS}
    )
    values["lead"] = paired_leads(runs, "f1_net", method_under_test)
    columns = {"datasets": ("dataset", "size"), "failed": ("failed", "sum")}
    for metric in (*METRICS, "lead"):
        columns |= {metric: (metric, "mean"), f"{metric}_standard_error": (metric, "sem")}
    board = values.groupby(["collection", "method"], sort=False).agg(**columns).reset_index()

    order = list(dict.fromkeys([_FIRST, *board["collection"]]))
    board = board.sort_values(["lead", "f1_net"], ascending=False, kind="stable")
    return board.sort_values("collection", key=lambda names: names.map(order.index), kind="stable")
