from hiddencause.suite.job import job

imports = ["hiddencause.suite.figures.rendering", snakemake.params.figure["module"]]
with job(snakemake.output, snakemake.log[0], imports) as drafts:
    from hiddencause.suite.figures.rendering import draw_figure

    draw_figure(*drafts, scores=snakemake.input.scores, **snakemake.params.figure)
