"""The recorded calls, as evidence about a kernel's regions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from a3d.extraction.emit.style import LIVE
from a3d.extraction.harness import model as harness
from a3d.extraction.host.layout import Layout
from a3d.extraction.host.replay import measure
from a3d.extraction.ir.body import Op
from a3d.extraction.ir.regions import Region
from a3d.snapshot import model as snapshot


class Recorded:
    """The calls that the harness reproduced, and the sizes of the `production` run."""

    def __init__(self, kernel_folder: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.snapshots = snapshot.Snapshots.load(kernel_folder / "snapshot" / snapshot.FILE)
        replays = harness.Replays.load(kernel_folder / "harness" / harness.FILE)
        self.traces, self._production = replays.traces, replays.production
        everything = self.snapshots.files(kernel_folder / "snapshot")
        self.files = [path for path in everything if path.stem in self.traces]

    def sightings(self, layout: Layout) -> dict[Region, list["Sighting"]]:
        """Each of the application's regions in each call, under the default placements."""
        points, measured = layout.points, measure(layout, self.files, self.scratch)
        found: dict[Region, list[Sighting]] = {}
        for number, region in enumerate(points.host):
            accesses = [name for name, field in points.fields.items() if field.region is region]
            for path, segments in zip(self.files, measured, strict=True):
                own = segments[segments["region"] == number]
                touched = _extremes(self.traces[path.stem], accesses)
                found.setdefault(region, []).append(Sighting(own, touched))
        return found

    def reached(self, op: Op) -> bool:
        """Whether any call made an allocation, a release, or an access to the application's memory."""
        return any(op.name in trace for trace in self.traces.values())

    def largest(self, allocation: Op) -> int:
        """The most bytes that an allocation asked for."""
        return self._greatest(allocation.name)

    def most_live(self, allocation: Op) -> int:
        """The most blocks of a heap allocation that existed at once."""
        return self._greatest(allocation.name + LIVE)

    def freed_given(self, release: Op) -> bool:
        """Whether it freed a block that the application had allocated."""
        return self._greatest(release.name) > 0

    def _greatest(self, site: str) -> int:
        recorded = [trace[site][1] for trace in self.traces.values() if site in trace]
        in_production = self._production.allocations if self._production else {}
        return max([in_production.get(site, 0), *recorded])

    def production_needs(self, layout: Layout, region: Region, is_window: bool) -> int | None:
        """The elements of a region in the `production` run; None if nothing accesses it."""
        if not self._production:
            return 0
        accesses = {name for name, field in layout.points.fields.items() if field.region is region}
        extents = [
            each for each in self._production.extents if accesses.intersection(each.accesses)
        ]
        if not extents:
            return 0 if accesses else None
        objects = sum(each.objects for each in extents)
        if not region.stride:
            return objects
        if is_window:
            return max(each.touched_bytes for each in extents) // region.stride + 2
        # Each array has a gap after it, and may have a part of an element at either end.
        return sum(each.bytes for each in extents) // region.stride + 2 * objects


def _extremes(trace: harness.Trace, accesses: list[str]) -> tuple[int, int] | None:
    spans = [trace[name] for name in accesses if name in trace]
    if not spans:
        return None
    return min(low for low, _ in spans), max(high for _, high in spans)


@dataclass(frozen=True)
class Sighting:
    """One region in one call."""

    segments: NDArray[Any]
    touched: tuple[int, int] | None
    """The least and the greatest address that was accessed."""
