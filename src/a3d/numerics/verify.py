"""The checks of this stage. They run compiled kernels, and trust nothing from the search."""

import math
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from a3d.abi.image import Image, write_image
from a3d.abi.interface import Interface
from a3d.abi.judge import Deviations, deviation, judge
from a3d.abi.library import CallOutcome, run_library
from a3d.abi.tolerance import Tolerance
from a3d.extraction.prepare.kernel import SOURCE, PreparedKernel, Sample
from a3d.numerics import convert
from a3d.numerics.formats import HEADER, RECORD, Formats
from a3d.numerics.probe import Observation
from a3d.support.activity import announce
from a3d.support.errors import A3dError, CheckFailed

_LAST_PLACE_NOISE = {"float32": 1e-4, "float64": 1e-9}
"""How far a kernel may magnify the last place of an elementary function and still be right."""


@dataclass(frozen=True)
class Evidence:
    """The calls that formats are checked on."""

    recorded: list[Sample]
    unseen: Callable[[], Iterable[Sample]] = tuple
    approximate: Set[str] = frozenset()
    """The groups that depend on an elementary function."""
    drifting: Set[str] = frozenset()
    """Those that depend on an order-free sum of doubles."""


def replay(kernel: PreparedKernel, scratch: Path) -> None:
    """Require the recorded outputs exactly of the prepared kernel, which a user may have edited."""
    announce("replaying the recorded calls")
    library = convert.prepared_library(kernel.folder, scratch)
    for call in kernel.calls:
        outcome = _run(library, kernel.interface, call.before, scratch)
        verdict = judge(kernel.interface, call.after, outcome.image, Tolerance())
        if outcome.status or not verdict:
            problem = f"it ends with status {outcome.status.name}" if outcome.status else verdict
            raise CheckFailed(
                f"{kernel.folder / SOURCE} does not reproduce call {call.name}: {problem}"
            )


def require_finite(kernel: PreparedKernel, calls: Iterable[Observation]) -> None:
    """Refuse a NaN or an infinity on a port, unless no call touches one in that port's group."""
    for call in calls:
        unbounded = {group for group, state in call.states.items() if state.largest == math.inf}
        ports = [name for name, port in kernel.reals.items() if port.group in unbounded]
        places = [
            (name, "before", call.sample.before)
            for name in ports
            if kernel.reals[name].direction != "out"
        ]
        places += [(name, "after", call.sample.after) for name in ports]
        for name, when, image in places:
            non_finite = np.flatnonzero(~np.isfinite(image[name]))
            if non_finite.size:
                index = non_finite[0]
                raise A3dError(
                    f"{name}[{index}] is {image[name][index]} {when} call {call.sample.name}, "
                    "and narrow number formats hold no NaN or infinity\n"
                    "  Check the input. If the value is meant, set numerics.non_finite=ieee."
                )


def install(
    kernel: PreparedKernel,
    formats: Formats,
    evidence: Evidence,
    tolerance: Tolerance,
    out: Path,
    scratch: Path,
) -> Formats:
    """Write some formats into `out` and check them there. Return them with what was measured.

    Each call, recorded or unseen, must be within tolerance or raise the status.
    """
    hardware = formats.hardware_interface(kernel.interface)
    hardware.save(out / "interface.json")
    (out / HEADER).write_text(formats.header(), encoding="utf-8")
    formats.save(out / RECORD)
    library = convert.native_library(out, None, scratch)

    def error(call: Sample) -> float | str:
        """The call's largest error, or the name of the status with which it falls back."""
        outcome = _run(library, kernel.interface, call.before, scratch)
        if outcome.status:
            return str(outcome.status.name)
        verdict = _judged(kernel, formats, evidence, tolerance, call, outcome.image)
        if not verdict:
            raise CheckFailed(
                f"{kernel.interface.top} in hardware arithmetic is wrong "
                f"on call {call.name}: {verdict}"
            )
        return verdict.error

    recorded = {}
    for call in evidence.recorded:
        announce(f"checking call {call.name}")
        recorded[call.name] = error(call)
    fallbacks = {name: each for name, each in recorded.items() if isinstance(each, str)}
    errors = [each for each in recorded.values() if not isinstance(each, str)]
    stopped = [isinstance(error(call), str) for call in evidence.unseen()]
    measured = {
        "error": max(errors, default=0.0),
        "fallbacks": fallbacks,
        "unseen_run": stopped.count(False),
        "unseen_fallbacks": stopped.count(True),
    }
    return formats.model_copy(update=measured)


def _judged(
    kernel: PreparedKernel,
    formats: Formats,
    evidence: Evidence,
    tolerance: Tolerance,
    call: Sample,
    actual: Image,
) -> Deviations:
    """Hold a narrow port to the tolerance, and any other to the application's bits if it can be."""
    # A double may hold the result of a function on floats, and with it a float's last place.
    noise = max(
        (_LAST_PLACE_NOISE[kernel.groups[name]] for name in evidence.approximate), default=0
    )
    deviations = []
    for port in kernel.interface.ports:
        allowed, magnitudes = Tolerance(), None
        if guard := formats.ports.get(port.name):
            allowed = tolerance
            magnitudes = call.terms[port.name] if guard.cancels else None
        elif port.group in evidence.drifting and port.direction != "in":
            allowed, magnitudes = tolerance, call.terms[port.name]
        elif port.group in evidence.approximate and port.direction != "in":
            allowed = Tolerance(
                relative=max(tolerance.relative, noise), absolute=tolerance.absolute
            )
            magnitudes = call.terms.get(port.name)
        deviations.append(
            deviation(port.name, call.after[port.name], actual[port.name], allowed, magnitudes)
        )
    return Deviations(deviations, tolerance)


def write_calls(kernel: PreparedKernel, formats: Formats, out: Path, scratch: Path) -> None:
    """Store the recorded calls on the hardware's ports, with the outputs that it must give."""
    hardware, folder = formats.hardware_interface(kernel.interface), out / "calls"
    folder.mkdir()
    for call in kernel.calls:
        if call.name not in formats.fallbacks:
            announce(f"storing call {call.name}")
            before = formats.hardware_image(kernel.interface, call.before)
            outcome = _run(scratch / convert.FORMATTED, hardware, before, scratch)
            write_image(folder / f"{call.name}.in", hardware, before)
            write_image(folder / f"{call.name}.out", hardware, outcome.image)


def _run(library: Path, interface: Interface, before: Image, scratch: Path) -> CallOutcome:
    write_image(scratch / "call.in", interface, before)
    return run_library(library, interface, [scratch / "call.in"])[0]
