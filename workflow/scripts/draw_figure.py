from hiddencause.suite.figures.rendering import draw_figure
from hiddencause.suite.job import job

with job(snakemake.output, snakemake.log[0]) as drafts:
    draw_figure(*drafts, scores=snakemake.input.scores, **snakemake.params.figure)
