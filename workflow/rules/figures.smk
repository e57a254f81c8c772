rule draw_figure:
    input:
        scores=f"{RESULTS}/scores/{{study}}.csv",
    output:
        png=f"{RESULTS}/figures/{{study}}.png",
        pdf=f"{RESULTS}/figures/{{study}}.pdf",
        numbers=f"{RESULTS}/figures/{{study}}.csv",
        caption=f"{RESULTS}/captions/{{study}}.txt",
        table=f"{RESULTS}/tables/{{study}}.csv",
        latex=f"{RESULTS}/tables/{{study}}.tex",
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


# One generator or table of a study, with every method.
use rule draw_figure as draw_detail with:
    output:
        png=f"{RESULTS}/figures/{{study}}/{{data}}.png",
        pdf=f"{RESULTS}/figures/{{study}}/{{data}}.pdf",
        numbers=f"{RESULTS}/figures/{{study}}/{{data}}.csv",
        caption=f"{RESULTS}/captions/{{study}}/{{data}}.txt",
    log:
        f"{LOGS}/draw_detail/{{study}}/{{data}}.log",
    params:
        figure=wiring.detail,
        code=wiring.figure_code,
    message:
        "Drawing {wildcards.data} of {wildcards.study}"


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
