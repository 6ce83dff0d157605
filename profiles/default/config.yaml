# Snakemake reads this by itself.
scheduler: greedy # The default solver triples the cost of starting a job.
keep-going: true # A kernel that fails does not stop the others.
rerun-incomplete: true
show-failed-logs: true
