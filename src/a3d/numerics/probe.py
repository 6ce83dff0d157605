"""The kernel compiled against `native/probe.h`, which observes a call or emulates it in any formats."""

import ctypes
import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from a3d.numerics.flow import Does, Kind, Site
from a3d.numerics.formats import round_to_odd, widened
from a3d.numerics.headers import NATIVE
from a3d.numerics.kernel import SOURCE, Kernel, Sample
from a3d.ports import library
from a3d.ports.image import Image

_ERROR, _LARGEST, _FINEST, _COLUMNS = range(4, 8)


class Rounding(NamedTuple):
    """A fixed-point step, or the bits of a mantissa, or neither for endless precision."""

    step: float = 0
    mantissa: int = 0


@dataclass(frozen=True, eq=False)
class Observation:
    """One call in the application's arithmetic."""

    sample: Sample
    largest: dict[str, float]
    """The largest magnitude read or assigned in each group that was used."""
    finest: dict[str, float]
    """The value of the lowest bit set in any of them."""
    distances: dict[Site, Counter[float]]
    """How often each site came how close to a tie or a pole, rounded down to a power of two."""

    @property
    def work(self) -> int:
        """The statements on reals that were run."""
        return sum(counts.total() for counts in self.distances.values())


@dataclass(frozen=True)
class Emulation:
    """One call in some formats."""

    outputs: Image
    errors: NDArray[np.float64]
    """The largest error assigned to each group, in the kernel's order."""


class _Ports:
    """The memory for one call. A real is a pair: the application's value, then the one on trial."""

    def __init__(self, kernel: Kernel, before: Image) -> None:
        self.kernel, self.before = kernel, before
        self.roundings: dict[str, Rounding] = {}
        self.buffers = {
            port.name: np.zeros((port.depth or 1, 2)) if port.group else np.zeros(port.depth or 1, port.dtype)
            for port in kernel.interface.ports
        }
        self.loaded: Image = {}
        self.pointers = (ctypes.c_void_p * len(self.buffers))(*(each.ctypes.data for each in self.buffers.values()))

    def fill(self, roundings: Mapping[str, Rounding]) -> None:
        for port in self.kernel.interface.ports:
            rounding = roundings.get(port.group or "", Rounding())
            if self.roundings.get(port.name) != rounding:
                values = self.before[port.name]
                self.loaded[port.name] = _paired(values, rounding, port.direction == "out") if port.group else values
                self.roundings[port.name] = rounding
            elif port.direction == "in":
                continue
            self.used(port.name)[:] = self.loaded[port.name]

    def used(self, name: str) -> NDArray[Any]:
        return self.buffers[name][: self.before[name].size]

    def result(self, name: str) -> NDArray[Any]:
        """An output as the host would convert it back."""
        before, trial = self.before[name], self.used(name)[:, 1]
        with np.errstate(all="ignore"):
            return np.where(trial == self.loaded[name][:, 1], before, trial.astype(before.dtype))


def _paired(values: NDArray[Any], rounding: Rounding, unread: bool) -> NDArray[np.float64]:
    exact = trial = widened(values)
    if any(rounding) and unread:
        trial = np.full_like(exact, 2.0**1000)
    elif rounding.mantissa:
        mantissas, exponents = np.frexp(np.where(np.isfinite(exact), exact, 0))
        codes = round_to_odd(mantissas, 2.0 ** (1 - rounding.mantissa))
        trial = np.ldexp(codes.astype(np.float64), exponents + 1 - rounding.mantissa)
    elif step := rounding.step:
        fits = abs(exact) < step * 2.0**62
        trial = np.where(fits, round_to_odd(np.where(fits, exact, 0), step) * step, exact)
    return np.column_stack([exact, trial])


class Probe:
    """A loaded copy of the instrumented kernel. `source` is a folder with the kernel and its headers."""

    def __init__(self, kernel: Kernel, source: Path, scratch: Path) -> None:
        self.kernel = kernel
        self.names = list(kernel.groups)
        self._sizes = [np.dtype(native).itemsize for native in kernel.groups.values()]
        self._ports: dict[Sample, _Ports] = {}
        typedefs = [
            f"typedef a3d::probe::Group<{number}, {'float' if size == 4 else 'double'}> {name};\n"
            for number, (name, size) in enumerate(zip(self.names, self._sizes, strict=True))
        ]
        (scratch / "probe_formats.h").write_text("".join(['#include "probe.h"\n', *typedefs]), encoding="utf-8")
        flags = ['-DA3D_FORMATS="probe_formats.h"', f"-DA3D_GROUPS={len(self.names)}", f"-I{scratch}", f"-I{NATIVE}"]
        flags.append("-ftrivial-auto-var-init=zero")
        built = library.compile_kernel(source / SOURCE, kernel.interface.top, scratch / "probe.so", flags)
        self._library = ctypes.CDLL(str(built))
        self._library.a3d_probe_prepare.restype = ctypes.POINTER(ctypes.c_double)
        self._library.a3d_probe_sites.restype = ctypes.c_char_p
        self.states = np.ctypeslib.as_array(
            self._library.a3d_probe_prepare(ctypes.c_uint64(0)), (len(self.names), _COLUMNS)
        )

    def observe(self, name: str, before: Image, work_limit: int = 2**63) -> Observation | None:
        """Run a call as the application would, unless it fails a guard or passes the limit."""
        ports = _Ports(self.kernel, before)
        if self._run(ports, {}, {}, work_limit):
            return None
        with np.errstate(all="ignore"):
            after = {
                port.name: (ports.used(port.name)[:, 0] if port.group else ports.used(port.name)).astype(port.dtype)
                if port.direction != "in"
                else before[port.name]
                for port in self.kernel.interface.ports
            }
        used = [(group, row) for group, row in zip(self.names, self.states.tolist(), strict=True) if row[_LARGEST] >= 0]
        largest, finest = ({group: row[column] for group, row in used} for column in (_LARGEST, _FINEST))
        return Observation(Sample(name, before, after), largest, finest, self._distances())

    def emulate(self, sample: Sample, roundings: Mapping[str, Rounding], shifts: Mapping[str, float]) -> Emulation:
        """Run an observed call with some groups rounded, and the others IEEE."""
        if sample not in self._ports:
            self._ports[sample] = _Ports(self.kernel, sample.before)
        ports = self._ports[sample]
        self._run(ports, roundings, shifts, 0)
        return Emulation({name: ports.result(name) for name in self.kernel.outputs}, self.states[:, _ERROR].copy())

    def _run(
        self, ports: _Ports, roundings: Mapping[str, Rounding], shifts: Mapping[str, float], work_limit: int
    ) -> int:
        self.states[:] = [
            (*roundings.get(name, Rounding()), 0 if name in roundings else size, shifts.get(name, 0), 0, -1, math.inf)
            for name, size in zip(self.names, self._sizes, strict=True)
        ]
        ports.fill(roundings)
        self._library.a3d_probe_prepare(ctypes.c_uint64(work_limit))
        return int(self._library.a3d_run(ports.pointers, None, None))

    def _distances(self) -> dict[Site, Counter[float]]:
        found: dict[Site, Counter[float]] = {}
        for kind, target, does, operands, bins in json.loads(self._library.a3d_probe_sites()):
            added = frozenset(self.names[number] for number in operands if number >= 0)
            multiplied = frozenset(self.names[~number] for number in operands if number < 0)
            site = Site(Kind(kind), self.names[target] if target >= 0 else "", Does(does), added, multiplied)
            for field, count in bins:
                found.setdefault(site, Counter())[2.0 ** (min(field, 2046) - 1023) if field else 0.0] += count
            found.setdefault(site, Counter())
        return found
