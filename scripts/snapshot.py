"""The snapshot rule."""

from a3d.agents.stages.extraction import record_kernel
from a3d.workflow.context import running

with running() as job:
    record_kernel(job)
