# A job for each method, so that an edited kernel reruns only the methods that use it.
rule warm_up:
    output:
        f"{RESULTS}/runs/{{method}}/warmed",
    params:
        method=wiring.method_name,
        job=wiring.warm_up,
    priority: 1
    resources:
        compilers=1,
        mem_mb=wiring.batch_megabytes,
        runtime=40,
    message:
        "Warming up {params.method}"
    shell:
        RUN_JOB


rule run_batch:
    input:
        wiring.batch_inputs,
    output:
        f"{RESULTS}/runs/{{method}}/{{collection}}/{{start,[0-9]+}}-{{stop,[0-9]+}}.jsonl.gz",
    params:
        method=wiring.method_name,
        job=plainly(wiring.batch),
    conda:
        wiring.environment
    resources:
        mem_mb=wiring.batch_megabytes,
        runtime=wiring.batch_minutes,
    message:
        "Running {params.method} on {wildcards.collection} {wildcards.start}-{wildcards.stop}"
    shell:
        RUN_JOB
