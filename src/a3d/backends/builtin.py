"""a3d's own engine, with Verilator to simulate its designs and Yosys to measure them."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from a3d.backends.interface import Backend, Hardware, KernelFolders
from a3d.dse.point import Point
from a3d.dse.search import Screening
from a3d.hls.design import Design
from a3d.hls.directives import Directives
from a3d.support.templates import fill

if TYPE_CHECKING:
    from a3d.dse.propose import Options


class Builtin(Backend):
    """The default back end.

    The Snakefile loads it on every run, so each method imports its part of the engine by itself.
    """

    has_native_ports = True
    design_files = {"design": "design.json", "verilog": "{kernel}_top.v"}

    def identity(self) -> str:
        """The engine is part of a3d, whose source the rules already depend on."""
        return ""

    def require(self) -> None:
        """The pinned environment has all that it needs."""

    def target(self) -> tuple[str, str]:
        return self.technology.name, self.technology.area_unit

    def make_baseline(self, kernel: KernelFolders) -> None:
        from a3d.dse.baseline import make_baseline

        make_baseline(kernel.numerics, self.technology, kernel.analysed, kernel.baseline)

    def options(self, kernel: KernelFolders) -> "Options":
        from a3d.dse.propose import survey

        return survey(kernel.analysed, self.technology, self.dse)

    def screen(self, kernel: KernelFolders) -> Callable[[Point], Screening]:
        from a3d.dse.screen import Screen

        return Screen(kernel.analysed, self.technology)

    def estimate(self, kernel: KernelFolders, point: Point, out: Path) -> None:
        from a3d.dse.estimate import estimate

        estimate(point, kernel.analysed, self.technology, self.dse, out)

    def cosimulate(self, kernel: KernelFolders, design: Path, out: Path) -> None:
        from a3d.dse import verify

        verify.cosimulate(design, kernel.numerics, kernel.info(), out)

    def measure(self, kernel: KernelFolders, design: Path, simulated: Path, out: Path) -> None:
        from a3d.dse import verify
        from a3d.dse.on_board import Setting

        setting = None
        if self.board:
            setting = Setting.of(self.board, kernel.analysed, self.dse.max_cores)
        verify.measure(design, simulated, kernel.numerics, setting, self.technology, out)

    def hardware(self, kernel: KernelFolders, design: Path, simulated: Path) -> Hardware:
        record = Design.load(design / "design.json")
        return Hardware(record.top, [design / name for name in record.verilog])

    def export(self, kernel: KernelFolders, point: Point | None, out: Path) -> Point:
        """Fresh Verilog, beside its C++ and the recorded calls."""
        from a3d.dse.baseline import clocks
        from a3d.hls import engine

        if point is None:
            point = Point(directives=Directives(clock_ns=clocks(self.technology)[-1]))
        design = engine.schedule(kernel.analysed, point.directives, self.technology, out)

        shutil.copytree(kernel.numerics / "calls", out / "calls")
        for pattern in ("kernel.cpp", "*.h", "interface.json"):
            for file in kernel.numerics.glob(pattern):
                shutil.copyfile(file, out / file.name)

        values = {"design": design, "point": point, "technology": self.technology}
        readme = fill(Path(__file__).with_name("builtin.md.j2"), values)
        (out / "README.md").write_text(readme, encoding="utf-8")
        return point


BACKEND = Builtin
