rule draw_figure:
    input:
        f"{RESULTS}/scores/{{study}}.csv",
    output:
        multiext(f"{RESULTS}/figures/{{study}}", ".png", ".pdf", ".csv"),
        f"{RESULTS}/captions/{{study}}.txt",
    params:
        job=wiring.draw,
    resources:
        mem_mb=4000,
        runtime=30,
    message:
        "Drawing {wildcards.study}"
    shell:
        RUN_JOB


# Each study is a target: `snakemake --cores all reged`.
for study in wiring.plan.studies:

    rule:
        name:
            study
        input:
            lambda wildcards, study=study: plainly(wiring.target_files)(study),
        message:
            "Finishing"
        localrule: True
