label: demonstration
batch: 200
count: 2

noisy_or:
  accuracy: {models: 20, variables: 6, rows: [100, 1000, 10000, 100000]}
  scaling: {models: 5, variables: [10, 20, 50, 100]}
  robustness: {models: 10, confounding: &quarters [0, 0.25, 0.5, 0.75, 1], interaction: *quarters}
