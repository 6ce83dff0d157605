"""The snapshot stage.

The application runs three times: to count the kernel's calls and find the busiest, to record the
chosen ones, and as it was, to show that recording did not change what it prints.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from a3d.application.app import Application
from a3d.application.comparison.reference import Original
from a3d.application.profiling.model import KernelSite
from a3d.application.variant import BuildVariant
from a3d.extraction.deps.model import load_dependencies, load_kernel
from a3d.extraction.deps.settings import ExtractSettings
from a3d.extraction.host.hostcode import host_source
from a3d.extraction.host.replay import measure
from a3d.extraction.host.session import Counters, Hooked, Session, hooked_variant
from a3d.extraction.snapshot.describe import Describer
from a3d.extraction.snapshot.output import compare_output, printed_by
from a3d.snapshot.model import FILE, Snapshots
from a3d.support import process
from a3d.support.errors import Mismatch, Refusal

_OTHER = "Name another function under `kernels:`, or change `run`."
_LARGEST_FOR_CARD = 2 << 30
_SERIAL = (
    "Make `run` use one thread and one process: "
    "by the program's own option, OMP_NUM_THREADS=1 or `mpirun -np 1`."
)


def run(
    app: Application,
    kernel: KernelSite,
    settings: ExtractSettings,
    kernel_folder: Path,
    extra_calls: Sequence[int] = (),
) -> None:
    """Record some of the kernel's calls, and those with the numbers in `extra_calls`."""
    out = kernel_folder / "snapshot"
    layout = load_kernel(kernel_folder)
    slug = kernel.slug
    out.mkdir(parents=True, exist_ok=True)
    source = out / "capture.cpp"
    source.write_text(host_source(slug, layout), encoding="utf-8")
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        hooked = Hooked(slug, layout.points.body.closure, source)
        reference = Original(app, Path(scratch))
        variant = hooked_variant(app, [hooked], reference.place, counting=True)
        counters, first_bytes = _count_calls(variant, kernel, app.has_target, Path(scratch))

        access = load_dependencies(kernel_folder).synchronisation
        wanted = [*chosen_calls(counters, settings.calls), *extra_calls]
        limit = int(settings.max_snapshot_mb * 2**20)
        if first_bytes > limit:
            # A card's memory holds such a call, but the later stages can afford only one.
            wanted, limit = [counters.busiest_call], max(limit, _LARGEST_FOR_CARD)
        recording = Session(Path(scratch, "record"))
        recording.record(slug, wanted, limit, alone=access is not None)
        printed = printed_by(variant, recording.environment)
        threaded = bool(recording.notes(slug, "threads"))
        if threaded and access:
            reason = f"{access.reason}, in a process with several threads"
            raise Refusal(access.file, access.line, reason, _SERIAL)
        try:
            compared = compare_output(printed, reference)
        except Mismatch as error:
            if threaded or counters.callers > 1:
                hint = "The output may depend on the order of threads or ranks."
                raise Mismatch(f"{error}\n  {hint} {_SERIAL}") from None
            raise

        files = [
            path.replace(out / f"{number:06}.snap")
            for number, path in recording.snapshots(slug).items()
        ]
        if not files:
            raise _nothing_recorded(kernel, recording, limit)
        describer, calls = Describer(layout), []
        for path, segments in zip(files, measure(layout, files, Path(scratch)), strict=True):
            segments.tofile(path.with_suffix(".segments"))
            calls.append(describer.call(path, segments))
    Snapshots(
        total_calls=counters.calls,
        busiest=counters.busiest_call,
        operations=round(counters.operations / counters.calls, 1),
        busiest_operations=counters.busiest_operations,
        output_lines_compared=compared.lines - compared.lines_left_out,
        output_lines_ignored=compared.lines_left_out,
        items=describer.items,
        calls=calls,
    ).save(out / FILE)


def _count_calls(
    variant: BuildVariant, kernel: KernelSite, measures: bool, scratch: Path
) -> tuple[Counters, int]:
    """The counts of a run; and if it `measures`, the bytes that its first call can reach."""
    session = Session(scratch / "count")
    session.record(kernel.slug, [0] if measures else [], 0)  # With no room, nothing is kept.
    # A run may leave files that the next one would find, so each has a copy of its own.
    process.run(["cp", "-a", "--reflink=auto", variant.folder, scratch / "counted"])
    BuildVariant(scratch / "counted").run(env=session.environment)
    counters = session.counters(kernel.slug)
    if not counters.calls:
        reason = f"the workload's run never calls {kernel.name}"
        raise Refusal(kernel.file, kernel.line, reason, _OTHER)
    return counters, max(map(int, session.notes(kernel.slug, "large")), default=0)


def chosen_calls(counters: Counters, wanted: int) -> list[int]:
    """The numbers of the calls to record."""
    last = counters.calls - 1
    by_preference = [counters.busiest_call, 0, last, min(1, last)]
    # Evenly spaced ones. Since some may coincide, more follow than are needed.
    for parts in (max(wanted - 2, 1), wanted):
        by_preference += [last * part // parts for part in range(1, parts)]
    by_preference += range(min(wanted, last))
    distinct = list(dict.fromkeys(by_preference))
    return sorted(distinct[:wanted])


def _nothing_recorded(kernel: KernelSite, session: Session, limit: int) -> Refusal:
    if sizes := [int(size) for size in session.notes(kernel.slug, "large")]:
        size = f"{min(sizes) / 2**20:.3g} MB"
        reason = f"each call reaches {size} or more, and the limit is {limit / 2**20:g}"
        advice = "Use a smaller input, or raise extract.max_snapshot_mb."
        return Refusal(kernel.file, kernel.line, reason, advice)
    reason = "each chosen call unmaps memory that it was given, or does not return"
    if session.notes(kernel.slug, "threads"):
        return Refusal(
            kernel.file, kernel.line, f"{reason} without other threads or processes", _SERIAL
        )
    return Refusal(kernel.file, kernel.line, reason, _OTHER)
