# The paper's sizes, on as many data sets as two cores get through in about two hours.
# `--config scale=0.25` runs a quarter of the simulated ones; a later full run keeps them.
batch: 250
figures: {every_generator: true}

method_settings:
  dcd: {batch: 20, max_variables: 50}
  fci: {batch: 50, max_variables: 100}
  cdhc-ggsl: {batch: 50}
  cdhc-notears: {batch: 50}

datasets:
  main:
    count: 100
    fewer:
      notears: 40
      ggsl: 20
      fci: 12
      lrps-ges: 10
      dcd: 10
      cdhc-paper: 30
      cdhc-ges: 10
      cdhc-ggsl: 5
      cdhc-notears: 5
      cdhc-paper+code: 10
      cdhc-paper+expected: 10
      cdhc-paper+rival: 10
      cdhc-paper+order: 10
      cdhc-paper+seeds: 10
      cdhc-paper+revisit: 10
      cdhc-paper+groups: 10
      cdhc-paper+related: 10
      cdhc-paper+factors: 10
      cdhc-paper+misfit: 10
      cdhc-paper+blocks: 10
      cdhc-paper+shapes: 10
  unconfounded:
    count: 100
    fewer:
      fci: 5
      dcd: 2
      lrps-ges: 5
      cdhc-paper: 15
      cdhc-paper+code: 5
      cdhc-paper+expected: 5
      cdhc-paper+rival: 5
      cdhc-paper+order: 5
      cdhc-paper+seeds: 5
      cdhc-paper+revisit: 5
      cdhc-paper+groups: 5
      cdhc-paper+related: 5
      cdhc-paper+factors: 5
      cdhc-paper+misfit: 5
      cdhc-paper+blocks: 5
      cdhc-paper+shapes: 5
  untidy: {count: 30, fewer: {cdhc-paper: 15, lrps-ges: 10, rcd: 2}}
  untidy_unconfounded: {count: 40, fewer: {fci: 5, dcd: 1, cdhc-paper: 15, lrps-ges: 10}}
  varied: {count: 100, fewer: {cdhc-paper: 50, lrps-ges: 30, rcd: 5}}
  tradeoff: {count: 40, fewer: {lrps-ges: 10}}
  gene_networks: {count: 35, fewer: {cdhc-paper: 14, lrps-ges: 7}}
  small: {count: 20}
  small_unconfounded: {count: 20, fewer: {dcd: 10}}
  example: {count: 100, fewer: {cdhc-advi: 10}}
  many_confounders: {count: 30, fewer: {fci: 5, dcd: 2, cdhc-paper: 10}}
  set_size: {count: 50, fewer: {fci: 10, dcd: 3, cdhc-paper: 25}}
  more_variables: {count: 5}
  more_rows: {count: 5, fewer: {dcd: 2}}
