"""Runs a kernel's IR on the recorded calls, which checks it and counts its branches."""

import json
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.abi import library
from a3d.abi.image import list_calls, read_image
from a3d.abi.interface import Interface
from a3d.abi.judge import difference
from a3d.hls.counting.program import write_program
from a3d.hls.ir.cfg import ControlFlowGraph
from a3d.hls.ir.model import Block, Exit, Kernel
from a3d.support import process
from a3d.support.errors import A3dError, CheckFailed

NATIVE = Path(__file__).parent / "native"
_OTHER_PATHS = 0.1
"""Past this share of the work in code that the largest call skips, no one call stands for the rest."""


@dataclass(frozen=True)
class Counted:
    """One call."""

    outcome: library.CallOutcome
    exits: dict[Exit, int]
    trips: list[tuple[Block, int, int]]
    """A loop's header, a number of iterations, and how many entries ran that many."""
    failed_probes: set[int]


def run_counted(kernel: Kernel, interface: Interface, inputs: Sequence[Path]) -> list[Counted]:
    """Run a kernel that has no variables on some port images. Local arrays start full of junk."""
    with tempfile.TemporaryDirectory() as name:
        compiled, counts = Path(name, "counted.so"), Path(name, "counts")
        flags = [
            *library.SHARED,
            "-O1",
            "-w",
            "-fno-math-errno",
            f"-I{NATIVE}",
            f"-I{library.NATIVE}",
        ]
        command: list[str | Path] = [*library.COMPILER, *flags, "-xc++", "-", "-o", compiled]
        program = write_program(kernel, interface)
        process.run(command, what=f"compiling the IR of {kernel.name}", stdin=program)
        outcomes = library.run_library(compiled, interface, inputs, env={"A3D_COUNTS": str(counts)})
        reports = [json.loads(line) for line in counts.read_text(encoding="ascii").splitlines()]
    headers = [loop.header for loop in ControlFlowGraph(kernel).loops]
    edges = [edge for block in kernel.blocks for edge in block.exits]
    runs = []
    for outcome, (exits, trips) in zip(outcomes, reports, strict=True):
        lengths = [(headers[loop], iterations, entries) for loop, iterations, entries in trips]
        failed = {probe for probe, failures in enumerate(exits[len(edges) :]) if failures}
        runs.append(Counted(outcome, dict(zip(edges, exits, strict=False)), lengths, failed))
    return runs


def count_branches(
    kernel: Kernel, interface: Interface, folder: Path, production: Sequence[Path] = ()
) -> tuple[str, float]:
    """Note the counts of the call that runs the most operations. `production` has further inputs.

    The recorded calls in `folder` must give their outputs. The largest of them is named, with its
    share of the operations that were noted. Where calls take different paths, as with a direction
    that alternates, the counts are their mixture, so that the loops of each path are optimised.
    """
    calls = list_calls(folder)
    if not calls:
        raise A3dError(f"there is no recorded call in {folder}")
    for call in calls:
        read_image(call.before, interface)  # says what is wrong with a damaged one
    inputs = [call.before for call in calls]
    counted = run_counted(kernel, interface, [*inputs, *production])
    runs = dict(zip(calls, counted, strict=False))
    for call, run in runs.items():
        if status := run.outcome.status:
            raise CheckFailed(
                f"{kernel.name} ends with status {status.name or int(status)} on call {call.name}"
            )
        if wrong := difference(read_image(call.after, interface), run.outcome.image, interface):
            raise CheckFailed(
                f"{kernel.name}, as the engine compiles it, is wrong on call {call.name}: {wrong}\n"
                "  In hardware a local array, even a static one, "
                "holds junk until the call writes it."
            )

    clean = [run for run in counted if not run.outcome.status]
    largest = max(calls, key=lambda call: _operations(runs[call], kernel.blocks))
    busiest = max(clean, key=lambda run: _operations(run, kernel.blocks))
    most_operations = _operations(busiest, kernel.blocks)
    share = _operations(runs[largest], kernel.blocks) / most_operations
    if _take_other_paths(kernel, runs.values(), [runs[largest], busiest]):
        # The recorded calls are scaled up to the size of the production run's.
        weighted = [(run, 1 / share) for run in runs.values()]
        weighted += [(run, 1) for run in clean[len(runs) :]]
    else:
        weighted = [(busiest, 1)]
    _note_counts(kernel, weighted, most_operations)
    return largest.name, share


def _operations(run: Counted, blocks: Iterable[Block]) -> int:
    return sum((1 + len(block.ops)) * run.exits[edge] for block in blocks for edge in block.exits)


def _take_other_paths(kernel: Kernel, runs: Collection[Counted], seen: Sequence[Counted]) -> bool:
    """Whether much of the calls' work is in blocks that those in `seen` never reach."""
    unseen = [
        block for block in kernel.blocks if not any(_operations(run, [block]) for run in seen)
    ]
    elsewhere = sum(_operations(run, unseen) for run in runs)
    return elsewhere > _OTHER_PATHS * sum(_operations(run, kernel.blocks) for run in runs)


def _note_counts(
    kernel: Kernel, weighted: Sequence[tuple[Counted, float]], operations: int
) -> None:
    """Note the weighted sum of some calls' counts, scaled to one call of so many operations."""
    scale = operations / sum(weight * _operations(run, kernel.blocks) for run, weight in weighted)
    for block in kernel.blocks:
        for edge in block.exits:
            edge.count = scale * sum(weight * run.exits[edge] for run, weight in weighted)
    for run, weight in weighted:
        for header, iterations, entries in run.trips:
            header.trips[iterations] = header.trips.get(iterations, 0) + scale * weight * entries
