from hiddencause.suite.job import job

imports = ["hiddencause.suite.execution.compiler", "hiddencause.suite.scores.scoring"]
with job(snakemake.output, snakemake.log[0], imports) as (draft,):
    from hiddencause.suite.scores.scoring import score_study

    params = snakemake.params
    score_study(draft, snakemake.wildcards.study, params.parts, params.published)
