# Snakemake reads this by itself.
scheduler: greedy # The default solver triples the cost of starting a job.
scheduler-subsample: 200 # Or Snakemake weighs every waiting point each time that it starts one.
keep-going: true # A kernel that fails does not stop the others.
rerun-triggers: [mtime, params] # The others would repeat jobs when a3d is installed elsewhere.
rerun-incomplete: true
nolock: true # a3d has locks of its own, which end with a run that is killed.
show-failed-logs: true
