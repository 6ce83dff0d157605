"""Basic-block profiling: how often each block of the hot functions runs.

Samples tell where the time goes, but not how many calls and iterations it is divided into. Unlike
samples, these counts are the same in every run of a program with one thread.
"""

import array
import math
from collections.abc import Iterable
from pathlib import Path

from a3d.abi import library
from a3d.application.app import Application
from a3d.application.profiling.code import HotCode, Routine
from a3d.llvm.builder import IrBuilder, element_address
from a3d.llvm.editor import ModuleEditor
from a3d.llvm.model import BasicBlock, Constant
from a3d.llvm.types import I64
from a3d.support import process

Census = dict[Routine, dict[str, int]]
"""By function and label, the times that a block ran."""

_COUNTERS = Path(__file__).parent / "native" / "census.cpp"
_PAGE, _COUNTER_BYTES = 65536, 8


def take_census(app: Application, code: HotCode, routines: Iterable[Routine], out: Path) -> Census:
    """Run a copy of the application in `out`, in which these functions count their blocks."""
    editors = {unit: ModuleEditor(module) for unit, module in code.modules.items()}
    places: list[tuple[Routine, str]] = []
    for routine in routines:
        for block in code.graph(routine).function.blocks:
            _count(editors[routine.unit], block, len(places))
            places.append((routine, block.label))

    out.mkdir(exist_ok=True)
    replaced = {unit: out / f"{unit}.ll" for unit in editors}
    for unit, path in replaced.items():
        path.write_text(editors[unit].text(), encoding="utf-8")
    size = _PAGE * math.ceil(len(places) * _COUNTER_BYTES / _PAGE)
    shared, counters = out / "liba3d_census.so", out.resolve() / "census"
    sizes = [f"-DA3D_PAGE={_PAGE}", f"-DA3D_BYTES={size}"]
    process.run([*library.COMPILER, *library.SHARED, *sizes, _COUNTERS, "-o", shared])
    counters.write_bytes(bytes(size))
    app.variant(out, replaced, [shared]).run(env={"A3D_CENSUS": str(counters)})

    census: Census = {}
    counts = array.array("Q", counters.read_bytes())
    for (routine, label), count in zip(places, counts, strict=False):
        census.setdefault(routine, {})[label] = count
    return census


def _count(editor: ModuleEditor, block: BasicBlock, number: int) -> None:
    counter = element_address(editor.declare_variable("a3d_census", I64), I64, number)
    code = IrBuilder()
    old = code.load(I64, counter, f"a3d.census.{number}")
    code.store(code.binary("add", old, Constant(I64, 1), f"a3d.census.{number}.next"), counter)
    # At the start, so that a block counts even if it ends the program.
    first = next(it for it in block.instructions if it.opcode not in ("phi", "landingpad"))
    editor.insert_before(first, code)
