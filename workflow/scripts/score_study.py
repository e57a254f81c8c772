from hiddencause.suite.job import SCORING_IMPORTS, job

with job(snakemake.output, snakemake.log[0], SCORING_IMPORTS) as (draft,):
    from hiddencause.suite.scores.scoring import score_study

    params = snakemake.params
    score_study(draft, snakemake.wildcards.study, params.parts, params.published)
