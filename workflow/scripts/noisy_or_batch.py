from hiddencause.suite.job import job

# A spawned worker imports this file again.
if __name__ == "__main__":
    wildcards, params = snakemake.wildcards, snakemake.params
    imports = [f"hiddencause.suite.execution.{name}" for name in ("compiler", "noisy_or_studies")]
    with job(snakemake.output, snakemake.log[0], imports) as (draft,):
        from hiddencause.suite.execution.noisy_or_studies import run_batch

        models = [int(wildcards.start), int(wildcards.stop)]
        run_batch(
            draft, wildcards.name, models, params.sizes, learners=params.learners, **params.limits
        )
