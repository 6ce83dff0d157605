"""The baseline rule."""

from a3d.flow.frame import running

with running() as job:
    if job.uses_agents and job.backend.has_native_ports:
        from a3d.flow.roles.synthesis import synthesise_baseline

        synthesise_baseline(job)
    else:
        job.backend.make_baseline(job.hls_kernel)
    if job.backend.board:
        from a3d.flow.demand import demand_of
        from a3d.system.timing import DEMAND

        demand_of(job.results, job.slug).save(job.hls_kernel.analysed / DEMAND)
