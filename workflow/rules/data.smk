# Simulated data need no rule: drawing a table again is quicker than reading it.
rule prepare_data:
    input:
        plainly(wiring.own_files),
    output:
        f"{RESULTS}/data/{{collection}}.pickle",
    params:
        job=wiring.prepare,
    # A cluster's nodes may have no way to the internet.
    localrule: True
    message:
        "Reading {wildcards.collection}"
    shell:
        RUN_JOB
