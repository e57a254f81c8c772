rule noisy_or_batch:
    output:
        f"{RESULTS}/noisy_or/{{name}}/{{start}}-{{stop}}.csv",
    log:
        f"{LOGS}/noisy_or_batch/{{name}}/{{start}}-{{stop}}.log",
    params:
        sizes=lambda wildcards: settings.noisy_or.sizes(wildcards.name),
        learners=wiring.noisy_or_learners,
        learner_code=wiring.noisy_or_learner_code,
        limits={"timeout": settings.timeout, "memory": settings.memory},
        code=fingerprint("hiddencause.suite.execution.noisy_or_studies"),
    conda:
        host_environment
    priority: 1
    resources:
        mem_mb=int(settings.memory) + 1000,
        runtime=120,
    message:
        "Running the noisy-OR {wildcards.name} study on models {wildcards.start}-{wildcards.stop}"
    script:
        "../scripts/noisy_or_batch.py"


rule noisy_or_gather:
    input:
        noisy_or_batches,
    output:
        f"{RESULTS}/scores/noisy_or_{{name}}.csv",
    log:
        f"{LOGS}/noisy_or_gather/{{name}}.log",
    wildcard_constraints:
        name="accuracy|scaling|robustness|designs",
    params:
        code=fingerprint("hiddencause.suite.scores.files"),
    conda:
        host_environment
    resources:
        mem_mb=1000,
        runtime=10,
    message:
        "Gathering the noisy-OR {wildcards.name} study"
    script:
        "../scripts/gather_scores.py"
