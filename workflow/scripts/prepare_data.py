from hiddencause.suite.job import job

# A spawned worker imports this file again.
if __name__ == "__main__":
    with job(snakemake.output, snakemake.log[0]) as drafts:
        from hiddencause.suite.data.own import prepare_own
        from hiddencause.suite.data.published import prepare_published

        if snakemake.params.published:
            prepare_published(*drafts, snakemake.params.published)
        else:
            prepare_own(*drafts, snakemake.params.own)
