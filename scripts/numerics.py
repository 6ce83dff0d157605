"""The numerics rule."""

from a3d.numerics import stage
from a3d.workflow.context import running

with running() as job:
    stage.run(job.folder("prepare"), job.located().workload.tolerance, job.config.numerics, job.out)
