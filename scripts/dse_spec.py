"""The dse_spec rule."""

from a3d.dse.baseline import clocks
from a3d.dse.spec import write_space
from a3d.workflow.context import running

with running() as job:
    write_space(job.kernel(), job.results.kernels(), job.analysis(), clocks(job.technology()), job.config.dse, job.out)
