"""The application as a package holds it, with its driver, on a simulated card."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from a3d.application.app import Application
from a3d.application.comparison.model import Calls
from a3d.application.profiling.model import KernelSite, Profile
from a3d.application.speed.hot_units import hot_units
from a3d.application.speed.stopwatch import shell_seconds
from a3d.application.variant import BuildVariant
from a3d.extraction.deps.model import load_closure, load_dependencies
from a3d.extraction.host.session import Hooked, Session, hooked_variant
from a3d.extraction.prepare.phases import HOST
from a3d.support.errors import A3dError
from a3d.system.driver.sources import HostSide
from a3d.system.model import System
from a3d.system.simulation import observed
from a3d.verification.offload.hooks import Hooks

_TRAFFIC = ("cycles", "launches", "transfers", "bytes_to_device", "bytes_from_device")


@dataclass(frozen=True)
class CardHost:
    """What the host's side of a card is made from."""

    system: System
    kernels: Sequence[tuple[KernelSite, Path]]
    """In the order of the system's cores, each with its folder of results."""
    profile: Profile

    def sides(self) -> list[HostSide]:
        """What the driver needs of each kernel."""
        return [
            HostSide(
                slug=kernel.slug,
                title=kernel.name,
                plan=folder / "prepare" / HOST,
                numerics=folder / "numerics",
                alone=load_dependencies(folder).synchronisation is not None,
            )
            for kernel, folder in self.kernels
        ]

    def link(self, app: Application, driver: Path, out: Path) -> BuildVariant:
        """Build the application in `out`, with the driver, and with its hot units at their best."""
        hooked = [
            Hooked(kernel.slug, load_closure(folder), folder / "prepare" / HOST)
            for kernel, folder in self.kernels
        ]
        hot = hot_units(app, self.profile, out / "hot")
        try:
            return hooked_variant(app, hooked, out, driver=driver, tuned=hot)
        except A3dError:  # The build may merge some of them in a way that lets none be replaced.
            return hooked_variant(app, hooked, out, driver=driver)


class CardHooks(Hooks):
    """Every kernel goes through the driver, so all have the same library: the card's simulator."""

    def __init__(self, app: Application, host: CardHost, folder: Path) -> None:
        super().__init__(app, host.kernels, folder)
        self._host = host

    @cached_property
    def variant(self) -> BuildVariant:
        """The build."""
        host = self._host
        driver = observed.build_observed_driver(host.system, host.sides(), self._folder / "driver")
        return host.link(self._app, driver, self._folder)

    def session(
        self, folder: Path, libraries: Mapping[str, Path], limits: Mapping[str, int] = {}
    ) -> Session:
        """Prepare a run. Without libraries it finds no card, and stays on the original code."""
        assert not limits
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        variables = {"A3D_QUIET": "1"}  # a3d reports the causes of fallbacks itself.
        if libraries:
            (simulator,) = set(libraries.values())
            variables |= observed.start_tallies(folder, len(self.kernels), simulator)
        return Session(folder, variables)

    def calls(self, session: Session) -> dict[str, Calls]:
        """By slug, after a run."""
        return {
            self.kernels[number][0].slug: Calls(
                total=tally.calls,
                offloaded=tally.offloaded,
                host_seconds=max(tally.attempt_ns - tally.simulator_ns, 0) / 1e9,
                fallback_seconds=tally.fallback_ns / 1e9,
                fallback_causes=observed.fallback_causes(session.folder, number),
            )
            for number, tally in enumerate(observed.read_tallies(session.folder))
        }

    def totals(self, session: Session, processor_seconds: float) -> dict[str, float]:
        """The card's traffic and clock, and the host's time in a run that took this much in all."""
        tallies = observed.read_tallies(session.folder)
        simulator_seconds = sum(tally.simulator_ns for tally in tallies) / 1e9
        host_seconds = max(processor_seconds - simulator_seconds - shell_seconds(), 0)
        return {
            **{name: sum(getattr(tally, name) for tally in tallies) for name in _TRAFFIC},
            "clock_mhz": self._host.system.clock_mhz,
            "host_seconds": round(host_seconds, 6),
        }
