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
  dcd: {standardise: [reged, sos]}
  # Its tests multiply without end where every variable has many neighbours.
  fci: {max_variables_on: {dense: 10}}
  rlcd: {max_variables_on: {real_tables: 12}}
  # Several related causes need a lower price for each than a single one does.
  lrps-ges:
    params_on: {real_tables: &cheap {rank_penalty: 0.6}, related: *cheap, misfit: *cheap}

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
       non-normal, batches]
  untidy_unconfounded: {generator: *untidy, confounders: 0, fewer: {rlcd: 0}}
  # The test of generality: all traits are drawn for each table, and no method is tuned on it.
  varied: {generator: varied, confounders: [2, 0]}
  tradeoff: {generator: [sparse, hubs, modular, five-point], confounders: [1, 0]}
  # For methods that cannot afford 50 variables.
  small: {generator: [dense, sparse], variables: 10, children: [4, 5]}
  small_unconfounded: {generator: [dense, sparse], variables: 10, confounders: 0}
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
# The figures that reproduce the CDHC paper show its methods, on the generator that it describes.
studies:
  summary:
    datasets: [real_tables, gene_networks, reged, varied, main, unconfounded, untidy,
               untidy_unconfounded]
    methods: [cdhc, cdhc-paper, gfci, gfci-strict, boss-fci, lrps-ges, efa, factor-ges, one-cause]
    shown_methods: [cdhc, gfci, gfci-strict, boss-fci, lrps-ges, efa, factor-ges, one-cause]
  example:
    datasets: [example]
    methods: [cdhc, cdhc-paper, cdhc-ges, cdhc-ggsl, cdhc-notears, cdhc-advi,
              ges, ggsl, notears, flop, gfci, dcd]
    shown_methods: [cdhc, cdhc-paper, cdhc-ges, cdhc-ggsl, cdhc-notears, ges, ggsl, notears, gfci, dcd]
  decision_rates:
    datasets: [main, small]
    methods: &every_rival
      [cdhc, cdhc-paper, gfci, gfci-strict, boss-fci, boss-fci-strict, fci, dcd, 3off2, rlcd,
       lrps-ges, efa, factor-ges, notears, ges, ggsl, flop]
    shown_methods: &in_the_paper [cdhc, cdhc-paper, gfci, dcd, 3off2, notears, ges, ggsl]
    shown_data: [dense]
  significance: {datasets: [main], methods: *every_rival, shown_data: [dense]}
  many_confounders:
    datasets: [many_confounders]
    methods: &confounder_finders
      [cdhc, cdhc-paper, gfci, boss-fci, fci, dcd, 3off2, efa, factor-ges]
    shown_methods: *in_the_paper
    shown_data: [dense]
  base_learners:
    datasets: [main, small]
    methods: [cdhc, cdhc-paper, cdhc-ges, cdhc-ggsl, cdhc-notears, flop, ges, ggsl, notears]
    open: false
    shown_data: [dense]
  reged:
    datasets: [reged]
    methods: &compared
      [cdhc, cdhc-paper, gfci, boss-fci, fci, dcd, 3off2, rlcd, efa, factor-ges, notears, ges, ggsl,
       flop]
    shown_methods: *in_the_paper
  sos: {datasets: [sos], methods: *compared, shown_methods: [cdhc, gfci, dcd]}
  real_tables:
    datasets: [real_tables, gene_networks]
    methods: [cdhc, cdhc-paper, gfci, boss-fci, 3off2, rlcd, lrps-ges, one-cause, efa, factor-ges]
  untidy_tables:
    datasets: [untidy]
    methods: &untidy_rivals
      [cdhc, cdhc-paper, gfci, boss-fci, 3off2, rcd, lrps-ges, one-cause, efa, factor-ges]
    figure: comparison
  generality: {datasets: [varied], methods: *untidy_rivals}
  false_alarms:
    datasets: [unconfounded, small_unconfounded, untidy_unconfounded]
    methods: [cdhc, cdhc-paper, gfci, gfci-strict, boss-fci, boss-fci-strict, fci, dcd, 3off2, rlcd,
              lrps-ges, efa, factor-ges]
  tradeoff:
    datasets: [tradeoff]
    methods: [cdhc, gfci, boss-fci, 3off2, lrps-ges, efa, factor-ges]
    # From lenient to strict. Each method also runs at its default.
    thresholds:
      cdhc: [{margin: 0}, {margin: 5}, {margin: 10}, {margin: 30}]
      gfci: &stricter
        [{alpha: 0.01, penalty: 2}, {alpha: 0.001, penalty: 4}, {alpha: 0.00001, penalty: 8},
         {alpha: 0.0000001, penalty: 16}]
      boss-fci: *stricter
      lrps-ges: [{rank_penalty: 0.6}, {rank_penalty: 1.8}, {rank_penalty: 2.4}]
      efa: &salient [{salient: 0.5}, {salient: 0.7}, {salient: 0.9}]
      factor-ges: *salient
  set_size: {datasets: [set_size], methods: *confounder_finders}
  ablation:
    datasets: [main, unconfounded]
    methods: ablation
    open: false
    shown_data: [dense, hubs, sparse]
  scaling: {datasets: [more_variables, more_rows], methods: *compared}
  noisy_or_accuracy: {}
  noisy_or_scaling: {}
  noisy_or_robustness: {}
  noisy_or_designs: {}
