"""The prepare rule."""

from a3d.extraction.prepare import stage
from a3d.flow.frame import running

with running() as job:
    if job.uses_agents:
        from a3d.flow.roles.preparation import prepare_kernel

        prepare_kernel(job)
    else:
        stage.run(job.application(), job.kernel(), job.extract, job.kernel_folder)
