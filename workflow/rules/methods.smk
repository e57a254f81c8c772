rule warm_up:
    output:
        f"{RESULTS}/runs/warmed",
    params:
        job=wiring.warm_up,
    priority: 1
    resources:
        mem_mb=4000,
        runtime=60,
    message:
        "Compiling the methods' kernels, if they are not yet cached"
    shell:
        RUN_JOB


rule run_batch:
    input:
        wiring.data,
        # Batches wait for the kernels, but another method's new kernel is no reason to rerun.
        ancient(rules.warm_up.output[0]),
    output:
        f"{RESULTS}/runs/{{method}}/{{collection}}/{{start,[0-9]+}}-{{stop,[0-9]+}}.jsonl.gz",
    params:
        job=plainly(wiring.batch),
    conda:
        wiring.environment
    resources:
        mem_mb=wiring.batch_megabytes,
        runtime=wiring.batch_minutes,
    message:
        "Running {wildcards.method} on {wildcards.collection} {wildcards.start}-{wildcards.stop}"
    shell:
        RUN_JOB
