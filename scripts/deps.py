"""The deps rule."""

from a3d.deps import stage
from a3d.workflow.context import running

with running() as job:
    stage.run(job.application(), job.kernel(), job.config.extract, job.kernel_folder)
