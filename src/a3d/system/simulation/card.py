"""Builds a simulated card, and the driver that reaches it."""

import shutil
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from a3d.abi import library
from a3d.rtl import verilate
from a3d.support import process
from a3d.support.errors import CheckFailed
from a3d.system.driver import tables
from a3d.system.model import TOP, System
from a3d.system.shell.geometry import Bus
from a3d.system.shell.wiring import wire
from a3d.system.simulation.tiles import write_wrappers

NATIVE = Path(__file__).parent / "native"
SIMULATOR = "simulator.so"
OWN_RUNTIME = ("-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL")
"""A process takes longer to end with the whole C++ library, and that counts as the host's time."""
_MANY_LANES = ("--unroll-count", "4", "-fno-dfg")
"""Keep the networks' loops, and do not join the lanes of a vector into one huge expression."""


class Traffic(NamedTuple):
    """The totals of a run, as `simulator_transport.cpp` keeps them."""

    cycles: int
    launches: int
    transfers: int
    bytes_to_device: int
    bytes_from_device: int
    simulator_ns: int
    kept_bytes: int


_TRAFFIC = struct.Struct(f"<{len(Traffic._fields)}Q")


@dataclass(frozen=True)
class SimulatedCard:
    """The driver for one system, in a folder of its own, and the simulator that it loads."""

    system: System
    folder: Path
    simulator: Path

    def library(self, kernel: str) -> Path:
        """The library whose `a3d_run` runs a kernel's calls on the card, on hardware ports."""
        return self.folder / f"{kernel}.so"

    @property
    def environment(self) -> dict[str, str]:
        """What a process needs that loads such a library."""
        return {
            "A3D_SIMULATOR": str(self.simulator.absolute()),
            "A3D_TRAFFIC": str(self.folder.absolute() / "traffic"),
            "A3D_QUIET": "1",  # a3d reports the causes of fallbacks itself.
        }

    def take_traffic(self) -> Traffic:
        """What has gone over the link since this was last asked."""
        file = self.folder / "traffic"
        traffic = Traffic(*_TRAFFIC.unpack(file.read_bytes()))
        file.write_bytes(bytes(_TRAFFIC.size))
        return traffic


def verilate_system(system: System, rtl: Path, scratch: Path, options: Sequence[str] = ()) -> None:
    """Translate the Verilog in `rtl`, and describe the board to the memory's model."""
    files = sorted(Path(shutil.copy(file, scratch)).name for file in rtl.glob("*.v"))

    def translate(top: str, sources: Sequence[str], flags: Sequence[str], name: str) -> None:
        finished = verilate.translate(scratch, top, sources, flags, name)
        if finished.status:
            errors = finished.stderr[max(finished.stderr.find("%Error"), 0) :].splitlines()
            raise CheckFailed("\n".join([f"Verilator rejects the Verilog in {rtl}:", *errors[:12]]))

    teams = [core.team for core in wire(system) if core.team]
    write_wrappers(teams, scratch)
    for team in teams:
        alone = f"{team.tile}_alone"
        translate(alone, [*files, f"{alone}.sv"], (), f"V{team.tile}")
    proxies = {f"{team.tile}.v": f"{team.tile}_proxy.sv" for team in teams}
    flags = [*options, *(_MANY_LANES if teams else ())]
    translate(TOP, [proxies.get(file, file) for file in files], flags, "Vbench")
    bus = Bus(system.board)
    (scratch / "board.h").write_text(
        f"constexpr uint64_t BEAT = {bus.bytes}, LATENCY = {bus.latency_cycles(system.clock_mhz)};\n"
        f"constexpr double BYTES_PER_CYCLE = {bus.bytes_per_cycle(system.clock_mhz)};\n",
        encoding="utf-8",
    )


def build_simulator(system: System, rtl: Path, out: Path) -> Path:
    """Make the library `out` of the Verilog in `rtl`."""
    with tempfile.TemporaryDirectory() as scratch:
        verilate_system(system, rtl, Path(scratch))
        flags = ["-shared", *OWN_RUNTIME, f"-I{tables.NATIVE}"]
        return verilate.link(Path(scratch), NATIVE / "simulated_card.cpp", out, flags)


def connect(system: System, simulator: Path, folder: Path) -> SimulatedCard:
    """Compile the driver, with the transport to a simulator, in the new folder `folder`."""
    folder = folder.absolute()
    folder.mkdir(parents=True)
    card = SimulatedCard(system, folder, simulator)
    compiler = [*library.COMPILER, *library.SHARED, f"-I{tables.NATIVE}", f"-I{library.NATIVE}"]
    (folder / "build.cpp").write_text(tables.build_source(system), encoding="utf-8")
    sources = [tables.NATIVE / name for name in ("card.cpp", "simulator_transport.cpp")]
    driver = folder / "a3d-card.so"
    process.run(
        [*compiler, *sources, folder / "build.cpp", "-ldl", "-o", driver],
        what="compiling the driver",
    )
    for number, core in enumerate(system.cores):
        entry: list[str | Path] = [f"-DA3D_CORE={number}", NATIVE / "entry.cpp"]
        process.run([*compiler, *entry, driver, "-o", card.library(core.kernel)])
    (folder / "traffic").write_bytes(bytes(_TRAFFIC.size))
    return card
