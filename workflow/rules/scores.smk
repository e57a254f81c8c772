rule score_study:
    input:
        wiring.batch_files,
    output:
        f"{RESULTS}/scores/{{study}}.csv",
    wildcard_constraints:
        study="|".join(name for name, study in wiring.plan.studies.items() if study.collections),
    params:
        job=wiring.score,
    resources:
        mem_mb=4000,
        runtime=180,
    message:
        "Scoring {wildcards.study}"
    shell:
        RUN_JOB


rule gather_scores:
    input:
        plainly(wiring.all_scores),
    output:
        f"{RESULTS}/scores.csv",
    params:
        job=wiring.gather,
    resources:
        mem_mb=4000,
        runtime=20,
    message:
        "Gathering {output}"
    shell:
        RUN_JOB
