"""The coverage rule."""

from a3d.agents.stages.coverage import cover_fastest
from a3d.workflow.context import running

with running() as job:
    cover_fastest(job)
