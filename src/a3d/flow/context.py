"""What a rule's script is given: its job, the workload's settings, and the way to earlier results."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from a3d.agents.ledger import LEDGER
from a3d.application.model import COMMANDS
from a3d.application.profiling.model import KernelSite
from a3d.application.workload import Located, locate
from a3d.extraction.deps.settings import ExtractSettings
from a3d.flow.config.model import Config
from a3d.flow.job import Job
from a3d.flow.results import Results
from a3d.support.sandbox import confined

if TYPE_CHECKING:
    from a3d.application.app import Application
    from a3d.backends.interface import Backend, KernelFolders


@dataclass(frozen=True)
class Context:
    """The heavier imports wait until a job needs them."""

    results: Results
    job: Job
    sources: Sequence[Job] = ()
    """The jobs that made the rule's inputs."""

    @property
    def config(self) -> Config:
        """The workload's settings."""
        return self.results.plan.config

    @property
    def uses_agents(self) -> bool:
        """Whether a model may be asked."""
        return self.results.plan.uses_agents

    @property
    def out(self) -> Path:
        """The job's own folder, which starts empty."""
        return self.job.folder

    @property
    def kernel_folder(self) -> Path:
        """The folder that holds all of the kernel's steps."""
        return self.results.kernel_folder(self.job.kernel)

    @property
    def slug(self) -> str:
        """The kernel's slug."""
        return self.job.kernel

    @property
    def item(self) -> str:
        """The design's id or the round's number."""
        return self.job.item

    def folder(self, step: str, item: str = "") -> Path:
        """The folder of an earlier job for the same kernel."""
        return self.results.job(step, self.job.kernel, item).folder

    def edited_inputs(self) -> list[tuple[Job, str]]:
        """Each product of its sources that has changed since it was made."""
        return [(source, name) for source in self.sources for name in source.edits()]

    def located(self) -> Located:
        """The workload."""
        return locate(self.results.plan.workload_file)

    def kernel(self) -> KernelSite:
        """The kernel as the profile describes it."""
        return self.results.candidates()[self.job.kernel]

    def application(self) -> "Application":
        """The built application."""
        from a3d.application.app import Application

        has_target = self.config.target.board is not None
        return Application(
            self.located(), self.folder("build"), self.config.application, has_target
        )

    @property
    def extract(self) -> ExtractSettings:
        """The settings of extraction. A `production` run has the real sizes, so it needs less room."""
        if not self.results.plan.production:
            return self.config.extract
        return self.config.extract.model_copy(update={"headroom": self.config.target.headroom})

    @cached_property
    def backend(self) -> "Backend":
        """The HLS tool."""
        return self.results.plan.backend()

    @property
    def hls_kernel(self) -> "KernelFolders":
        """The kernel as a back end takes it."""
        from a3d.backends.interface import KernelFolders

        return KernelFolders(self.folder("numerics"), self.folder("baseline"))

    @property
    def readable(self) -> list[Path]:
        """What the job's programs may read inside a sandbox."""
        paths = [self.results.folder, self.folder("build"), self.results.plan.workload_file.parent]
        return [*paths, *self.config.technology.liberty_files]

    def sandbox(
        self, application: bool, kernels: Sequence[str] = ()
    ) -> contextlib.AbstractContextManager[None]:
        """Confines a job's programs if agents had a hand in the `application` or `kernels` it runs."""
        jobs = [self.results.job(step, slug) for slug in kernels for step in ("deps", "prepare")]
        needed = any((job.folder / LEDGER).exists() for job in jobs)
        writable = [self.out]
        if application:
            build = self.folder("build")
            needed = needed or (build / COMMANDS).exists()
            (build / "ir").mkdir(exist_ok=True)
            writable.append(build / "ir")
        return confined(needed and self.config.llm.sandbox, self.readable, writable)
