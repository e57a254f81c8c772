from hiddencause.suite.job import job, method_imports

# A spawned worker imports this file again.
if __name__ == "__main__":
    methods = snakemake.params.methods
    with job(snakemake.output, snakemake.log[0], method_imports(methods[0])) as (draft,):
        from hiddencause.suite.execution.batches import warm_up
        from hiddencause.suite.planning.method_spec import MethodSpec

        warm_up(draft, [MethodSpec(**each) for each in methods])
