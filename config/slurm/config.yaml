# The Snakemake profile behind `a3d run --slurm`. docs/clusters.md says how to adapt it.
executor: slurm
jobs: 100 # Submissions at once.
local-cores: 2 # For the steps that stay on the submit host.
retries: 2 # After a lost node or a killed job. A job that failed by itself is not repeated.
latency-wait: 60
group-components:
  points: 20 # Design points in one submission.
resources:
  licence: 4 # Jobs of a commercial tool at once.
  model: 4 # Jobs that may call the model at once.
slurm-status-command: squeue # With accounting off, sacct never reports the end of a job.
slurm-init-seconds-before-status-checks: 5
