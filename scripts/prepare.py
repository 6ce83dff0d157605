"""The prepare rule."""

from a3d.agents.stages.preparation import prepare_kernel
from a3d.prepare import stage
from a3d.workflow.context import running

with running() as job:
    if job.config.llm.mode == "off":
        stage.run(job.application(), job.kernel(), job.config.extract, job.kernel_folder)
    else:
        prepare_kernel(job)
