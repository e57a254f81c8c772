"""A program for the suite, standing in for one in any language: a table in, a network file out.

Usage: my_command.py TABLE OUTPUT THRESHOLD. It links each column to its closest correlate.
"""

import csv
import json
import math
import sys
from pathlib import Path


def unit_length(cells):
    values = [float(cell) for cell in cells]
    mean = sum(values) / len(values)
    length = math.sqrt(sum((value - mean) ** 2 for value in values))
    return [(value - mean) / length for value in values]


table, output, threshold = sys.argv[1:]
with Path(table).open(newline="") as file:
    columns = {name: unit_length(cells) for name, *cells in zip(*csv.reader(file), strict=True)}

pairs = set()
for name, column in columns.items():
    correlation, closest = max(
        (abs(sum(map(float.__mul__, column, columns[other]))), other)
        for other in columns
        if other != name
    )
    if correlation > float(threshold):
        pairs.add(tuple(sorted([name, closest])))

edges = [{"source": a, "target": b, "kind": "---"} for a, b in sorted(pairs)]
Path(output).write_text(json.dumps({"variables": list(columns), "edges": edges, "confounders": []}))
