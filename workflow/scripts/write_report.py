from hiddencause.suite.job import job

with job(snakemake.output, snakemake.log[0]) as drafts:
    from hiddencause.suite.report.page import write_report

    write_report(*drafts, **snakemake.params.report)
