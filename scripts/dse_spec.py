"""The dse_spec rule."""

from a3d.agents.stages.space import write_design_space
from a3d.workflow.context import running

with running() as job:
    write_design_space(job)
