# hiddencause run --workflow-profile slurm --config preset=paper
# Each rule states its own memory and time; docs/cluster.md says how to name a partition.
executor: slurm
jobs: 200
local-cores: 1
# A shared file system may show a finished job's file late.
latency-wait: 60
# For lost nodes. A method that fails is a row in the scores, not a failed job.
retries: 1
default-resources:
  mem_mb: 4000
  runtime: 120

# As in ../default, which this profile replaces.
keep-going: true
scheduler: greedy
rerun-incomplete: true
nolock: true
