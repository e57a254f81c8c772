# Every study in about ten CPU minutes: enough to see the suite work, too little for conclusions.
label: demonstration
batch: 200

# Slow methods run only on small tables.
method_settings:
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
  main: {count: 2}
  unconfounded:
    count: 2
    fewer:
      cdhc-paper+code: 1
      cdhc-paper+expected: 1
      cdhc-paper+rival: 1
      cdhc-paper+order: 1
      cdhc-paper+seeds: 1
      cdhc-paper+revisit: 1
      cdhc-paper+groups: 1
      cdhc-paper+related: 1
      cdhc-paper+factors: 1
      cdhc-paper+misfit: 1
      cdhc-paper+blocks: 1
      cdhc-paper+shapes: 1
  untidy: {count: 1}
  untidy_unconfounded: {count: 1}
  gene_networks: {count: 7}
  small: {count: 3}
  example: {count: 10, fewer: {cdhc-advi: 1}}
  many_confounders: {count: 2}
  set_size: {count: 3}
  more_variables: {count: 2, variables: [20, 50, 100]}
  more_rows: {count: 2, rows: [100, 10000]}
  reged: {fewer: {rlcd: 10, dcd: 10, fci: 10, ggsl: 10, notears: 10}}

noisy_or:
  accuracy: {models: 20, variables: 6, rows: [100, 1000, 10000, 100000]}
  scaling: {models: 5, variables: [10, 20, 50, 100]}
  robustness: {models: 10, confounding: &quarters [0, 0.25, 0.5, 0.75, 1], interaction: *quarters}
  designs: {models: 20, variables: 6, rows: [1000, 10000, 100000]}
