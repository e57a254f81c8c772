rule noisy_or_batch:
    output:
        f"{RESULTS}/noisy_or/{{name}}/{{batch}}.csv",
    params:
        job=lambda wildcards: settings.noisy_or.job(
            wildcards.name, wildcards.batch, settings.timeout, settings.memory
        ),
    resources:
        mem_mb=int(settings.memory) + 1000,
        runtime=120,
    message:
        "Running the noisy-OR {wildcards.name} study on models {wildcards.batch}"
    shell:
        RUN_JOB


rule noisy_or_gather:
    input:
        lambda wildcards: [
            f"{RESULTS}/noisy_or/{wildcards.name}/{batch}.csv"
            for batch in settings.noisy_or.batches(wildcards.name)
        ],
    output:
        f"{RESULTS}/scores/noisy_or_{{name,accuracy|scaling|robustness}}.csv",
    params:
        job=lambda wildcards, input: job(
            "hiddencause.suite.scores.files:gather_scores", files=list(input)
        ),
    resources:
        mem_mb=1000,
        runtime=10,
    message:
        "Gathering the noisy-OR {wildcards.name} study"
    shell:
        RUN_JOB
