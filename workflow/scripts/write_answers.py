from hiddencause.suite.job import job
from hiddencause.suite.scores.answers import write_answers

with job(snakemake.output, snakemake.log[0]) as (draft,):
    write_answers(draft, snakemake.params.parts)
