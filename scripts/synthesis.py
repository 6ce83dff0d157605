"""The synthesis rule."""

from a3d.dse.verify import cosimulate
from a3d.workflow.context import running

with running() as job:
    cosimulate(job.folder("baseline"), job.folder("numerics"), job.analysis(), job.out)
