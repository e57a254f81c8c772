# Snakemake reads this by itself, because it lies beside the Snakefile.
cores: all
keep-going: true
# The optimising scheduler starts a solver for each choice, which costs more than it saves.
scheduler: greedy
quiet: [host, reason]
# After a kill, the same command resumes. The workflow holds a lock that cannot go stale.
rerun-incomplete: true
nolock: true
# Methods share kernels, and two compilations at once would do the same work twice.
resources: {compilers: 1}
