"""The deps rule."""

from a3d.agents.stages.extraction import analyse_kernel
from a3d.deps import stage
from a3d.workflow.context import running

with running() as job:
    if job.config.llm.mode == "off" or job.kernel().is_nest:
        stage.run(job.application(), job.kernel(), job.config.extract, job.kernel_folder)
    else:
        analyse_kernel(job)
