"""A package's `driver/`: the host's side as source that needs nothing of a3d.

source/       following the application's pointers, and running calls on a card
kernels/      what is generated: each kernel's plan and formats, and the card's tables
transports/   the ways to reach a card, of which a build takes one
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.abi import library
from a3d.extraction.host import hostcode
from a3d.numerics import convert
from a3d.numerics.formats import RECORD, Formats
from a3d.support import process
from a3d.support.templates import fill, literal
from a3d.system.driver import tables
from a3d.system.model import Core, System

DRIVER = "liba3d_driver.so"
_FROM_ABI = ("a3d_buffer.h", "a3d_call.h", "a3d_exchange.h")
_FROM_HOST = (
    *("a3d_host.h", "blocks.cpp", "containers.h", "offload.cpp", "offload.h", "provided.h"),
    *("ports.h", "reals.h", "runs.h", "threads.h", "walk.cpp", "walk.h"),
)


@dataclass(frozen=True)
class HostSide:
    """What the driver needs of one kernel."""

    slug: str
    title: str
    plan: Path
    """The host code of the prepare stage."""
    numerics: Path
    alone: bool
    """Its calls are offloaded only while the process has one thread."""

    @property
    def needs_extents(self) -> bool:
        """Whether a guard of its formats judges whole arrays, which must then hold nothing else."""
        return any(guard.contrasts for guard in Formats.load(self.numerics / RECORD).ports.values())


def write_driver(system: System, kernels: Sequence[HostSide], out: Path) -> None:
    """Fill the new folder `out`. `kernels` are in the order of the system's cores."""
    source, generated, transports = (out / name for name in ("source", "kernels", "transports"))
    for folder in (source, generated, transports):
        folder.mkdir(parents=True)
    for folder, names in ((library.NATIVE, _FROM_ABI), (hostcode.NATIVE, _FROM_HOST)):
        for name in names:
            shutil.copy(folder / name, source)
    for file in tables.NATIVE.iterdir():
        if file.name.endswith(("_transport.cpp", ".mk")):
            shutil.copy(file, transports)
        elif file.suffix in (".h", ".cpp"):
            shutil.copy(file, source)
    shutil.copy(convert.CONVERSIONS, source / "convert.inc")  # Each kernel includes it anew.

    packings = [_packings(*pair) for pair in zip(system.cores, kernels, strict=False)]
    texts = {"build.cpp": tables.build_source(system, packings)}
    rows = []
    for kernel, packing in zip(kernels, packings, strict=True):
        # Each kernel's files use the same names, so those that leave a file get the kernel's own.
        plan = kernel.plan.read_text(encoding="utf-8")
        texts[f"{kernel.slug}_plan.cpp"] = f"#define a3d_plan a3d_plan_{kernel.slug}\n{plan}"
        table = convert.port_table(kernel.numerics, packing)
        if table:
            texts[f"{kernel.slug}_ports.h"] = table
            texts[f"{kernel.slug}_formats.cpp"] = fill(
                tables.NATIVE / "formats.cpp.j2", vars(kernel)
            )
        rows.append(vars(kernel) | {"formats": bool(table), "needs_extents": kernel.needs_extents})
    texts["kernels.cpp"] = fill(
        tables.NATIVE / "kernels.cpp.j2", {"kernels": rows}, literal=literal
    )
    for name, text in texts.items():
        (generated / name).write_text(text, encoding="utf-8")

    default = "mmio" if system.board.device.is_routed_by_open_tools else "xrt"
    makefile = fill(tables.NATIVE / "Makefile.j2", {"default": default})
    (out / "Makefile").write_text(makefile, encoding="utf-8")


def _packings(core: Core, kernel: HostSide) -> dict[str, convert.Packing]:
    """By converted port. Its codes are made as the card holds them, which saves a copy each way."""
    coded = convert.coded_ports(kernel.numerics)
    slots = [slot for slot in tables.header_slots(core) if slot.name in coded]
    return {slot.name: convert.Packing(slot.card_bytes, slot.bits) for slot in slots}


def build_driver(folder: Path, transport: str) -> Path:
    """Build the library in a folder that `write_driver` filled, by its own Makefile."""
    command = ["make", "CXX=clang++", f"TRANSPORT={transport}"]
    process.run(command, cwd=folder, what="building the driver")
    return folder / DRIVER
