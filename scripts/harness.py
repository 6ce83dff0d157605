"""The harness rule."""

from a3d.extraction.harness import stage
from a3d.flow.frame import running
from a3d.flow.job import KERNEL_DIGEST
from a3d.flow.kernel_digest import kernel_digest

with running() as job:
    if job.uses_agents:
        from a3d.flow.roles.extraction import make_harness

        make_harness(job)
    else:
        stage.run(job.application(), job.kernel(), job.extract, job.kernel_folder)
    (job.out / KERNEL_DIGEST).write_text(kernel_digest(job.kernel_folder) + "\n", encoding="ascii")
