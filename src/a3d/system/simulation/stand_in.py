"""A card in software: the driver meets the same buffer and results, and no Verilog is simulated."""

from collections.abc import Mapping
from pathlib import Path

from a3d.abi import library
from a3d.extraction.prepare.kernel import SOURCE
from a3d.support import process
from a3d.support.templates import literal
from a3d.system.driver import tables
from a3d.system.model import System
from a3d.system.simulation.card import OWN_RUNTIME

_SOURCE = Path(__file__).parent / "native" / "stand_in.cpp"


def build_stand_in(system: System, numerics: Mapping[str, Path], folder: Path) -> Path:
    """Make a library to load in place of the simulator, in the new folder `folder`.

    `numerics` has each kernel's folder of that stage, by its slug.
    """
    folder = folder.absolute()
    folder.mkdir(parents=True)
    rows = []
    for number, core in enumerate(system.cores):
        source, interface = numerics[core.kernel] / SOURCE, core.interface
        kernel = folder / f"kernel{number}.so"
        library.compile_kernel(source, interface.top, kernel, ["-march=native", *OWN_RUNTIME])
        sizes = [str(port.dtype.itemsize * (port.depth or 1)) for port in interface.ports]
        rows.append(f"{{{literal(str(kernel))}, {{{', '.join(sizes)}}}}},\n")
    (folder / "kernels.inc").write_text("".join(rows), encoding="utf-8")
    (folder / "build.cpp").write_text(tables.build_source(system), encoding="utf-8")

    includes = [f"-I{place}" for place in (folder, tables.NATIVE, library.NATIVE)]
    inputs = [str(_SOURCE), str(folder / "build.cpp"), "-ldl", *OWN_RUNTIME]
    command = [*library.COMPILER, *library.SHARED, *includes, *inputs]
    process.run([*command, "-o", folder / "stand_in.so"], what="compiling the card's stand-in")
    return folder / "stand_in.so"
