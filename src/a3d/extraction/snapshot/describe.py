"""The extents, ranges, aliases and call targets of a recorded call."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a3d.extraction.host.layout import Layout, code_regions
from a3d.extraction.ir.regions import Field
from a3d.extraction.passes.streams import queue_regions
from a3d.snapshot.image import OFFSET_BITS, read_memory
from a3d.snapshot.model import Item, RecordedCall, sha256


class Describer:
    """Knows the access paths of one kernel."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.items: dict[str, Item] = {}
        self._fields: dict[str, Field] = {}
        queues = queue_regions(layout.points)
        for number, region in enumerate(layout.points.host):
            if region in queues:  # The original code does not use them.
                continue
            for field in sorted(region.fields.values(), key=lambda field: field.offset):
                path = self._path(number, field)
                self._fields[path] = field
                self.items[path] = Item(
                    region=number,
                    stride=region.stride,
                    offset=field.offset,
                    members=[(level.stride, level.length) for level in field.levels[1:]],
                    element="uint64" if field.target else layout.element(field),
                )

    def _path(self, region: int, field: Field) -> str:
        """A field's access path, made unique."""
        points = self.layout.points
        path = self.layout.names.fields[field].path
        in_frame = points.host[region] is points.frame
        if in_frame and field.offset >= points.body.closure.variables_offset:
            path = f"&{path}"
        return f"{path}@{region}+{field.offset}" if path in self.items else path

    def call(self, path: Path, segments: NDArray[Any]) -> RecordedCall:
        """Describe one `.snap` file."""
        memory = read_memory(path)
        code = code_regions(self.layout.points)
        extents: dict[str, int] = {}
        ranges: dict[str, tuple[float, float]] = {}
        targets: set[str] = set()
        pointers_by_object: dict[int, list[str]] = {}
        for name, item in self.items.items():
            addresses = item.addresses(segments, memory)
            extents[name] = addresses.size
            before = memory.values(addresses, item.element)
            target = self._fields[name].target
            if target is None:
                after = memory.values(addresses, item.element, after=True)
                values = np.concatenate([before, after])
                finite = values[np.isfinite(values)]
                if finite.size:
                    ranges[name] = float(finite.min()), float(finite.max())
            elif target.region in code:
                targets |= self._function_names(before)
            else:
                for number in np.unique(before >> OFFSET_BITS).tolist():
                    pointers_by_object.setdefault(number, []).append(name)
        aliases = {
            tuple(names)
            for number, names in pointers_by_object.items()
            if 0 < number <= memory.sizes.size and len(names) > 1
        }
        return RecordedCall(
            number=int(path.stem),
            sha256=sha256(path),
            extents=extents,
            ranges=ranges,
            aliases=[list(names) for names in sorted(aliases)],
            targets=sorted(targets),
        )

    def _function_names(self, pointers: NDArray[Any]) -> set[str]:
        """A recorded function pointer is a position among the closure's targets, from 1."""
        known = self.layout.points.body.closure.targets
        return {known[number - 1].title for number in pointers.tolist() if 0 < number <= len(known)}
