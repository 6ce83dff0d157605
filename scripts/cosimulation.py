"""The cosimulation rule."""

from a3d.dse.verify import cosimulate
from a3d.workflow.context import running

with running() as job:
    cosimulate(job.folder("dse_point", job.item), job.folder("numerics"), job.analysis(), job.out)
