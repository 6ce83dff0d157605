"""A system's estimated resources and clock against the tools' own.

    envs/run python benchmarks/shell.py OUT [--target BOARD] [WORKLOAD]...

It runs the flow in OUT, where finished work is kept. On a board that open tools can route, the
figures are nextpnr's, less the LiteX system's. On any other, they are Yosys's for the whole system.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from a3d.system.litex.model import ROUTING, Routing
from a3d.system.model import RTL, SYSTEM, TOP, System
from a3d.technology import yosys
from a3d.technology.resources import WORDS, Resources

WORKLOADS = Path(__file__).parent / "workloads"
_UNROLLED = ["dse.points=6"]
_SMALL = ["dse.points=2", "extract.headroom=1.5"]
_ROLLED = ["dse.points=1", "dse.max_area=1000", "extract.headroom=1.5"]
SETTINGS = {
    "align": _UNROLLED,
    "blur": _ROLLED,
    "frontier": _SMALL,
    "gemm": _UNROLLED,
    "histogram": _UNROLLED,
    "spmv": _ROLLED,
}
"""Between them, the designs have wide logic, DSP blocks, deep RAMs and a cache."""


def synthesised(system: System, rtl: Path) -> Resources:
    with tempfile.TemporaryDirectory() as scratch:
        files = sorted(Path(shutil.copy(file, scratch)).name for file in rtl.glob("*.v"))
        return yosys.map_system(system.board.device, Path(scratch), files, TOP, "whole.il", 7200)


def row(folder: Path) -> list[str]:
    """Each cell has the estimate, and then what was found."""
    system = System.load(folder / "system" / SYSTEM)
    clock = f"{1000 / system.critical_ns:.1f}"
    if system.board.device.is_routed_by_open_tools:
        routing = Routing.load(folder / "route" / ROUTING)
        found = routing.accelerator
        clock += f" / {routing.most_mhz:.1f}"
    else:
        found = synthesised(system, folder / "system" / RTL)
    estimated, measured = system.resources.amounts(), found.amounts()
    caches = sum(array.is_cached for core in system.cores for array in core.arrays)
    amounts = [f"{estimated[name]:,} / {measured[name]:,}" for name in WORDS]
    return [folder.name, str(caches), *amounts, clock]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("workloads", nargs="*", default=list(SETTINGS))
    parser.add_argument("--target", default="ulx3s")
    parser.add_argument("--cores", default="1")
    arguments = parser.parse_intermixed_args()

    shared = [f"target={arguments.target}", "dse.candidates=1", "dse.rounds=1", "dse.max_cores=1"]
    print("| " + " | ".join(["Workload", "Caches", *WORDS.values(), "MHz"]) + " |")
    for name in arguments.workloads:
        settings = [f"--set={each}" for each in [*shared, *SETTINGS.get(name, _ROLLED)]]
        run = ["a3d", "run", WORKLOADS / name, "--out", arguments.out, "--cores", arguments.cores]
        failed = subprocess.run(
            [*run, *settings], stdout=subprocess.DEVNULL, check=False
        ).returncode
        cells = [name, "failed"] if failed else row(arguments.out / name)
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
