"""The numerics rule."""

from a3d.agents.stages.formats import choose_formats
from a3d.workflow.context import running

with running() as job:
    choose_formats(job)
