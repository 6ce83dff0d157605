"""Writes the kept calls as port images, for a driver that sends only the elements in use.

A generated call fills every array to its depth, which can be gigabytes. Here each is cut to the
elements that the call needs: its result must not depend on the rest, nor change it.
"""

import shutil
from pathlib import Path

import numpy as np

from a3d.abi.image import Image, write_image
from a3d.verification.coverage.accelerator.calls import GeneratedCall
from a3d.verification.coverage.accelerator.comparison import CallComparer
from a3d.verification.coverage.accelerator.reference import Observed

_JUNK = (0xA5, 0x5B)
Counts = dict[str, int]


def image_of(folder: Path, number: int) -> Path:
    """The input of the test with this number. If it ends cleanly, its result is in `.out`."""
    return folder / f"{number:06}.in"


def export_calls(
    comparer: CallComparer, calls: list[GeneratedCall], recorded: Path, out: Path
) -> None:
    """Fill the folder `out`. A call without changes is copied from `recorded`."""
    for number, call in enumerate(calls):
        file = image_of(out, number)
        if call.changes:
            _export(comparer, call, file)
        else:
            for suffix in (".in", ".out"):
                shutil.copyfile(recorded / f"{call.base}{suffix}", file.with_suffix(suffix))


def _export(comparer: CallComparer, call: GeneratedCall, file: Path) -> None:
    ports = comparer.reference.ports
    comparer.load(ports, call)
    before = {name: values.copy() for name, values in ports.image.items()}
    seen = comparer.observe(call)
    assert seen
    after = {
        port.name: before[port.name] if port.direction == "in" else ports.image[port.name].copy()
        for port in ports.interface.ports
    }

    counts = {}
    for number, port in enumerate(ports.interface.ports):
        raw = f"u{port.dtype.itemsize}"
        changed = np.flatnonzero(before[port.name].view(raw) != after[port.name].view(raw))
        used = np.concatenate([changed[-1:], seen.reads.get(number, changed[:0])])
        counts[port.name] = int(used.max(initial=-1)) + 1 if port.depth else 1
    # The observer misses what memcpy reads, and all after its limit.
    whole = {name: values.size for name, values in before.items()}
    while counts != whole and not _suffice(counts, comparer, call, seen, after):
        counts = {name: min(2 * counts[name] + 1, whole[name]) for name in counts}

    write_image(file, ports.interface, _cut(before, counts))
    if not seen.status:
        write_image(file.with_suffix(".out"), ports.interface, _cut(after, counts))


def _suffice(
    counts: Counts, comparer: CallComparer, call: GeneratedCall, seen: Observed, after: Image
) -> bool:
    """Whether the call ends as before with junk past these counts, and leaves the junk there."""
    ports = comparer.reference.ports
    for junk in _JUNK:
        comparer.load(ports, call)
        ports.forget()
        tails = [values[counts[name] :].view(np.uint8) for name, values in ports.image.items()]
        for tail in tails:
            tail.fill(junk)
        again = comparer.reference.run(seen.work)
        if again is None or again.status != seen.status:
            return False
        if seen.status:
            continue
        found, expected = _cut(ports.image, counts), _cut(after, counts)
        if any(found[name].tobytes() != expected[name].tobytes() for name in counts):
            return False
        if any((tail != junk).any() for tail in tails):
            return False
    return True


def _cut(image: Image, counts: Counts) -> Image:
    return {name: values[: counts[name]] for name, values in image.items()}
