"""Basic-block profiling: how often each block of the hot functions runs.

Samples tell where the time goes, but not how many calls and iterations it is divided into. Unlike
samples, these counts are the same in every run of a program with one thread.
"""

import array
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from a3d.abi import library
from a3d.application.app import Application
from a3d.application.profiling.code import HotCode, Routine
from a3d.llvm.builder import IrBuilder, element_address
from a3d.llvm.editor import ModuleEditor
from a3d.llvm.model import BasicBlock, Constant
from a3d.llvm.module import Module
from a3d.llvm.types import I64
from a3d.support import process

Census = dict[Routine, dict[str, int]]
"""By function and label, the times that a block ran."""

_COUNTERS = Path(__file__).parent / "native" / "census.cpp"
_PAGE, _COUNTER_BYTES = 65536, 8


def take_census(app: Application, code: HotCode, routines: Iterable[Routine], out: Path) -> Census:
    """Run a copy of the application in `out`, in which these functions count their blocks."""
    places = [(each, block) for each in routines for block in code.graph(each).function.blocks]
    blocks = [(routine.unit, block) for routine, block in places]
    counts = count_blocks(app, code.modules, blocks, [app.workload.run], out)
    census: Census = {}
    for (routine, block), count in zip(places, counts, strict=True):
        census.setdefault(routine, {})[block.label] = count
    return census


def count_blocks(
    app: Application,
    modules: Mapping[str, Module],
    blocks: Sequence[tuple[str, BasicBlock]],
    commands: Sequence[str],
    out: Path,
) -> list[int]:
    """How often some commands run each block, which is given with its unit among `modules`."""
    editors = {unit: ModuleEditor(module) for unit, module in modules.items()}
    for number, (unit, block) in enumerate(blocks):
        _count(editors[unit], block, number)

    out.mkdir(exist_ok=True)
    replaced = {unit: out / f"{unit}.ll" for unit in editors}
    for unit, path in replaced.items():
        path.write_text(editors[unit].text(), encoding="utf-8")
    size = _PAGE * math.ceil(len(blocks) * _COUNTER_BYTES / _PAGE)
    shared, counters = out / "liba3d_census.so", out.resolve() / "census"
    sizes = [f"-DA3D_PAGE={_PAGE}", f"-DA3D_BYTES={size}"]
    process.run([*library.COMPILER, *library.SHARED, *sizes, _COUNTERS, "-o", shared])
    counters.write_bytes(bytes(size))
    variant = app.variant(out, replaced, [shared])
    # No command may find the files that another has written, so only the last runs in place.
    *earlier, last = commands
    environment = {"A3D_CENSUS": str(counters)}
    for command in earlier:
        variant.copy(out / "earlier").run(command, env=environment)
    variant.run(last, env=environment)
    return array.array("Q", counters.read_bytes()).tolist()[: len(blocks)]


def _count(editor: ModuleEditor, block: BasicBlock, number: int) -> None:
    counter = element_address(editor.declare_variable("a3d_census", I64), I64, number)
    code = IrBuilder()
    old = code.load(I64, counter, f"a3d.census.{number}")
    code.store(code.binary("add", old, Constant(I64, 1), f"a3d.census.{number}.next"), counter)
    # At the start, so that a block counts even if it ends the program.
    first = next(it for it in block.instructions if it.opcode not in ("phi", "landingpad"))
    editor.insert_before(first, code)
