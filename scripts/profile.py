"""The profile rule."""

from a3d.profiling.stage import profile
from a3d.workflow.context import running

with running() as job:
    profile(job.application(), job.config.profile, job.out)
