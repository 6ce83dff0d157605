"""The deps rule."""

from a3d.extraction.deps import stage
from a3d.flow.frame import running

with running() as job:
    if job.uses_agents and not job.kernel().is_nest:
        from a3d.flow.roles.extraction import analyse_kernel

        analyse_kernel(job)
    else:
        stage.run(job.application(), job.kernel(), job.extract, job.kernel_folder)
