"""The baseline rule."""

from a3d.agents.stages.synthesis import synthesise_baseline
from a3d.backends import stages
from a3d.workflow.context import running

with running() as job:
    if job.config.hls.external:
        stages.baseline(job)
    else:
        synthesise_baseline(job)
