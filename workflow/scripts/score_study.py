from hiddencause.suite.job import job
from hiddencause.suite.scores.scoring import score_study

with job(snakemake.output, snakemake.log[0]) as (draft,):
    params = snakemake.params
    score_study(draft, snakemake.wildcards.study, params.parts, params.published)
