"""A package's driver, built for a simulated card, with an observer that counts what it does."""

import shutil
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from a3d.system.driver.sources import HostSide, build_driver, write_driver
from a3d.system.model import System

_OBSERVER = Path(__file__).parent / "native" / "observer.cpp"


class Tally(NamedTuple):
    """One kernel's totals in a run, as `native/observer.cpp` keeps them."""

    cycles: int
    launches: int
    transfers: int
    bytes_to_device: int
    bytes_from_device: int
    simulator_ns: int
    kept_bytes: int
    calls: int
    offloaded: int
    attempt_ns: int
    fallback_ns: int


_TALLY = struct.Struct(f"<{len(Tally._fields)}Q")


def build_observed_driver(system: System, kernels: Sequence[HostSide], folder: Path) -> Path:
    """Make the library in the new folder `folder`."""
    write_driver(system, kernels, folder)
    shutil.copy(_OBSERVER, folder / "source")
    return build_driver(folder, "simulator")


def start_tallies(folder: Path, kernels: int, simulator: Path) -> dict[str, str]:
    """Have a run count in this folder, and return what it needs in its environment."""
    (folder / "tally").write_bytes(bytes(kernels * _TALLY.size))
    return {
        "A3D_SIMULATOR": str(simulator.absolute()),
        "A3D_TALLY": str(folder.absolute() / "tally"),
    }


def read_tallies(folder: Path) -> list[Tally]:
    """After that run, in the order of the system's cores."""
    return [Tally(*row) for row in _TALLY.iter_unpack((folder / "tally").read_bytes())]


def fallback_causes(folder: Path, kernel: int) -> list[str]:
    """Those of the kernel with this number, each once."""
    file = folder / f"tally.{kernel}"
    return sorted(set(file.read_text(encoding="utf-8").splitlines())) if file.exists() else []
