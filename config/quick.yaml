# Every study in about five CPU minutes: enough to see the suite work, too little for conclusions.
label: demonstration
batch: 200

method_settings:
  # It takes most of the time, and one long batch at the end would leave a core idle.
  cdhc: {batch: 40}
  # Slow methods run only on small tables.
  dcd: {max_variables: 12, params: {restarts: 1}}
  fci: {max_variables: 12}
  rlcd: {max_variables: 10}
  lrps-ges: {max_variables: 70}
  rcd: {max_variables_on: {five-point: 12, yes-no: 12, many-zeros: 12, counts: 12, varied: 12}}
  ggsl: {max_variables: 12}
  notears: {max_variables: 12}
  cdhc-ggsl: {max_variables: 12}
  cdhc-notears: {max_variables: 12}

datasets:
  main: {count: 10}
  unconfounded: {count: 10}
  untidy: {count: 10}
  untidy_unconfounded: {count: 10}
  varied: {count: 10}
  tradeoff: {count: 10, generator: [five-point]}
  gene_networks: {count: 7}
  small: {count: 5, children: 5}
  small_unconfounded: {count: 5}
  example: {count: 10, fewer: {cdhc-advi: 1}}
  many_confounders: {count: 2, generator: [dense], confounders: [1, 2, 3]}
  set_size: {count: 3}
  more_variables: {count: 2, variables: [20, 50, 100]}
  more_rows: {count: 2, rows: [100, 10000]}
  reged: {fewer: {rlcd: 10, dcd: 10, fci: 10, ggsl: 10, notears: 10}}

# To leave time for ten tables of each generator, most studies keep to a few methods.
# `--config methods=...` asks for any of the others.
studies:
  summary: {usual_methods: &few [cdhc, gfci, efa, one-cause]}
  example: {usual_methods: [cdhc, cdhc-paper, ges, ggsl, gfci, dcd]}
  decision_rates: {usual_methods: [cdhc, gfci, dcd, 3off2, ges, ggsl]}
  significance: {usual_methods: [cdhc, gfci, 3off2, efa, ges]}
  many_confounders: {usual_methods: [cdhc, gfci, 3off2]}
  base_learners: {usual_methods: [cdhc, ges, ggsl]}
  reged: {usual_methods: *few}
  sos: {usual_methods: [cdhc, gfci, dcd]}
  real_tables: {usual_methods: *few}
  untidy_tables: {usual_methods: *few}
  generality: {usual_methods: *few}
  false_alarms: {usual_methods: *few}
  tradeoff:
    usual_methods: [cdhc, gfci]
    thresholds:
      cdhc: [{margin: 0}, {margin: 30}]
      gfci: [{alpha: 0.01, penalty: 2}, {alpha: 0.00001, penalty: 8}]
  set_size: {usual_methods: [cdhc, gfci]}
  ablation: {datasets: [small, small_unconfounded], usual_methods: [cdhc-paper, cdhc]}
  scaling: {usual_methods: [cdhc, gfci]}

noisy_or:
  accuracy: {models: 8, variables: 6, rows: [100, 1000, 10000, 100000]}
  scaling: {models: 5, variables: [10, 20, 50, 100]}
  robustness: {models: 5, confounding: &quarters [0, 0.25, 0.5, 0.75, 1], interaction: *quarters}
  designs: {models: 8, variables: 6, rows: [1000, 10000, 100000]}
