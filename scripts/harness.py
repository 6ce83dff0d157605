"""The harness rule."""

from a3d.harness import stage
from a3d.workflow.context import running

with running() as job:
    stage.run(job.application(), job.kernel(), job.config.extract, job.kernel_folder)
