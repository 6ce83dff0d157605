"""The harness rule."""

from a3d.agents.stages.extraction import make_harness
from a3d.workflow.context import running

with running() as job:
    make_harness(job)
