"""The profile rule."""

from a3d.application.profiling.stage import profile
from a3d.flow.frame import running

with running() as job:
    if job.uses_agents:
        from a3d.flow.roles.workload import profile_application

        profile_application(job)
    else:
        profile(job.application().in_production(), job.config.profile, job.out)
