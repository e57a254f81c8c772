rule write_report:
    input:
        f"{RESULTS}/scores.csv",
        # The report waits for the figures. One that is merely drawn again has not changed.
        ancient(wiring.all_captions),
    output:
        f"{RESULTS}/report.html",
        f"{RESULTS}/leaderboard.csv",
        f"{RESULTS}/provenance.json",
    params:
        job=wiring.report,
    resources:
        mem_mb=4000,
        runtime=20,
    message:
        "Writing {output[0]}"
    shell:
        RUN_JOB
