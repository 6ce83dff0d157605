"""Surveys the `production` run, for the sizes that its calls need, without recording it.

The run goes on the original code, with its work counted. Now and then a copy of the process makes
a call on the traced stand-alone kernel, and notes how far each access and allocation went.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from a3d.abi import library
from a3d.application.app import Application
from a3d.application.profiling.model import KernelSite
from a3d.extraction.harness.model import Extent, Production
from a3d.extraction.host.hostcode import NATIVE
from a3d.extraction.host.layout import Layout
from a3d.extraction.host.session import Hooked, Session, hooked_variant
from a3d.support import process
from a3d.support.errors import Refusal

_TRACER = Path(__file__).parent / "native" / "tracer.cpp"


def survey_production(
    app: Application,
    kernel: KernelSite,
    layout: Layout,
    capture: Path,
    traced: Path,
    sites: Sequence[str],
) -> Production:
    """`capture` is the kernel's host code, and `traced` its text in which `sites` report.

    The work is done in the folder of `traced`.
    """
    scratch, slug = traced.parent, kernel.slug
    tracer = scratch / "tracer.so"
    # Optimised as one unit, the tracing costs a few instructions an access.
    flags = [*library.SHARED, f"-I{NATIVE}", f"-DA3D_SITES={len(sites)}", "-include", str(_TRACER)]
    process.run([*library.COMPILER, *flags, traced, "-o", tracer], what=f"compiling {traced}")
    hooked = Hooked(slug, layout.points.body.closure, capture)
    variant = hooked_variant(app, [hooked], scratch / "production", counting=True)
    session = Session(scratch / "survey")
    session.survey(slug, tracer)
    variant.run(app.production, session.environment)

    counters = session.counters(slug)
    if not counters.calls:
        reason = f"the workload's `production` run never calls {kernel.name}"
        raise Refusal(kernel.file, kernel.line, reason, "Name another function under `kernels:`.")
    calls = [json.loads(line) for line in session.notes(slug, "survey")]
    traces = [call for call in calls if "sites" in call]
    allocations: dict[str, int] = {}
    for site, greatest in (pair for call in traces for pair in call["sites"]):
        if (name := sites[site]) not in layout.points.fields:
            allocations[name] = max(allocations.get(name, 0), greatest)
    return Production(
        calls=counters.calls,
        busiest=counters.busiest_call,
        operations=round(counters.operations / counters.calls, 1),
        busiest_operations=counters.busiest_operations,
        extents=_extents(layout, sites, calls, traces),
        allocations=allocations,
    )


def _extents(
    layout: Layout, sites: Sequence[str], calls: list[Any], traces: list[Any]
) -> list[Extent]:
    points, extents = layout.points, []
    for number, region in enumerate(points.host):
        accesses = {name for name, field in points.fields.items() if field.region is region}
        reaches = [call["regions"][number] for call in calls]
        size = max((elements for _, elements, _ in reaches), default=0) * region.stride
        touched = [
            greatest - call["regions"][number][2] + 1
            for call in traces
            for site, greatest in call["sites"]
            if sites[site] in accesses
        ]
        extent = Extent(
            accesses=sorted(accesses),
            objects=max((objects for objects, _, _ in reaches), default=0),
            bytes=size,
            # If every trace took too long, all that could be reached stands in for what was.
            touched_bytes=min(max([0, *touched]), size) if traces else size,
        )
        extents.append(extent)
    return extents
