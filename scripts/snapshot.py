"""The snapshot rule."""

from a3d.snapshot import stage
from a3d.workflow.context import running

with running() as job:
    stage.run(job.application(), job.kernel(), job.config.extract, job.kernel_folder)
