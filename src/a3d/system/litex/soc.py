"""A board's LiteX system, generated and synthesised once for each clock."""

import struct
import sys
from pathlib import Path

from a3d.support import process
from a3d.support.cache import cached
from a3d.support.errors import A3dError
from a3d.system.litex.model import BLACK_BOX, HEADER, NAME, NATIVE, ROM_BYTES, SOC, Soc
from a3d.system.litex.tools import REQUIREMENTS, tool_environment, tools_folder
from a3d.technology import yosys
from a3d.technology.board import Board

NETLIST = f"{NAME}.il"
CONSTRAINTS = f"{NAME}.lpf"
_BOOT_COMPILER = (
    *("clang", "--no-default-config", "--target=riscv32", "-march=rv32im_zifencei", "-Oz"),
    *("-ffreestanding", "-fno-jump-tables", "-mllvm", "-enable-machine-outliner=never"),
    *("-mcmodel=medany", "-mno-relax"),  # With these, the assembler settles every address.
)


def soc_folder(board: Board, mhz: int) -> Path:
    """The folder with its Verilog, its netlist, its pins, its C header and its `Soc`."""
    here = Path(__file__)
    key: list[str | Path] = [
        repr((board.platform, board.part, board.memory.bus_bits, mhz, board.device.synthesis)),
        *(here.with_name(name) for name in ("generator.py", "model.py", "soc.py")),
        *(NATIVE / name for name in ("boot.c", f"{HEADER}.j2")),
        REQUIREMENTS,
        process.version("yosys"),
    ]
    return cached("litex-system", key, lambda folder: _make(board, mhz, folder))


def _make(board: Board, mhz: int, folder: Path) -> None:
    board.save(folder / "board.json")
    generator = [sys.executable, "-m", "a3d.system.litex.generator", "board.json", str(mhz)]
    environment = tool_environment(tools_folder())
    finished = process.run(generator, cwd=folder, env=environment, check=False)
    if finished.status:
        raise A3dError(f"LiteX cannot make a system for {board.name}: {finished.tail(1)}")
    _write_rom(folder)

    soc = Soc.load(folder / SOC)
    files = [*soc.sources, BLACK_BOX]
    soc.resources = yosys.map_surroundings(board.device, folder, files, NAME, NETLIST)
    soc.save(folder / SOC)


def _write_rom(folder: Path) -> None:
    compiler: list[str | Path] = [*_BOOT_COMPILER, "-I.", "-c", NATIVE / "boot.c", "-o", "boot.o"]
    process.run(compiler, cwd=folder, what="compiling the boot code")
    relocations = process.run(["llvm-readobj", "--relocations", "boot.o"], cwd=folder).stdout
    assert ".rela.text" not in relocations, relocations
    extract = ["llvm-objcopy", "--output-target=binary", "--only-section=.text"]
    process.run([*extract, "boot.o", "boot.bin"], cwd=folder)

    code = (folder / "boot.bin").read_bytes().ljust(ROM_BYTES, b"\0")
    words = struct.unpack(f"<{ROM_BYTES // 4}I", code)
    text = "".join(f"{word:08x}\n" for word in words)
    (folder / f"{NAME}_rom.init").write_text(text, encoding="utf-8")
