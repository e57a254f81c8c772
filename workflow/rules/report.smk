rule write_report:
    input:
        scores=f"{RESULTS}/scores.csv",
        # The report waits for the figures. One that is merely drawn again has not changed.
        captions=ancient(wiring.all_captions),
    output:
        page=f"{RESULTS}/report.html",
        leaderboard=f"{RESULTS}/leaderboard.csv",
        leaderboards=f"{RESULTS}/leaderboards.csv",
        provenance=f"{RESULTS}/provenance.json",
    log:
        f"{LOGS}/write_report.log",
    params:
        report=wiring.report,
        code=wiring.report_code,
    conda:
        host_environment
    resources:
        mem_mb=4000,
        runtime=20,
    message:
        "Writing {output.page}"
    script:
        "../scripts/write_report.py"
