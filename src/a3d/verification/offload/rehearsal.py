"""The rehearsal: the `production` run with its kernel replaced by the prepared C++.

It shows whether the arrays have room for that run, and what its calls move. A few of the calls
are kept on the kernel's ports, so that number formats are chosen for their ranges too.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from a3d.abi.interface import Interface
from a3d.abi.library import compile_kernel
from a3d.application.comparison.model import Calls
from a3d.application.variant import BuildVariant
from a3d.extraction.prepare.kernel import SOURCE
from a3d.support import process
from a3d.support.records import Stored
from a3d.verification.offload.hooks import Hooks

REHEARSAL = "rehearsal.json"
PREFIX = "production_"
"""How the names of the kept calls begin."""
_RECORDER = Path(__file__).parent / "native" / "recorder.cpp"


class Rehearsal(Stored):
    """`rehearsal.json`."""

    calls: Calls
    elements: dict[str, float]
    """By port, those in use in a mean call."""
    kept: list[str]
    """The names of the calls that were kept."""
    wanted_calls: bool = False
    """Whether a search for narrow formats would have needed some."""


def rehearse(
    hooks: Hooks, command: str, prepared: Path, numbers: Sequence[int], most_bytes: int, out: Path
) -> Rehearsal:
    """Run `command` with the one kernel of `hooks`, working in the new folder `out`.

    The calls with these numbers go to `out/calls`, unless they are larger than `most_bytes`.
    """
    ((kernel, _),) = hooks.kernels
    interface = Interface.load(prepared / "interface.json")
    calls, totals = out / "calls", out / "calls" / "totals"
    calls.mkdir(parents=True)
    np.zeros(1 + len(interface.ports), np.uint64).tofile(totals)
    sizes = ",".join(str(port.dtype.itemsize) for port in interface.ports)
    flags = [
        "-Da3d_run=a3d_run_kernel",
        f"-DA3D_ELEMENT_BYTES={sizes}",
        f"-DA3D_WANTED={','.join(map(str, [-1, *numbers]))}",
        f"-DA3D_MOST_BYTES={most_bytes}",
        f'-DA3D_PREFIX="{PREFIX}"',
        str(_RECORDER),
    ]
    library = compile_kernel(prepared / SOURCE, interface.top, out / "recorder.so", flags)
    session = hooks.session(out / "session", {kernel.slug: library})

    # The run may leave files that a later one would find, so it has a copy of its own.
    process.run(["cp", "-a", "--reflink=auto", hooks.variant.folder, out / "copy"])
    copy = BuildVariant(out / "copy")
    copy.run(command, session.environment | {"A3D_RECORDING": str(calls.absolute())})
    copy.remove()

    reached, *elements = np.fromfile(totals, np.uint64).tolist()
    totals.unlink()
    for call in calls.glob("*.in"):
        if not call.with_suffix(".out").exists():  # It fell back.
            call.unlink()
    return Rehearsal(
        calls=hooks.calls(session)[kernel.slug],
        elements={
            port.name: total / max(reached, 1)
            for port, total in zip(interface.ports, elements, strict=True)
        },
        kept=sorted(call.stem for call in calls.glob("*.in")),
    )
