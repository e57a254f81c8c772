"""What the Snakemake workflow calls: settings, the plan, isolated runs, scores and the report."""
