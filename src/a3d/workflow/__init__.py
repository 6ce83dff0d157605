"""What the Snakemake rules need: the plan of a run, the folders of its jobs, and their records."""
