"""Looks at points before they are launched: which cannot be scheduled, and which are the same design."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from a3d.dse.point import Point
from a3d.dse.search import Screening
from a3d.hls import engine
from a3d.hls.design import Infeasible
from a3d.hls.directives import Directives
from a3d.hls.ir.model import Kernel
from a3d.hls.ir.storage import StoredKernel
from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.scheduling.schedule import least_intervals
from a3d.support.cache import digest
from a3d.technology.model import Technology

_KERNELS_KEPT = 64


@dataclass(frozen=True)
class _LoweredKernel:
    """A kernel after the engine's front end."""

    modules: list[tuple[Kernel, Directives]]
    digest: str


class Screen:
    """Points that differ only in clock and intervals share one pass through the engine's front end."""

    def __init__(self, analysis: Path, technology: Technology) -> None:
        self._analysis, self._technology = analysis, technology
        self._shape, self._bounds = lru_cache(_KERNELS_KEPT)(self._lower), cache(self._least)

    def __call__(self, point: Point) -> Screening:
        given = point.directives
        asked = {loop: ii for loop, ii in sorted(given.pipeline.items()) if ii}
        plain = given.model_copy(update={"pipeline": dict.fromkeys(asked, "min")})
        key = plain.model_dump_json(exclude={"clock_ns"})
        if isinstance(shape := self._shape(key), Screening):
            return shape
        try:
            bounds = self._bounds(key, given.clock_ns) if set(asked.values()) - {"min"} else []
        except Infeasible as infeasible:
            return Screening(reason=infeasible.reason)
        for loop, least, cause in bounds:
            if isinstance(ii := asked.get(loop), int) and ii < least:
                return Screening(reason=f"{loop} cannot have an II of {ii}: {cause}")
        gone = given.unroll.keys() - {
            block.label for kernel, _ in shape.modules for block in kernel.blocks
        }
        intervals = [f"{loop}={ii}" for loop, ii in asked.items() if loop not in gone]
        return Screening(
            identity=digest([shape.digest, given.goal, repr(given.clock_ns), *intervals])
        )

    def _lower(self, key: str) -> _LoweredKernel | Screening:
        """A refusal is returned, since the cache would not keep an exception."""
        try:
            modules = engine.lower_modules(self._analysis, Directives.model_validate_json(key))
        except Infeasible as infeasible:
            return Screening(reason=infeasible.reason)
        stored = [StoredKernel.of(kernel).model_dump_json() for kernel, _ in modules]
        threads = sorted(modules[-1][1].threads.items())  # The stored form has no lags.
        return _LoweredKernel(modules, digest([*stored, repr(threads)]))

    def _least(self, key: str, clock_ns: float) -> list[tuple[str, int, str]]:
        shape = self._shape(key)
        assert isinstance(shape, _LoweredKernel)
        catalogue = Catalogue(self._technology, clock_ns)
        return [
            bound
            for kernel, directives in shape.modules
            for bound in least_intervals(
                kernel, directives.model_copy(update={"clock_ns": clock_ns}), catalogue
            )
        ]
