"""The baseline rule."""

from a3d.agents.stages.synthesis import synthesise_baseline
from a3d.workflow.context import running

with running() as job:
    synthesise_baseline(job)
