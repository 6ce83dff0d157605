"""The system rule."""

from a3d.flow.card import make_system
from a3d.flow.frame import running

with running() as job:
    kernels = [source.kernel for source in job.sources if source.step == "pareto"]
    make_system(job.results, kernels, [], job.out)
