from hiddencause.suite.job import DRAWING_IMPORTS, job

with job(snakemake.output, snakemake.log[0], DRAWING_IMPORTS) as drafts:
    from hiddencause.suite.figures.rendering import draw_figure

    draw_figure(*drafts, scores=snakemake.input.scores, **snakemake.params.figure)
