from hiddencause.suite.execution.batches import warm_up
from hiddencause.suite.job import job
from hiddencause.suite.planning.method_spec import MethodSpec

# A spawned worker imports this file again.
if __name__ == "__main__":
    with job(snakemake.output, snakemake.log[0]) as (draft,):
        warm_up(draft, [MethodSpec(**each) for each in snakemake.params.methods])
