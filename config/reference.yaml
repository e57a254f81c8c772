# The paper's sizes, on as many data sets as two cores get through in about an hour and a half.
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
      boss-fci: 50
      boss-fci-strict: 25
      flop: 25
      notears: 15
      ggsl: 10
      fci: 5
      lrps-ges: 10
      dcd: 10
      cdhc-paper: 25
      cdhc-ges: 5
      cdhc-ggsl: 2
      cdhc-notears: 2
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
    count: 50
    fewer:
      boss-fci-strict: 25
      fci: 3
      dcd: 1
      lrps-ges: 5
      cdhc-paper: 10
      cdhc-paper+code: 4
      cdhc-paper+expected: 4
      cdhc-paper+rival: 4
      cdhc-paper+order: 4
      cdhc-paper+seeds: 4
      cdhc-paper+revisit: 4
      cdhc-paper+groups: 4
      cdhc-paper+related: 4
      cdhc-paper+factors: 4
      cdhc-paper+misfit: 4
      cdhc-paper+blocks: 4
      cdhc-paper+shapes: 4
  untidy: {count: 30, fewer: {cdhc-paper: 10, lrps-ges: 10, rcd: 2}}
  untidy_unconfounded: {count: 30, fewer: {fci: 3, dcd: 1, cdhc-paper: 10, lrps-ges: 10}}
  varied: {count: 100, fewer: {cdhc-paper: 30, lrps-ges: 30, rcd: 5}}
  tradeoff: {count: 30, fewer: {lrps-ges: 10}}
  gene_networks: {count: 35, fewer: {cdhc-paper: 14, lrps-ges: 7}}
  small: {count: 20, fewer: {dcd: 10}}
  small_unconfounded: {count: 20}
  example: {count: 100, fewer: {cdhc-advi: 10}}
  many_confounders: {count: 20, fewer: {fci: 5, dcd: 2, cdhc-paper: 6}}
  set_size: {count: 30, fewer: {fci: 5, dcd: 2, cdhc-paper: 15}}
  more_variables: {count: 5, fewer: {dcd: 2}}
  more_rows: {count: 5, fewer: {dcd: 1, ggsl: 2, fci: 2}}

noisy_or:
  accuracy: {models: 40}
  scaling: {models: 10}
  robustness: {models: 20}
  designs: {models: 40}
