from hiddencause.suite.job import job
from hiddencause.suite.report.page import write_report

with job(snakemake.output, snakemake.log[0]) as drafts:
    write_report(*drafts, **snakemake.params.report)
