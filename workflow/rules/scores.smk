rule score_study:
    input:
        exits_on_bad_input(wiring.scoring_inputs),
    output:
        f"{RESULTS}/scores/{{study}}.csv",
    log:
        f"{LOGS}/score_study/{{study}}.log",
    wildcard_constraints:
        study=STUDY_OF_METHODS,
    params:
        parts=wiring.parts,
        published=wiring.published_scores,
        code=fingerprint("hiddencause.suite.scores.scoring"),
    conda:
        host_environment
    resources:
        mem_mb=4000,
        runtime=180,
    message:
        "Scoring {wildcards.study}"
    script:
        "../scripts/score_study.py"


# Made only on request: it is the input for a rule of your own. See docs/suite.md.
rule write_answers:
    input:
        exits_on_bad_input(wiring.batch_files),
    output:
        f"{RESULTS}/answers/{{study}}.jsonl",
    log:
        f"{LOGS}/write_answers/{{study}}.log",
    wildcard_constraints:
        study=STUDY_OF_METHODS,
    params:
        parts=wiring.parts,
        code=fingerprint("hiddencause.suite.scores.answers"),
    conda:
        host_environment
    resources:
        mem_mb=4000,
        runtime=180,
    message:
        "Writing {output}"
    script:
        "../scripts/write_answers.py"


rule gather_scores:
    input:
        exits_on_bad_input(wiring.all_scores),
    output:
        f"{RESULTS}/scores.csv",
    log:
        f"{LOGS}/gather_scores.log",
    params:
        code=fingerprint("hiddencause.suite.scores.files"),
        # Snakemake skips the report's own checks once an `ancient` input is to be remade, so a
        # changed figure must reach the report by way of this job.
        figures=wiring.all_figures_digest,
    conda:
        host_environment
    resources:
        mem_mb=4000,
        runtime=20,
    message:
        "Gathering {output}"
    script:
        "../scripts/gather_scores.py"
