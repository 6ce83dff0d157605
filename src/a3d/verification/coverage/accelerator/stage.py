"""The coverage stage for one design: the search, the proofs, and the trial of injected faults."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from a3d.abi.interface import Interface
from a3d.extraction.prepare.kernel import SOURCE
from a3d.hls.design import Design
from a3d.rtl.sources import copy_sources
from a3d.support import process
from a3d.support.errors import CheckFailed
from a3d.support.paths import PACKAGE
from a3d.system.assembly import Part
from a3d.technology.board import Board
from a3d.verification.coverage import faults
from a3d.verification.coverage.accelerator.orders import REPLY, Fill, WorkOrder, WorkResult
from a3d.verification.coverage.accelerator.reference import build_reference
from a3d.verification.coverage.accelerator.rig import INSTANCE, build_rig
from a3d.verification.coverage.accelerator.suite import SUITE, Suite
from a3d.verification.coverage.holes import Holes
from a3d.verification.coverage.model import COVERAGE, REPRODUCER, Coverage, Mutation
from a3d.verification.coverage.points import CoverPoint, merged, read_points
from a3d.verification.coverage.settings import CoverageSettings
from a3d.verification.coverage.shell.stage import cover_shell
from a3d.verification.coverage.verilog import Verilog


class WrongDesign(CheckFailed):
    """The Verilog and the C++ disagree on a generated call."""


class Campaign:
    """The testing of the design in `folder`, from its Verilog files as they are on disk."""

    def __init__(
        self, folder: Path, numerics: Path, settings: CoverageSettings, out: Path, scratch: Path
    ) -> None:
        self.folder, self.numerics, self.settings, self.out, self.scratch = (
            folder,
            numerics,
            settings,
            out,
            scratch,
        )
        self.design, self.interface = (
            Design.load(folder / "design.json"),
            Interface.load(numerics / "interface.json"),
        )
        files = copy_sources(self.design, folder, scratch)
        self._reference = build_reference(numerics / SOURCE, self.interface.top, scratch)
        self._rig = build_rig(self.design, self.interface, scratch, files, counting=True)
        self.holes = Holes(
            Verilog(scratch, files, self.design.top), self.design.top, settings.seconds
        )
        self.hits: dict[CoverPoint, bool] = {}

    def run(self, directed: list[list[Fill]] | None = None) -> list[str]:
        """Add the coverage of the search, or of some directed calls, and say how those ended."""
        reply = self._order(self._rig, directed=directed)
        self.hits = merged(
            [self.hits, read_points(self.scratch / "counters", self.holes.verilog.texts, INSTANCE)]
        )
        self.holes.prove(self.hits)
        return reply.endings

    def try_faults(self) -> Mutation:
        """Run the kept tests on copies of the design with a fault each."""
        folder = self.scratch / "faulty"
        folder.mkdir()
        injected = faults.inject(
            self.holes.verilog, self.settings.faults, self.settings.seeds[0], folder
        )
        rig = build_rig(self.design, self.interface, folder, injected.files, counting=False)
        return injected.result(self._order(rig, faults=injected.switches).caught)

    def try_in_shell(self, board: Board, part: Part) -> Coverage:
        """Run the kept tests on the design in a board's shell, and measure that shell."""
        calls = self.scratch / "calls"
        calls.mkdir()
        self._order(self._rig, export=calls)
        tests = Suite.load(self.out / SUITE).tests
        return cover_shell(board, part, tests, calls, self.scratch / "shell", self.settings.seconds)

    def _order(
        self,
        rig: Path,
        directed: list[list[Fill]] | None = None,
        faults: list[str] | None = None,
        export: Path | None = None,
    ) -> WorkResult:
        order = WorkOrder(
            settings=self.settings,
            numerics=self.numerics,
            reference=self._reference,
            rig=rig,
            out=self.out,
            counters=self.scratch / "counters",
            is_parallel=self.design.parallelism is not None,
            directed=directed,
            faults=faults,
            export=export,
        )
        file = self.scratch / "order.json"
        order.save(file)
        process.run(
            [sys.executable, "-P", "-m", "a3d.verification.coverage.accelerator.worker", file],
            what=f"testing {self.design.top}",
            env={"PYTHONPATH": str(PACKAGE.parent), "OPENBLAS_NUM_THREADS": "1"},
            timeout=self.settings.seconds,
        )
        reply = WorkResult.load(self.scratch / REPLY)
        if reply.wrong:
            raise WrongDesign(
                f"the Verilog of design {self.folder.name} is wrong on a generated call: {reply.wrong}\n"
                f"  {self.out / REPRODUCER} has the fewest changes to a recorded call that were found to show it."
            )
        return reply


def cover(
    folder: Path,
    numerics: Path,
    settings: CoverageSettings,
    out: Path,
    direct: Callable[[Campaign], object] = id,
    on_card: tuple[Board, Part] | None = None,
) -> Coverage:
    """Write `coverage.json` and the tests to `out`, or raise `WrongDesign`.

    `direct` may add calls after the search. `on_card` is the target, with the design as its part.
    """
    with tempfile.TemporaryDirectory() as scratch:
        campaign = Campaign(folder, numerics, settings, out, Path(scratch))
        campaign.run()
        direct(campaign)
        coverage = campaign.holes.record(campaign.hits)
        coverage.mutation = campaign.try_faults() if settings.faults else None
        coverage.shell = campaign.try_in_shell(*on_card) if on_card else None
    coverage.save(out / COVERAGE)
    print(coverage.describe())
    if coverage.shell:
        print(f"Its shell: {coverage.shell.describe()}")
    return coverage
