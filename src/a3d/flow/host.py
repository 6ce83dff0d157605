"""The host's side of a run's card, and the dry run that measures it."""

import tempfile
from pathlib import Path

from a3d.flow.context import Context
from a3d.flow.results import Results
from a3d.support import process
from a3d.system.model import SYSTEM, System
from a3d.system.shell.geometry import Bus
from a3d.verification.offload.dry_run import DRY_RUN, dry_run
from a3d.verification.offload.on_card import CardHost


def host_of(results: Results, system: System) -> CardHost:
    """For a system of this run's kernels."""
    candidates = results.candidates()
    slugs = [core.kernel for core in system.cores]
    kernels = [(candidates[slug], results.kernel_folder(slug)) for slug in slugs]
    return CardHost(system, kernels, results.profile())


def measure_host(job: Context) -> None:
    """Leave a dry run's record beside the job's system, and its traffic in that one's predictions."""
    system = System.load(job.out / SYSTEM)
    host, app = host_of(job.results, system), job.application().in_production()
    sandbox = job.sandbox(application=True, kernels=[core.kernel for core in system.cores])
    with sandbox, tempfile.TemporaryDirectory(dir=job.out) as scratch:
        try:
            found = dry_run(app, host, job.config.target.dry_run_seconds, Path(scratch).absolute())
        except process.ToolTimedOut:
            print(
                "The dry run has reached target.dry_run_seconds, so the host's time is scaled from"
                " the short run, and every array is taken to be sent in every call."
            )
            return
    found.save(job.out / DRY_RUN)

    for core in system.cores:
        prediction, use = core.prediction, found.link[core.kernel]
        if prediction and prediction.calls:
            moved = use.bytes_to_device + use.bytes_from_device
            prediction.bytes_per_call = round(moved / prediction.calls)
            prediction.link_seconds = use.seconds(system.board.link)
            # A call that the host has refused never reaches the card.
            prediction.compute_seconds *= use.launches / prediction.calls
            rate = Bus(system.board).bytes_per_cycle(system.clock_mhz)
            prediction.compute_seconds -= use.kept_bytes / rate / system.clock_mhz / 1e6
    system.save(job.out / SYSTEM)
