"""The system rule."""

from a3d.flow.card import make_system
from a3d.flow.frame import running
from a3d.flow.host import measure_host

with running() as job:
    kernels = [source.kernel for source in job.sources if source.step == "pareto"]
    make_system(job.results, kernels, [], job.out)
    measure_host(job)
