from hiddencause.suite.data.own import prepare_own
from hiddencause.suite.data.published import prepare_published
from hiddencause.suite.job import job

with job(snakemake.output, snakemake.log[0]) as (draft,):
    if snakemake.params.published:
        prepare_published(draft, snakemake.params.published)
    else:
        prepare_own(draft, snakemake.wildcards.collection, *snakemake.input)
