# What `snakemake` does when `--config` does not say otherwise. The settings of defaults.yaml may be added here too.
workloads: heat-plate
out: results
until: report
