"""The profile rule."""

from a3d.agents.stages.workload import profile_application
from a3d.workflow.context import running

with running() as job:
    profile_application(job)
