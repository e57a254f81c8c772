"""A short use of each library that has a lower bound, after .ci/install has run the suite."""

import pandas as pd

import hiddencause
from hiddencause.datasets.synthetic import simulate
from hiddencause.tables.reading import read_table

scores = pd.read_csv("results/quick/scores.csv")
assert scores["method"].nunique() == 5 and set(scores["status"]) == {"ok"}, scores.to_string()

table = simulate("sparse", 0, variables=8, children=4).table
table.to_parquet("table.parquet")
table.to_excel("table.xlsx", index=False)
table.to_csv("table.csv", index=False, encoding="utf-16")
for file in ("table.parquet", "table.xlsx", "table.csv"):
    assert read_table(file).shape == table.shape, file

for method in ("efa", "fci"):
    assert len(hiddencause.discover(table, method).network.variables) == 8, method

# Two variables give no direction, and flopsearch 0.1 coded that as an arrow.
pair = table.iloc[:, :2].cumsum(axis="columns")
assert [edge.kind for edge in hiddencause.discover(pair, "flop").network.edges] == ["---"]
