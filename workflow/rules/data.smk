# The built-in generators need no rule: drawing a table again is quicker than reading it.
rule prepare_data:
    input:
        exits_on_bad_input(wiring.own_files),
    output:
        f"{RESULTS}/data/{{collection}}.pickle",
        f"{RESULTS}/data/{{collection}}.problem",
    log:
        f"{LOGS}/prepare_data/{{collection}}.log",
    params:
        published=wiring.published,
        own=exits_on_bad_input(wiring.own_source),
        code=wiring.reader_code,
    conda:
        host_environment
    priority: 2
    # A cluster's nodes may have no way to the internet.
    localrule: True
    message:
        "Reading {wildcards.collection}"
    script:
        "../scripts/prepare_data.py"
