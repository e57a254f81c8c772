# What all presets share. A preset adds how many data sets there are; your own config file or
# --config overrides either, key by key. docs/suite.md explains every key.

method_under_test: cdhc

# For one method on one data set: wall seconds, and MB.
timeout: 600
memory: 4000

method_settings:
  # Only these two depend on the columns' units. Each gets the scaling on which it scores best.
  notears:
    standardise: [reged, sos]
    # The authors' problem, solved as well on average and many times sooner.
    params: {solver: scaled}
  dcd: {standardise: [skewed, reged, sos]}
  # Its tests multiply without end where every variable has many neighbours.
  fci: {max_variables_on: {dense: 10}}
  rlcd: {max_variables_on: {real_tables: 12}}

# Collections of data sets. A list sweeps a setting, and `count` is for each combination.
# Unless stated: 50 variables, 1,000 rows, one confounder of 10 children.
datasets:
  main:
    generator: &generators
      [dense, hubs, sparse, standardised, identifiable, curved, skewed, modular, tangled, hidden-hub]
  unconfounded: {generator: *generators, confounders: 0}
  # Nearer to real tables: related causes, misfit, coarse or noisy columns, groups of rows.
  untidy:
    generator: &untidy
      [related, misfit, five-point, yes-no, rare-yes, many-zeros, counts, noisy, repeated,
       non-normal, batches, varied]
  untidy_unconfounded: {generator: *untidy, confounders: 0}
  # For methods that cannot afford 50 variables.
  small: {generator: [dense, sparse], variables: 10, children: [4, 5]}
  example: {generator: example}
  many_confounders: {generator: [dense, hubs, sparse], confounders: [1, 2, 3, 4, 5], children: 5}
  set_size: {generator: sparse, children: [2, 3, 4, 5, 6, 8, 10]}
  more_variables: {generator: sparse, children: 5, variables: [10, 20, 50, 100, 200]}
  more_rows: {generator: sparse, children: 5, rows: [100, 300, 3000, 10000, 100000]}
  # The smallest tasks come first.
  reged: {published: reged}
  sos: {published: sos}
  real_tables: {published: real_tables}
  # Seven hidden roots, in turn.
  gene_networks: {published: gene_networks}

# A study is a view: some collections, some methods, one figure. Studies share their runs.
studies:
  example:
    datasets: [example]
    methods: [cdhc, cdhc-paper, cdhc-ges, cdhc-ggsl, cdhc-notears, cdhc-advi,
              ges, ggsl, notears, flop, gfci, dcd]
  decision_rates:
    datasets: [main, small]
    methods: &every_rival
      [cdhc, cdhc-paper, gfci, gfci-strict, boss-fci, boss-fci-strict, fci, dcd, 3off2, rlcd, efa,
       factor-ges, notears, ges, ggsl, flop]
  significance: {datasets: [main], methods: *every_rival}
  many_confounders:
    datasets: [many_confounders]
    methods: &confounder_finders
      [cdhc, cdhc-paper, gfci, boss-fci, fci, dcd, 3off2, efa, factor-ges]
  base_learners:
    datasets: [main, small]
    methods: [cdhc, cdhc-paper, cdhc-ges, cdhc-ggsl, cdhc-notears, flop, ges, ggsl, notears]
    open: false
  reged:
    datasets: [reged]
    methods: &compared
      [cdhc, cdhc-paper, gfci, boss-fci, fci, dcd, 3off2, rlcd, efa, factor-ges, notears, ges, ggsl,
       flop]
  sos: {datasets: [sos], methods: *compared}
  real_tables:
    datasets: [real_tables, gene_networks]
    methods: [cdhc, cdhc-paper, gfci, boss-fci, 3off2, rlcd, lrps-ges, one-cause, efa, factor-ges]
  untidy_tables:
    datasets: [untidy]
    methods: [cdhc, cdhc-paper, gfci, boss-fci, 3off2, rcd, lrps-ges, one-cause, efa, factor-ges]
    figure: comparison
  false_alarms:
    datasets: [unconfounded, untidy_unconfounded]
    methods: [cdhc, cdhc-paper, gfci, gfci-strict, boss-fci, boss-fci-strict, fci, dcd, 3off2, efa,
              factor-ges]
  set_size: {datasets: [set_size], methods: *confounder_finders}
  ablation: {datasets: [main, unconfounded], methods: ablation, open: false}
  scaling: {datasets: [more_variables, more_rows], methods: *compared}
  noisy_or_accuracy: {}
  noisy_or_scaling: {}
  noisy_or_robustness: {}
  noisy_or_designs: {}
