"""The numerics stage: from a prepared kernel to one whose formats are chosen and checked."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from a3d.errors import CheckFailed
from a3d.numerics import trials, verify
from a3d.numerics.checks import Bench
from a3d.numerics.formats import HEADER, RECORD, Format, Formats
from a3d.numerics.guards import guarded_formats
from a3d.numerics.headers import copy_headers
from a3d.numerics.kernel import SOURCE, Kernel
from a3d.numerics.probe import Observation, Probe
from a3d.numerics.search import Search
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.survey import Survey

_MOST_COMPOUNDING = 2**16
_TIGHTEN = 64


def run(prepared: Path, tolerance: float, settings: NumericsSettings, out: Path) -> Formats:
    """Fill `out` with the kernel, its formats, its hardware ports and the recorded calls on those."""
    kernel = Kernel.load(prepared)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        verify.replay(kernel, scratch)
        _copy_source(prepared, scratch / "source", b"")
        _copy_source(prepared, out, f'#define A3D_FORMATS "{HEADER}"\n'.encode())
        if settings.mode == "exact" or not tolerance or not kernel.groups:
            formats = _keep_ieee(kernel, "exact arithmetic was asked for", tolerance, out, scratch)
        else:
            formats = _narrow(kernel, tolerance, settings, out, scratch)
        verify.write_calls(kernel, formats, out, scratch)
    formats.save(out / RECORD)
    print(_report(formats, len(kernel.calls)))
    return formats


def _copy_source(prepared: Path, folder: Path, preamble: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for header in prepared.glob("*.h"):
        shutil.copyfile(header, folder / header.name)
    copy_headers(folder)
    (folder / SOURCE).write_bytes(preamble + (prepared / SOURCE).read_bytes().removeprefix("\ufeff".encode()))


def _keep_ieee(kernel: Kernel, reason: str, tolerance: float, out: Path, scratch: Path) -> Formats:
    groups = {name: Format.ieee(native, reason) for name, native in kernel.groups.items()}
    formats = verify.install(kernel, Formats(groups=groups), [], tolerance, out, scratch)
    if len(formats.fallbacks) == len(kernel.calls):
        raise CheckFailed(
            f"every recorded call of {kernel.interface.top} raises {' or '.join(sorted({*formats.fallbacks.values()}))}"
            " in IEEE arithmetic: a math function or a conversion to an integer gets a value that it does not cover"
        )
    return formats


def _narrow(kernel: Kernel, tolerance: float, settings: NumericsSettings, out: Path, scratch: Path) -> Formats:
    """The first searched formats that pass the checks with no recorded call falling back, or else IEEE."""
    probe = Probe(kernel, scratch / "source", scratch)
    recorded = [seen for call in kernel.calls if (seen := probe.observe(call.name, call.before))]
    for formats in _candidates(probe, recorded, tolerance, settings) if recorded else ():
        unseen = (call.sample for call in trials.unseen(probe, recorded))
        try:
            formats = verify.install(kernel, formats, unseen, tolerance, out, scratch)
        except CheckFailed as failure:
            print(f"rejected: {failure}")
            continue
        if formats.fallbacks.keys() <= {call.name for call in kernel.calls} - {call.sample.name for call in recorded}:
            return formats
        print(f"rejected: recorded calls would fall back: {formats.fallbacks}")
    return _keep_ieee(kernel, "no fixed-point choice passed the checks", tolerance, out, scratch)


def _candidates(
    probe: Probe, recorded: list[Observation], tolerance: float, settings: NumericsSettings
) -> Iterator[Formats]:
    """A search with every third call kept out, then one with them all, then a stricter one."""
    margin = max(settings.error_margin, min(4 * probe.kernel.calls_made, _MOST_COMPOUNDING))
    attempts = [(recorded[1:-1:3], margin), ([], margin), ([], margin * _TIGHTEN)]
    for held_out, divisor in attempts if attempts[0][0] else attempts[1:]:
        kept = [call for call in recorded if call not in held_out]
        altered = trials.neighbours(probe, recorded, kept)
        survey = Survey(probe.kernel, recorded + altered, settings)
        search = Search(Bench(probe, survey, kept + altered, tolerance / divisor), tolerance)
        search.run()
        yield guarded_formats(search).model_copy(update={"held_out": [call.sample.name for call in held_out]})


def _report(formats: Formats, calls: int) -> str:
    lines = [f"{name}: {group.cpp}: {group.reason}" for name, group in formats.groups.items()]
    lines += [f"coupled through {each.through}: {', '.join(each.groups)}" for each in formats.coupled]
    lines += [f"call {name} falls back with status {status}" for name, status in formats.fallbacks.items()]
    lines.append(
        f"largest error {formats.error:.3g} on {calls} recorded calls, {len(formats.held_out)} of them held out"
    )
    lines.append(
        f"of the altered calls {formats.unseen_run} are within tolerance and {formats.unseen_fallbacks} fall back"
    )
    return "\n".join(lines)
