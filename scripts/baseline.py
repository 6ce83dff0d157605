"""The baseline rule."""

from a3d.dse.baseline import make_baseline
from a3d.workflow.context import running

with running() as job:
    make_baseline(job.folder("numerics"), job.technology(), job.analysis_folder, job.out)
