from hiddencause.suite.job import job
from hiddencause.suite.scores.files import gather_scores

with job(snakemake.output, snakemake.log[0]) as (draft,):
    gather_scores(draft, list(snakemake.input))
