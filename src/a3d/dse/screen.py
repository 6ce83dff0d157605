"""Looks at points before they are launched: which cannot be scheduled, and which are the same design."""

from dataclasses import dataclass
from pathlib import Path

from a3d.cache import digest
from a3d.dse.point import Point
from a3d.dse.search import Verdict
from a3d.hls import engine, plans
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives
from a3d.hls.ir.storage import StoredKernel


@dataclass(frozen=True)
class _Shape:
    """A kernel after unrolling, packing and interleaving."""

    digest: str = ""
    bounds: tuple[tuple[str, int, str], ...] = ()
    """Each pipelined loop that is left, with its least II and the cause."""
    refusal: str = ""


class Screen:
    """Points that differ only in goal, clock and intervals share one pass through the engine's front end."""

    def __init__(self, analysis: Path) -> None:
        self._analysis = analysis
        self._shapes: dict[str, _Shape] = {}

    def __call__(self, point: Point) -> Verdict:
        given = point.directives
        shape = self._shape(given)
        if shape.refusal:
            return Verdict(reason=shape.refusal)
        for loop, least, cause in shape.bounds:
            if isinstance(ii := given.pipeline[loop], int) and ii < least:
                return Verdict(reason=f"{loop} cannot have an II of {ii}: {cause}")
        gone = given.unroll.keys() - {loop for loop, _, _ in shape.bounds}
        intervals = [f"{loop}={ii}" for loop, ii in sorted(given.pipeline.items()) if ii and loop not in gone]
        return Verdict(identity=digest([shape.digest, given.goal, repr(given.clock_ns), *intervals]))

    def _shape(self, given: Directives) -> _Shape:
        pipelined = [loop for loop, ii in given.pipeline.items() if ii]
        shaping = given.model_dump(exclude={"goal", "clock_ns", "pipeline"})
        plain = Directives(pipeline=dict.fromkeys(pipelined, "min"), **shaping)
        key = plain.model_dump_json()
        if key not in self._shapes:
            try:
                kernel = engine.lower(self._analysis, plain)
            except Infeasible as infeasible:
                self._shapes[key] = _Shape(refusal=infeasible.reason)
            else:
                least = plans.least_iis(kernel)
                left = sorted({block.label for block in kernel.blocks}.intersection(pipelined))
                bounds = tuple((loop, *least.get(loop, (1, ""))) for loop in left)
                self._shapes[key] = _Shape(digest([StoredKernel.of(kernel).model_dump_json()]), bounds)
        return self._shapes[key]
