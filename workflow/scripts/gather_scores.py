from hiddencause.suite.job import job

with job(snakemake.output, snakemake.log[0]) as (draft,):
    from hiddencause.suite.scores.files import gather_scores

    gather_scores(draft, list(snakemake.input))
