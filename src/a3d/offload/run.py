"""One run of the application with its kernels replaced."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from a3d.application.app import Application
from a3d.deps.model import load_closure, load_dependencies
from a3d.host.session import Hooked, Session, hooked_variant
from a3d.ports.interface import Status
from a3d.prepare.phases import HOST
from a3d.profiling.model import Kernel

_CAUSES = {
    Status.INDEX: "an index or a size is past the accelerator's arrays",
    Status.PATH: "the call takes a path that only the original code has",
    Status.OVERFLOW: "a value is too large for its format",
    Status.PRECISION: "a value is too small for its format, or too close to a decision",
    Status.DIVIDE: "a division by zero",
    Status.TIMEOUT: "the simulation reached its limit of cycles",
}


def offload(
    app: Application, kernels: Sequence[tuple[Kernel, Path, Path]], command: str | None, stats: Path | None
) -> int:
    """Run each kernel's calls on a library, given with the kernel's folder; return the application's exit status."""
    with tempfile.TemporaryDirectory(prefix="a3d-offload-") as scratch:
        session = Session(Path(scratch, "session"))
        hooked = [Hooked(kernel.slug, load_closure(folder), folder / "prepare" / HOST) for kernel, folder, _ in kernels]
        for kernel, folder, library in kernels:
            session.offload(kernel.slug, library, alone=load_dependencies(folder).synchronisation is not None)
        variant = hooked_variant(app, hooked, Path(scratch, "app"))
        status = variant.run(command, session.environment, attached=True, check=False).status
        totals = {"offloaded": 0, "fallbacks": 0}
        for kernel, _, _ in kernels:
            counters = session.counters(kernel.slug)
            totals["offloaded"] += counters.offloaded
            totals["fallbacks"] += counters.calls - counters.offloaded
            print(f"a3d: {kernel.name}: {counters.offloaded} of {counters.calls} calls offloaded", file=sys.stderr)
            for note in session.notes(kernel.slug, "fallbacks"):
                print(f"a3d:   fell back: {_in_words(note)}", file=sys.stderr)
    if stats:
        stats.write_text(json.dumps(totals) + "\n", encoding="utf-8")
    return status if status >= 0 else 128 - status


def _in_words(note: str) -> str:
    word, _, number = note.partition(" ")
    return "; ".join(_CAUSES[flag] for flag in Status(int(number))) if word == "status" and number.isdigit() else note
