"""A private copy of the application with its kernels intercepted, and one run of it."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from a3d.application.app import Application
from a3d.application.variant import BuildVariant
from a3d.extraction.closure.model import CallClosure, Symbol
from a3d.extraction.host.counting import count_work
from a3d.extraction.host.hook import instrument
from a3d.extraction.host.hostcode import compile_host
from a3d.extraction.outlining.interface import NestInterface
from a3d.llvm.module import Module
from a3d.llvm.nests import FunctionGraph, split_symbol


@dataclass(frozen=True)
class Hooked:
    """A kernel to intercept."""

    slug: str
    closure: CallClosure
    host_source: Path


class Counters(NamedTuple):
    """What all processes of one run counted for one kernel, without its calls of itself."""

    calls: int
    offloaded: int
    most_work: int
    busiest_call: int
    cycles: int
    operations: int = 0
    callers: int = 0
    """The threads that called it, in all processes."""
    busiest_operations: int = 0
    attempt_ns: int = 0
    """Processor time spent on offloading, whether or not the calls then fell back."""
    fallback_ns: int = 0
    """Processor time of the original code in the calls that fell back."""
    call_limit: int = 0
    """Set before the run, which ends if it makes more calls. 0 is no limit."""


_COUNTERS = struct.Struct(f"<{len(Counters._fields)}Q")


def hooked_variant(
    app: Application,
    kernels: Sequence[Hooked],
    folder: Path,
    counting: bool = False,
    driver: Path | None = None,
    tuned: Mapping[str, Path] = {},
) -> BuildVariant:
    """Build the application in `folder` with each kernel's calls going through its host code.

    `counting` is for a single kernel, whose work is then counted too. A `driver` is a library that
    already holds all of that host code. With one, the hooked units are compiled for speed, and so are
    those whose IR `tuned` has by their id.
    """
    folder.mkdir(parents=True, exist_ok=True)
    texts: dict[str, str] = {}
    for kernel in kernels:
        closure = kernel.closure
        homes = _homes(app, closure.functions[0])
        for unit in sorted(homes.keys() | closure.units):
            text = texts.get(unit) or app.emit_ir(unit)
            hooked = unit in homes
            if counting:
                text = count_work(text, unit, kernel.slug, closure, hooked)
            texts[unit] = instrument(text, unit, kernel.slug, closure, hooked, homes.get(unit))
    replaced = {unit: folder / f"{unit}.ll" for unit in texts}
    for unit, path in replaced.items():
        path.write_text(texts[unit], encoding="utf-8")
    if driver:
        return app.variant(folder, {**tuned, **replaced}, [driver], tuned=True)
    libraries = [
        compile_host(kernel.host_source, folder / f"host_{kernel.slug}.so") for kernel in kernels
    ]
    return app.variant(folder, replaced, libraries)


def _homes(app: Application, kernel: Symbol) -> dict[str, NestInterface | None]:
    """The units that have the kernel's code, each with its interface there if it is a loop nest."""
    symbol, header = split_symbol(kernel.symbol)
    units = {kernel.unit}
    if not app.is_local(symbol, kernel.unit):
        for unit in app.definitions(symbol, near=kernel.unit):
            if _is_copy(app, unit.id, kernel.unit, symbol):
                units.add(unit.id)
    if not header:
        return dict.fromkeys(units)
    interfaces = {}
    for home in units:
        graph = FunctionGraph(Module(app.emit_ir(home)), symbol)
        if header in graph.nests:
            interfaces[home] = NestInterface(graph.nests[header])
    # Other macros can make another loop of the same source.
    shape = interfaces[kernel.unit].shape
    return {home: interface for home, interface in interfaces.items() if interface.shape == shape}


def _is_copy(app: Application, unit: str, home: str, symbol: str) -> bool:
    """Whether another unit's function of this name is the same one, as it is for a header's."""
    places = {
        found.unit: (Path(found.file).name, found.line, found.local)
        for found in app.symbols.definitions(symbol)
    }
    return places[unit] == places[home]


@dataclass(frozen=True)
class Session:
    """The folder through which one run's host code takes orders and reports.

    `native/session.cpp` lists its files.
    """

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    """What its libraries need in the environment."""

    @property
    def environment(self) -> dict[str, str]:
        """What the run needs in its environment."""
        return {**self.variables, "A3D_SESSION": str(self.folder.absolute())}

    def record(self, slug: str, calls: Sequence[int], limit: int, alone: bool = False) -> None:
        """Count a kernel's calls, and record those of `calls` that reach up to `limit` bytes."""
        self._start(slug, "calls").write_text(" ".join(map(str, [limit, *calls])), encoding="utf-8")
        if alone:
            self._start(slug, "alone").touch()

    def survey(self, slug: str, tracer: Path) -> None:
        """Count a kernel's calls, and measure some with a library that exports `a3d_trace_call`."""
        self._start(slug, "tracer").symlink_to(tracer.absolute())

    def offload(self, slug: str, library: Path, alone: bool = False, call_limit: int = 0) -> None:
        """Run a kernel's calls on a library; if `alone`, only while the process has one thread."""
        self._start(slug, "so").symlink_to(library.absolute())
        if alone:
            self._start(slug, "alone").touch()
        counters = self.counters(slug)._replace(call_limit=call_limit)
        (self.folder / f"{slug}.counters").write_bytes(_COUNTERS.pack(*counters))

    def counters(self, slug: str) -> Counters:
        """The counts after the run."""
        return Counters(*_COUNTERS.unpack((self.folder / f"{slug}.counters").read_bytes()))

    def notes(self, slug: str, kind: str) -> list[str]:
        """The distinct lines of `targets`, `fallbacks`, `large`, `survey` or `threads`."""
        path = self.folder / f"{slug}.{kind}"
        return sorted(set(path.read_text(encoding="utf-8").splitlines())) if path.exists() else []

    def snapshots(self, slug: str) -> dict[int, Path]:
        """The recorded calls by number."""
        paths = self.folder.glob(f"{slug}.*.snap")
        by_number = {int(path.stem.rpartition(".")[2]): path for path in paths}
        return dict(sorted(by_number.items()))

    def _start(self, slug: str, suffix: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{slug}.counters").write_bytes(bytes(_COUNTERS.size))
        return self.folder / f"{slug}.{suffix}"
