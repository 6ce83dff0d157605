"""A build of the application whose kernels can be replaced, and what becomes of their calls."""

import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from a3d.application.app import Application
from a3d.application.comparison.model import Calls
from a3d.application.profiling.model import KernelSite
from a3d.application.variant import BuildVariant
from a3d.extraction.deps.model import load_closure, load_dependencies
from a3d.extraction.host.session import Hooked, Session, hooked_variant
from a3d.extraction.prepare.phases import HOST


class Hooks:
    """Each run chooses the libraries that stand in for the kernels, so one build serves all."""

    def __init__(
        self, app: Application, kernels: Sequence[tuple[KernelSite, Path]], folder: Path
    ) -> None:
        """Each kernel comes with its folder of results. The build goes to `folder`."""
        self._app, self._folder = app, folder
        self.kernels = kernels

    @cached_property
    def variant(self) -> BuildVariant:
        """The build."""
        hooked = [
            Hooked(kernel.slug, load_closure(path), path / "prepare" / HOST)
            for kernel, path in self.kernels
        ]
        return hooked_variant(self._app, hooked, self._folder)

    def session(
        self, folder: Path, libraries: Mapping[str, Path], limits: Mapping[str, int] = {}
    ) -> Session:
        """Prepare a run, given libraries and limits of calls by slug.

        A kernel with no library stays as it is.
        """
        shutil.rmtree(folder, ignore_errors=True)
        session = Session(folder)
        for kernel, path in self.kernels:
            if kernel.slug in libraries:
                alone = load_dependencies(path).synchronisation is not None
                session.offload(
                    kernel.slug, libraries[kernel.slug], alone, limits.get(kernel.slug, 0)
                )
            else:
                session.record(kernel.slug, [], 0)
        return session

    def calls(self, session: Session) -> dict[str, Calls]:
        """By slug, after a run.

        The host's time is right if a library gives its own nanoseconds as its cycles.
        """
        found = {}
        for kernel, _ in self.kernels:
            counters = session.counters(kernel.slug)
            found[kernel.slug] = Calls(
                total=counters.calls,
                offloaded=counters.offloaded,
                host_seconds=max(counters.attempt_ns - counters.cycles, 0) / 1e9,
                fallback_seconds=counters.fallback_ns / 1e9,
                fallback_causes=session.notes(kernel.slug, "fallbacks"),
            )
        return found

    def totals(self, session: Session, processor_seconds: float) -> dict[str, float]:
        """What this kind of build adds to the statistics of a run that took this much time."""
        return {}
