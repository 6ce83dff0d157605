"""A design as a library that exports `a3d_run`, and its check against recorded calls."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.abi import library as native
from a3d.abi.image import list_calls, read_image
from a3d.abi.interface import Interface, Status
from a3d.abi.judge import difference
from a3d.hls.design import Design
from a3d.rtl import verilate
from a3d.rtl.sources import copy_sources
from a3d.support.errors import A3dError, CheckFailed
from a3d.support.process import ToolFailed
from a3d.support.templates import fill

NATIVE = Path(__file__).parent / "native"
PATIENCE = 10
"""A recorded call may take this many times the cycles estimated for the largest."""


@dataclass(frozen=True)
class _PortStorage:
    """`Store` of accelerator.h."""

    name: str
    port: int
    depth: int
    bytes: int
    bits: int
    signed: bool


def write_bench(design: Design, interface: Interface, scratch: Path) -> str:
    """Write the module `a3d_bench` and the header for `accelerator.h`; name the module's file."""
    stores = _stores(design, interface)
    values = {
        "design": design,
        "stores": stores,
        "number": {store.name: n for n, store in enumerate(stores)},
    }
    for file in ("bench.sv", "design.h"):
        (scratch / file).write_text(fill(NATIVE / f"{file}.j2", values), encoding="utf-8")
    return "bench.sv"


def translate_bench(
    scratch: Path, files: Sequence[str], origin: Path, options: Sequence[str] = ()
) -> None:
    """Verilate the bench and the copies of the Verilog in `origin`."""
    finished = verilate.translate(scratch, "a3d_bench", files, options)
    if finished.status:
        first = max(finished.stderr.find("%Error"), 0)
        errors = finished.stderr[first:].splitlines()
        raise CheckFailed("\n".join([f"Verilator rejects the Verilog in {origin}:", *errors[:12]]))


def simulator(design: Design, folder: Path, interface: Interface, out: Path) -> Path:
    """Build the Verilog files in `folder`, as they are on disk, into a library in `out`."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = [write_bench(design, interface, scratch), *copy_sources(design, folder, scratch)]
        translate_bench(scratch, files, folder)
        flags = ["-shared", f"-I{native.NATIVE}"]
        return verilate.link(scratch, NATIVE / "simulator.cpp", out / "simulator.so", flags)


def run_calls(
    library: Path, interface: Interface, calls: Path, environment: Mapping[str, str] = {}
) -> dict[str, native.CallOutcome]:
    """Simulate every recorded call, by name. Each must end with a clean status."""
    recorded = list_calls(calls)
    if not recorded:
        raise A3dError(f"there is no recorded call in {calls}")
    inputs = [call.before for call in recorded]
    for path in inputs:
        read_image(path, interface)  # a damaged recording is not the Verilog's fault
    try:
        env = {"A3D_PATIENCE": str(PATIENCE), **environment}
        outcomes = native.run_library(library, interface, inputs, env=env, timeout=7200)
    except ToolFailed as error:
        raise CheckFailed(str(error)) from None
    for call, outcome in zip(recorded, outcomes, strict=True):
        if outcome.status:
            status = outcome.status.name or int(outcome.status)
            ending = f"ends with status {status} after {outcome.cycles} cycles"
            if not outcome.cycles:  # A card does not say how many there were.
                ending = f"ends with status {status}"
            elif outcome.status == Status.TIMEOUT:
                ending = f"is not done after {outcome.cycles - 1} cycles, far more than estimated"
            raise CheckFailed(f"the Verilog of {interface.top} {ending}, on call {call.name}")
    return {call.name: outcome for call, outcome in zip(recorded, outcomes, strict=True)}


def compare_calls(
    outcomes: dict[str, native.CallOutcome], interface: Interface, calls: Path
) -> None:
    """Require the recorded outputs bit for bit, except that any NaN equals any other."""
    for call in list_calls(calls):
        expected = read_image(call.after, interface)
        if wrong := difference(expected, outcomes[call.name].image, interface):
            raise CheckFailed(
                f"the Verilog of {interface.top} is wrong on call {call.name}: {wrong}"
            )


def cosimulate(library: Path, interface: Interface, calls: Path) -> dict[str, int]:
    """Check a simulator against a folder of recorded calls, and give each one's cycles."""
    outcomes = run_calls(library, interface, calls)
    compare_calls(outcomes, interface, calls)
    return {name: outcome.cycles for name, outcome in outcomes.items()}


def _stores(design: Design, interface: Interface) -> list[_PortStorage]:
    bits = {scalar.name: scalar.bits for scalar in design.scalars}
    bits |= {memory.name: memory.element_bits for memory in design.memories if not memory.local}
    if unknown := sorted(bits.keys() - {port.name for port in interface.ports}):
        raise A3dError(
            f"the design of {design.top} was made for other ports: the kernel has no {unknown[0]}"
        )
    stores = [
        _PortStorage(
            name=port.name,
            port=number,
            depth=port.depth or 1,
            bytes=port.dtype.itemsize,
            bits=bits[port.name],
            signed=port.dtype.kind == "i",
        )
        for number, port in enumerate(interface.ports)
        if port.name in bits
    ]
    stores += [
        _PortStorage(memory.name, -1, memory.depth, bytes=8, bits=memory.bits, signed=False)
        for memory in design.memories
        if memory.local
    ]
    for store in stores:
        if store.bits > 8 * store.bytes:
            raise A3dError(
                f"{store.name} has elements of {store.bits} bits; "
                f"the simulator's limit is {8 * store.bytes}"
            )
    return stores
