# The paper's 1,000 data sets of each setting, for every method. Meant for a cluster.
timeout: 3600
batch: 1000
figures: {every_generator: true}

# Batches of about an hour or less.
method_settings:
  dcd: {batch: 100, max_variables: 100}
  fci: {batch: 250}
  rlcd: {batch: 500}
  rcd: {batch: 250}
  cdhc-ggsl: {batch: 250}
  cdhc-notears: {batch: 250}
  cdhc-advi: {batch: 100}

datasets:
  main: {count: 1000}
  unconfounded: {count: 1000}
  untidy: {count: 1000}
  untidy_unconfounded: {count: 1000}
  varied: {count: 1000}
  tradeoff: {count: 1000}
  small: {count: 1000}
  small_unconfounded: {count: 1000}
  example: {count: 1000}
  many_confounders: {count: 1000}
  set_size: {count: 1000}
  more_variables: {count: 100}
  more_rows: {count: 100}
