"""The harness stage."""

import tempfile
from pathlib import Path

import numpy as np

from a3d.application.app import Application
from a3d.application.profiling.model import KernelSite
from a3d.extraction.closure.guards import refusal
from a3d.extraction.deps.model import load_kernel
from a3d.extraction.deps.settings import ExtractSettings
from a3d.extraction.emit.style import LIVE
from a3d.extraction.harness.model import FILE, Replays
from a3d.extraction.harness.production import survey_production
from a3d.extraction.harness.source import replay_standalone, standalone
from a3d.extraction.host.layout import Layout
from a3d.extraction.ir.body import Op
from a3d.extraction.ir.opcodes import Opcode, Qualifier
from a3d.extraction.passes.pointsto import PointsTo
from a3d.snapshot import model as snapshot

_TRACED = "traced.cpp"


def run(
    app: Application, kernel: KernelSite, settings: ExtractSettings, kernel_folder: Path
) -> None:
    """Write the stand-alone kernel, and replay the calls: traced, then under AddressSanitizer."""
    out, recorded = kernel_folder / "harness", kernel_folder / "snapshot"
    out.mkdir(parents=True, exist_ok=True)
    snapshots = snapshot.Snapshots.load(recorded / snapshot.FILE)
    files, layout = snapshots.files(recorded), load_kernel(kernel_folder)
    source = out / "kernel.cpp"
    source.write_text(standalone(layout), encoding="utf-8")
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        replays = _trace(layout, snapshots, files, Path(scratch))
        _refuse_if_unusual(replays)
        usable = [path for path in files if path.stem in replays.traces]
        endings = replay_standalone(source, Path(scratch), usable, sanitise=True)
        for path, ending in zip(usable, endings, strict=True):
            snapshots.expect_same(path, ending, "the stand-alone kernel")
        if app.production:
            capture, traced = recorded / "capture.cpp", Path(scratch, _TRACED)
            sites = list(_sites(layout.points))
            replays.production = survey_production(app, kernel, layout, capture, traced, sites)
    replays.save(out / FILE)


def _refuse_if_unusual(replays: Replays) -> None:
    """An accelerator is no use if it takes only a minority of the calls."""
    if len(replays.set_aside) > len(replays.traces):
        raise refusal(next(iter(replays.set_aside.values())))


def _sites(points: PointsTo) -> dict[str, Op]:
    """By name, the sizes and addresses that decide how much room the static arrays get."""
    allocations = points.body.ops_of(Opcode.ALLOCATE)
    on_heap = [op for op in allocations if op.qualifier is Qualifier.HEAP]
    # The replay driver could not tell a local array from an access outside every object.
    on_stack = {points.places[op.name].region for op in allocations if op not in on_heap}
    outside = set(points.host) - on_stack
    accesses = {name for name, field in points.fields.items() if field.region in outside}
    sized = (Opcode.ALLOCATE, Opcode.DEPTH, Opcode.RELEASE)
    sites = {op.name: op for op in points.body.ops() if op.kind in sized or op.name in accesses}
    return sites | {op.name + LIVE: op for op in on_heap}


def _trace(
    layout: Layout, snapshots: snapshot.Snapshots, files: list[Path], scratch: Path
) -> Replays:
    points, body = layout.points, layout.points.body
    ops = _sites(points)
    names = list(ops)
    sites = {name: site for site, name in enumerate(names)}
    source = scratch / _TRACED
    source.write_text(standalone(layout, sites), encoding="utf-8")
    replays = Replays(traces={}, set_aside={})
    for path, ending in zip(files, replay_standalone(source, scratch, files), strict=True):
        if ending.kind == "status":
            replays.set_aside[path.stem] = body.guards[int(ending.detail)]
        elif ending.kind == "outside":
            op = ops[names[int(ending.detail)]]
            accessed = layout.names.fields[points.fields[op.name]].path
            reason = f"{accessed} is outside every heap block, mapping, stack array and global"
            replays.set_aside[path.stem] = body.guards[body.guard(op.place, reason)]
        else:
            snapshots.expect_same(path, ending, "the stand-alone kernel")
            rows = np.fromfile(scratch / f"{path.stem}.trace", "<i8").reshape(-1, 3).tolist()
            replays.traces[path.stem] = {names[site]: (low, high) for site, low, high in rows}
    return replays
