"""The profile rule."""

from a3d.application.profiling.model import Profile
from a3d.application.profiling.stage import profile
from a3d.application.speed.native import NATIVE_TIME, time_native
from a3d.flow.frame import running

with running() as job:
    app = job.application().in_production()
    if job.uses_agents:
        from a3d.flow.roles.workload import profile_application

        profile_application(job)
    else:
        profile(app, job.config.profile, job.out, job.results.plan.card())
    if job.config.target.board:
        sampled = Profile.load(job.out / "profile.json")
        time_native(app, sampled, job.out).save(job.out / NATIVE_TIME)
