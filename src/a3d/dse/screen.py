"""Looks at points before they are launched: which cannot be scheduled, and which are the same design."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from a3d.cache import digest
from a3d.dse.point import Point
from a3d.dse.search import Verdict
from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives
from a3d.hls.ir.model import Kernel
from a3d.hls.ir.storage import StoredKernel
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.rtl.technology import Technology
from a3d.hls.scheduling.schedule import least_intervals

_KERNELS_KEPT = 64


@dataclass(frozen=True)
class _Shape:
    """A kernel after the engine's front end."""

    kernel: Kernel
    digest: str


class Screen:
    """Points that differ only in clock and intervals share one pass through the engine's front end."""

    def __init__(self, analysis: Path, technology: Technology) -> None:
        self._analysis, self._technology = analysis, technology
        self._shape, self._bounds = lru_cache(_KERNELS_KEPT)(self._lower), cache(self._least)

    def __call__(self, point: Point) -> Verdict:
        given = point.directives
        asked = {loop: ii for loop, ii in sorted(given.pipeline.items()) if ii}
        plain = given.model_copy(update={"pipeline": dict.fromkeys(asked, "min")})
        key = plain.model_dump_json(exclude={"clock_ns"})
        if isinstance(shape := self._shape(key), Verdict):
            return shape
        try:
            bounds = self._bounds(key, given.clock_ns) if set(asked.values()) - {"min"} else []
        except Infeasible as infeasible:
            return Verdict(reason=infeasible.reason)
        for loop, least, cause in bounds:
            if isinstance(ii := asked[loop], int) and ii < least:
                return Verdict(reason=f"{loop} cannot have an II of {ii}: {cause}")
        gone = given.unroll.keys() - {block.label for block in shape.kernel.blocks}
        intervals = [f"{loop}={ii}" for loop, ii in asked.items() if loop not in gone]
        return Verdict(identity=digest([shape.digest, given.goal, repr(given.clock_ns), *intervals]))

    def _lower(self, key: str) -> _Shape | Verdict:
        """A refusal is returned, since the cache would not keep an exception."""
        try:
            kernel = engine.lower(self._analysis, Directives.model_validate_json(key))
        except Infeasible as infeasible:
            return Verdict(reason=infeasible.reason)
        return _Shape(kernel, digest([StoredKernel.of(kernel).model_dump_json()]))

    def _least(self, key: str, clock_ns: float) -> list[tuple[str, int, str]]:
        directives = Directives.model_validate_json(key).model_copy(update={"clock_ns": clock_ns})
        shape = self._shape(key)
        assert isinstance(shape, _Shape)
        return least_intervals(shape.kernel, directives, Catalogue(self._technology, clock_ns))
