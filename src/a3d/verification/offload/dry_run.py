"""The dry run: the accelerator's run through the real driver, with software in the card's place.

It measures all of that run but the card's cycles: the host's time, what crosses the link, and the
calls that fall back.
"""

import statistics
from pathlib import Path

import numpy as np

from a3d.application.app import Application
from a3d.application.comparison.model import Calls
from a3d.application.speed import stopwatch
from a3d.support.records import Record, Stored
from a3d.system.simulation import observed
from a3d.system.simulation.stand_in import build_stand_in
from a3d.technology.board import HostLink
from a3d.verification.offload.on_card import CardHooks, CardHost

DRY_RUN = "dry_run.json"
_REPEAT_SECONDS, _MOST_RUNS = 15, 41
"""A shared processor changes its speed from second to second, so the runs should span several."""
_CACHE_BYTES = 64 << 20
"""More than one core has of a last-level cache."""


class LinkUse(Record):
    """What all calls of one kernel ask of the link."""

    launches: int
    transfers: int
    bytes_to_device: int
    bytes_from_device: int
    kept_bytes: int = 0
    """Those that stayed on the chip, and so cost the DMA nothing."""

    def seconds(self, link: HostLink) -> float:
        """A host that shares the board's memory copies nothing."""
        seconds = self.launches * link.launch_us / 1e6
        if link.in_gb_s and link.out_gb_s:
            seconds += self.transfers * link.transfer_us / 1e6
            seconds += self.bytes_to_device / link.in_gb_s / 1e9
            seconds += self.bytes_from_device / link.out_gb_s / 1e9
        return seconds


class DryRun(Stored):
    """`dry_run.json`, beside the system."""

    host_seconds: float
    """Processor time of the application and the driver, with fallbacks."""
    calls: dict[str, Calls]
    """By the kernel's slug, as is the next."""
    link: dict[str, LinkUse]

    @property
    def application_seconds(self) -> float:
        """The host's time outside the kernels' calls."""
        in_calls = sum(each.host_seconds + each.fallback_seconds for each in self.calls.values())
        return max(self.host_seconds - in_calls, 0)


def dry_run(app: Application, host: CardHost, timeout: float, scratch: Path) -> DryRun:
    """Make the workload's `run`, a few times if it is short, and return the median."""
    numerics = {kernel.slug: folder / "numerics" for kernel, folder in host.kernels}
    stand_in = build_stand_in(host.system, numerics, scratch / "card")
    hooks = CardHooks(app, host, scratch / "app")
    variant = hooks.variant

    def run() -> DryRun:
        session = hooks.session(scratch / "session", dict.fromkeys(numerics, stand_in))
        copy = variant.copy(scratch / "run")
        _cool_caches()
        done = copy.run(env=session.environment, timeout=timeout)
        tallies = zip(numerics, observed.read_tallies(session.folder), strict=True)
        return DryRun(
            host_seconds=hooks.totals(session, done.processor_seconds)["host_seconds"],
            calls=hooks.calls(session),
            link={slug: _link_use(tally) for slug, tally in tallies},
        )

    runs = {each.host_seconds: each for each in stopwatch.repeat(run, _REPEAT_SECONDS, _MOST_RUNS)}
    return runs[statistics.median_low(runs)]


def _cool_caches() -> None:
    """A real run does not follow on the heels of an equal one, and so is slower to start."""
    np.ones(_CACHE_BYTES, np.uint8)


def _link_use(tally: observed.Tally) -> LinkUse:
    return LinkUse(**{name: getattr(tally, name) for name in LinkUse.model_fields})
