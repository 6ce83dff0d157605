"""The dse_spec rule."""

from a3d.agents.stages.space import write_design_space
from a3d.backends import stages
from a3d.workflow.context import running

with running() as job:
    if job.config.hls.external:
        stages.design_space(job)
    else:
        write_design_space(job)
