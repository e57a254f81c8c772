from hiddencause.suite.job import job

with job(snakemake.output, snakemake.log[0]) as (draft,):
    from hiddencause.suite.scores.answers import write_answers

    write_answers(draft, snakemake.params.parts)
