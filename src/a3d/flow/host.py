"""The host's side of a run's card, and the dry run that measures it."""

import tempfile
from pathlib import Path

from a3d.flow.context import Context
from a3d.flow.results import Results
from a3d.support import process
from a3d.system.model import SYSTEM, System
from a3d.verification.offload.dry_run import DRY_RUN, dry_run
from a3d.verification.offload.on_card import CardHost


def host_of(results: Results, system: System) -> CardHost:
    """For a system of this run's kernels."""
    candidates = results.candidates()
    slugs = [core.kernel for core in system.cores]
    kernels = [(candidates[slug], results.kernel_folder(slug)) for slug in slugs]
    return CardHost(system, kernels, results.profile())


def measure_host(job: Context) -> None:
    """Leave a dry run's record beside the job's system, unless that run takes too long."""
    host = host_of(job.results, System.load(job.out / SYSTEM))
    app, limit = job.application().in_production(), job.config.target.dry_run_seconds
    sandbox = job.sandbox(application=True, kernels=[kernel.slug for kernel, _ in host.kernels])
    with sandbox, tempfile.TemporaryDirectory(dir=job.out) as scratch:
        try:
            dry_run(app, host, limit, Path(scratch).absolute()).save(job.out / DRY_RUN)
        except process.ToolTimedOut:
            print(
                "The dry run has reached target.dry_run_seconds,"
                " so the host's time and the transfers are scaled from the short run."
            )
