"""What one run is to do for one workload, as its jobs read it."""

from pathlib import Path
from typing import TYPE_CHECKING

from a3d.application.profiling.forecast import Card
from a3d.flow.config.model import Config
from a3d.flow.stages import CARD_STAGES, OPTIONAL, Stage, within
from a3d.support.cache import digest
from a3d.support.records import Record, Stored
from a3d.technology.board import Board, load_board

if TYPE_CHECKING:
    from a3d.backends.interface import Backend

BUILDS, PLAN = ".builds", "plan.json"


class Step(Record):
    """What a rule says of itself, apart from its files. Its jobs run `scripts/NAME.py`."""

    stage: Stage
    per_kernel: bool = True
    settings: list[str] = []
    """The sections or single keys of the configuration that it depends on."""
    workload: list[str] = []
    """The keys of workload.yaml that it depends on."""
    tools: list[str] = []
    """The programs whose version it depends on."""
    prompts: list[str] = []
    """The files in `prompts/` that its agents may be given."""
    application: bool = False
    """Whether it depends on all of the source, the build, and the run with its input."""
    production: bool = False
    """Whether it depends on there being a target, and on the `production` run that then counts."""
    backend: bool = False
    """Whether it depends on the back end's code and on the copy of its tool."""


class Plan(Stored):
    """`NAME/plan.json`, written when a run starts."""

    name: str
    workload_file: Path
    until: Stage
    config: Config
    steps: dict[str, Step] = {}
    """By rule, in the order of the Snakefile."""
    fingerprints: dict[str, str]
    """By rule. That of `build` is also the name of the build's folder."""
    has_systemc: bool = False
    application: str = ""
    """A hash of the build and of the run, which the application check holds for."""
    production: str | None = None
    """With a target, the workload's run that the accelerator is for."""
    own_settings: str = ""
    """A hash of those `settings:` in workload.yaml that shape the build and the formats."""

    @property
    def limits(self) -> str:
        """The settings that shape no product, but can make a job give up."""
        return f"{self.config.jobs.memory_gb} GB, {self.config.llm.rounds} rounds"

    @property
    def uses_agents(self) -> bool:
        """Whether a model may be asked."""
        return self.config.llm.mode != "off"

    def wants(self, stage: Stage) -> bool:
        """Whether the run includes a stage."""
        if stage == self.until:
            return True
        if not within(stage, self.until):
            return False
        if stage == "route":
            board = self.board()
            return board is not None and board.device.is_routed_by_open_tools
        if stage in CARD_STAGES:
            return self.config.target.board is not None
        if stage == "refmodel":
            return self.config.refmodel.enabled or (self.until == "coverage" and self.has_systemc)
        if stage == "coverage":
            return self.config.coverage.enabled
        return True

    def board(self) -> Board | None:
        """The target."""
        name = self.config.target.board
        return load_board(name) if name else None

    def card(self) -> Card | None:
        """The target, as the choice of kernels sees it."""
        if not (board := self.board()):
            return None
        link = board.link
        return Card(
            clock_mhz=board.most_mhz,
            luts=board.budget.luts,
            launch_us=link.launch_us + 2 * link.transfer_us,
            link_gb_s=link.in_gb_s,
            memory_gb_s=board.memory.gb_s,
        )

    def backend(self) -> "Backend":
        """The HLS tool."""
        from a3d.backends.registry import backend_of  # The jobs up to numerics need no engine.

        return backend_of(self.config.hls, self.config.dse, self.config.technology, self.board())

    def report_fingerprint(self) -> str:
        """A hash of all that the report describes."""
        optional = [stage for stage in OPTIONAL if self.wants(stage)]
        return digest([self.until, self.own_settings, *optional, *self.fingerprints.values()])
