rule draw_figure:
    input:
        scores=f"{RESULTS}/scores/{{study}}.csv",
    output:
        png=f"{RESULTS}/figures/{{study}}.png",
        pdf=f"{RESULTS}/figures/{{study}}.pdf",
        numbers=f"{RESULTS}/figures/{{study}}.csv",
        caption=f"{RESULTS}/captions/{{study}}.txt",
    log:
        f"{LOGS}/draw_figure/{{study}}.log",
    wildcard_constraints:
        study="|".join(wiring.plan.studies),
    params:
        figure=wiring.figure,
        code=wiring.figure_code,
    conda:
        host_environment
    resources:
        mem_mb=4000,
        runtime=30,
    message:
        "Drawing {wildcards.study}"
    script:
        "../scripts/draw_figure.py"


# Each study is a target: `snakemake --cores all reged`.
for study in wiring.plan.studies:

    rule:
        name:
            study
        input:
            study_files(study),
        message:
            "Finishing"
        localrule: True
