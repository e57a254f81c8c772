# A job for each module, so that an edited kernel reruns only the methods that use it.
rule warm_up:
    output:
        f"{RESULTS}/warmed/{{code}}",
    log:
        f"{LOGS}/warm_up/{{code}}.log",
    params:
        name=wiring.warmed_name,
        methods=wiring.warmed_methods,
        code=wiring.warmed_code,
    conda:
        host_environment
    priority: 3
    resources:
        compilers=1,
        mem_mb=wiring.warm_up_megabytes,
        runtime=40,
    message:
        "Warming up {params.name}"
    script:
        "../scripts/warm_up.py"


# A shell command, because `script:` would move the supervisor too into the method's environment.
rule run_batch:
    input:
        wiring.batch_inputs,
    output:
        # The job sees the earlier file, and keeps the runs whose method and table are unchanged.
        update(f"{RESULTS}/runs/{{method}}/{{collection}}/{{start}}-{{stop}}.jsonl.gz"),
    log:
        f"{LOGS}/run_batch/{{method}}/{{collection}}/{{start}}-{{stop}}.log",
    wildcard_constraints:
        start="[0-9]+",
        stop="[0-9]+",
    params:
        name=wiring.method_name,
        method=exits_on_bad_input(wiring.method_spec),
        collection=wiring.collection,
        own_files=wiring.released_own_files,
        code=wiring.batch_code,
        flags=batch_flags,
        python=python,
    conda:
        wiring.method_environment
    priority: 1
    resources:
        mem_mb=wiring.method_megabytes,
        runtime=wiring.batch_minutes,
    message:
        "Running {params.name} on {wildcards.collection} {wildcards.start}-{wildcards.stop}"
    shell:
        "{params.python:q} -P -m hiddencause.suite.execution {params.flags}"
        " --method {params.method:q} --collection {params.collection:q}"
        " --start {wildcards.start} --stop {wildcards.stop} --own-files {params.own_files:q}"
        " --output {output:q} --log {log:q}"
