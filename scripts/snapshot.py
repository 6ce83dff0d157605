"""The snapshot rule."""

from a3d.extraction.snapshot import stage
from a3d.flow.frame import running

with running() as job:
    if job.uses_agents:
        from a3d.flow.roles.extraction import record_kernel

        record_kernel(job)
    else:
        stage.run(job.application(), job.kernel(), job.extract, job.kernel_folder)
