"""Generating and compiling the host code of one kernel."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from a3d.abi import library
from a3d.extraction.closure.printing import QUEUE
from a3d.extraction.host.layout import Layout, code_regions, element_bounds
from a3d.extraction.host.provided import print_statements, provided_addresses
from a3d.extraction.ir.regions import Field, Region
from a3d.extraction.passes.nan_signs import fields_after_sign_changes
from a3d.extraction.passes.streams import queue_regions, stream_regions
from a3d.llvm.model import Constant
from a3d.llvm.types import FloatType
from a3d.support import process
from a3d.support.cache import cached
from a3d.support.templates import fill

NATIVE = Path(__file__).parent / "native"
_INCLUDES = (f"-I{NATIVE}", f"-I{library.NATIVE}")


def host_source(slug: str, layout: Layout) -> str:
    """The C++ tables that tell the runtime what to copy."""
    points = layout.points
    tables = _HostTables(layout)
    own_arrays = _plain(" or ".join(layout.own_arrays))
    reals = [arg for op in points.body.ops() for arg in op.args if isinstance(arg.type, FloatType)]
    literals = [real.value for real in reals if isinstance(real, Constant)]
    nan_signs = {math.copysign(1, literal) for literal in literals if math.isnan(literal)}
    values = {
        "slug": slug,
        "closure": points.body.closure,
        "own_arrays": own_arrays,
        "has_reals": bool(reals),
        "nan_literals": _row(_boolean(1 in nan_signs), _boolean(-1 in nan_signs)),
        "regions": tables.regions,
        "fields": tables.fields,
        "members": tables.members,
        "pools": tables.pools,
        "provided": provided_addresses(points.body.closure),
        "prints": [print_statements(call) for call in points.body.closure.prints],
        # Even without a call that is left to print: one may have stood on a path that was cut.
        "has_queue": any(each.symbol in QUEUE for each in points.body.closure.variables),
        "has_streams": any(call.function == "<<" for call in points.body.closure.prints),
        "ports": [_row(port.dtype.itemsize, port.depth or 1) for port in layout.ports],
    }
    return fill(NATIVE / "host.cpp.j2", values)


class _HostTables:
    """The initialisers of the structs in `a3d_host.h`. A position of -1 means none."""

    def __init__(self, layout: Layout) -> None:
        self.regions: list[str] = []
        self.fields: list[tuple[str, str]] = []
        """Each with its access path."""
        self.members: list[str] = []
        self.pools: list[str] = []
        self._layout = layout
        self._opaque = queue_regions(layout.points) | stream_regions(layout.points)
        self._code = code_regions(layout.points)
        self._after_sign_changes = fields_after_sign_changes(layout.points)
        self._ports = {port.name: number for number, port in enumerate(layout.ports)}
        for number, region in enumerate(layout.points.host):
            self._add_region(region)
            for field in sorted(region.fields.values(), key=lambda field: field.offset):
                self._add_field(number, field)

    def _add_region(self, region: Region) -> None:
        room = self._layout.placement(region)
        name = _plain(self._layout.names.regions[region].path or "the arguments")
        form = "WINDOW" if room.window else "PACKED"
        if region in self._code:
            form = "CODE"
        bounds = element_bounds(region.fields.values())
        sizes = (region.stride, *bounds, room.capacity, room.reserved)
        count_port = self._ports.get(room.count_port or "", -1)
        block_port = self._ports.get(room.block_port or "", -1)
        rest = (_boolean(room.required), count_port, block_port, _boolean(region in self._opaque))
        usual = room.usual if room.count_port else 0  # Only a count tells the kernel of a cut.
        if room.block_port:
            self.pools += [_row(len(self.regions), *pool) for pool in room.pools]
        self.regions.append(_row(f'"{name}"', form, *sizes, *rest, usual))

    def _add_field(self, region: int, field: Field) -> None:
        layout = self._layout
        ways = (("READ", field.read), ("WRITE", field.written))
        access = "_".join(way for way, happens in ways if happens)
        target = (-1, 0)
        if field.target:
            target = (layout.points.host.index(field.target.region), field.target.offset)
        port = self._ports.get(layout.port_of.get(field, ""), -1)
        # The arrays around it inside an element are a slice of `members`.
        arrays = field.levels[1:]
        members = (len(self.members), len(arrays))
        self.members += [_row(level.stride, level.length) for level in arrays]
        is_real = _boolean(isinstance(field.type, FloatType))
        flags = (is_real, _boolean(field in self._after_sign_changes))
        row = _row(region, field.offset, field.type.size, access, *target, port, *members, *flags)
        self.fields.append((row, _plain(layout.names.fields[field].path)))


def _boolean(value: bool) -> str:
    return "true" if value else "false"


def _row(*cells: object) -> str:
    return "{" + ", ".join(map(str, cells)) + "}"


def _plain(path: str) -> str:
    """Safe in a string literal and in a comment."""
    return re.sub(r'["\\\n]', "_", path)


def compile_host(source: Path, out: Path) -> Path:
    """Make a library of generated host code."""
    sources = ["walk.cpp", "blocks.cpp", "offload.cpp", "snapshot.cpp", "survey.cpp", "session.cpp"]
    runtime = _native("host", sources, [*library.SHARED, "-ldl"])
    process.run(
        [*library.COMPILER, *library.SHARED, *_INCLUDES, source, runtime, "-o", out],
        what=f"compiling {source}",
    )
    return out


def replay_program(sanitise: bool) -> Path:
    """The replay driver. With AddressSanitizer's runtime it can load sanitised kernels."""
    names = ("replay", "walk", "blocks", "snapshot")
    objects = [_native(name, [f"{name}.cpp"], ["-O2", "-c"]) for name in names]
    flags = ["-rdynamic", "-ldl"]
    if sanitise:
        flags.append("-fsanitize=address")
    return _native("driver", objects, flags)


def _native(name: str, inputs: Sequence[str | Path], flags: Sequence[str]) -> Path:
    sources = [NATIVE / path for path in inputs]
    key: list[str | Path] = [
        *sources,
        *sorted(NATIVE.glob("*.h")),
        *sorted(library.NATIVE.glob("*.h")),
        *flags,
        process.identity("clang++"),
    ]
    file = name
    if "-c" in flags:
        file = f"{name}.o"
    elif "-shared" in flags:
        file = f"liba3d_{name}.so"
    command: list[str | Path] = [*library.COMPILER, *_INCLUDES, *sources, *flags, "-o"]
    return cached(name, key, lambda folder: process.run([*command, folder / file])) / file
