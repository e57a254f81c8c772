# hiddencause run --configfile examples/suite/mine.yaml
extra_methods:
  cliques:
    python: my_method.py
    params: {threshold: [0.4, 0.6]}
  closest:
    command: [python3, my_command.py, "{table}", "{output}", "{threshold}"]
    params: {threshold: 0.3}
    timeout: 60

extra_datasets:
  by_rows: {generator: sparse, variables: 15, children: 5, rows: [100, 1000], count: 3}

# Without these two lines, the methods above join every study, beside every built-in method.
targets: [by_rows]
methods: [cdhc, 3off2]
