"""Value profiling: the kernel, compiled against `native/probe.h`, measures itself on a call.

Each group's typedef becomes a class that computes as the application does, and notes each value.
Its expression templates also list every statement on reals, reached or not, so no C++ is parsed.
"""

import ctypes
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from a3d.abi import library
from a3d.abi.image import Image
from a3d.abi.interface import Port, Status
from a3d.extraction.prepare.kernel import SOURCE, PreparedKernel, Sample
from a3d.numerics.expression import Expression
from a3d.numerics.flow import Site, StatementKind
from a3d.numerics.formats import widened
from a3d.numerics.histogram import Histogram
from a3d.numerics.sums.loops import SumLoop, with_accumulators
from a3d.numerics.sums.scatters import ScatterLoop, ScatterTypes, with_ledgers

_NATIVE = Path(__file__).parent / "native"
_VALUE, _TERMS, _TRIPS = range(3)
"""The fields of a real element in `native/probe.h`."""


class GroupObservation(NamedTuple):
    """What one call saw of a group."""

    largest: float
    """The largest magnitude read or assigned; infinite after an infinity, a NaN or a given -0."""
    finest: float
    """The value of the lowest bit set in any of them."""
    terms: float
    """The largest sum of the magnitudes of a value's terms."""
    trips: float
    """The most terms that were accumulated into one value."""
    cancelled: float
    """1 if terms ever cancelled to exactly zero."""


class SumObservation(NamedTuple):
    """What one call saw of a loop that only adds to a variable. A run is one pass of the loop."""

    runs: float
    trips: float
    """The terms of all runs."""
    most_trips: float
    """Those of the longest run."""
    lowest: float
    highest: float
    """The least and the greatest exponent that a run's largest term had."""
    last: float
    """That of the last run, which is minus infinity if it had only zeros."""
    lost: float
    """The most bits of a total that `native/a3d_sums.h` would take cancellation to have cost."""


class ScatterObservation(NamedTuple):
    """What one call saw of a loop that only adds to an array, over all its runs."""

    runs: float
    trips: float
    """The terms."""
    swept: float
    """The elements whose ledger entries were opened."""
    magnitudes: float
    """The largest sum of the magnitudes of one element's start and terms."""


@dataclass(frozen=True, eq=False)
class Observation:
    """One call in the application's arithmetic."""

    sample: Sample
    states: dict[str, GroupObservation]
    """For each group that was used."""
    histograms: dict[Site, Histogram]
    """The values at each assignment and input, and elsewhere the distances from a tie or a pole."""
    written: dict[str, NDArray[np.bool_]]
    """Which elements of each real output the call wrote."""
    sums: dict[SumLoop, SumObservation]
    """For each of the probe's loops that ran."""
    scatters: dict[ScatterLoop, ScatterObservation]

    @property
    def work(self) -> int:
        """The statements on reals that were run."""
        return sum(counts.total() for counts in self.histograms.values())


class Probe:
    """A loaded copy of the instrumented kernel, built from the folder `source`, which it edits."""

    def __init__(
        self,
        kernel: PreparedKernel,
        source: Path,
        scratch: Path,
        sums: Sequence[SumLoop] = (),
        scatters: Sequence[ScatterLoop] = (),
    ) -> None:
        self.kernel, self._sums, self._scatters = kernel, sums, scatters
        self._names = list(kernel.groups)
        watches = {
            each: f"a3d::probe::Watch<{number}, {each.group}>" for number, each in enumerate(sums)
        }
        watched = with_accumulators((source / SOURCE).read_bytes(), kernel.interface.top, watches)
        scatter_watches = {
            each: ScatterTypes(f"a3d::probe::ScatterWatch<{number}>", "double")
            for number, each in enumerate(scatters)
        }
        watched = with_ledgers(watched, kernel.interface.top, scatter_watches)
        (source / SOURCE).write_bytes(watched)
        header = '#include "probe.h"\n#include "sum_probe.h"\n'
        for number, (name, native) in enumerate(kernel.groups.items()):
            real = "float" if native == "float32" else "double"
            header += f"typedef a3d::probe::Group<{number}, {real}> {name};\n"
        (scratch / "probe_formats.h").write_text(header, encoding="utf-8")
        flags = [
            '-DA3D_FORMATS="probe_formats.h"',
            f"-DA3D_GROUPS={len(self._names)}",
            f"-DA3D_SUMS={len(sums)}",
            f"-DA3D_SCATTERS={len(scatters)}",
            f"-I{scratch}",
            f"-I{_NATIVE}",
            "-ftrivial-auto-var-init=zero",
        ]
        built = library.compile_kernel(
            source / SOURCE, kernel.interface.top, scratch / "probe.so", flags
        )
        self._library = ctypes.CDLL(str(built))
        self._library.a3d_probe_prepare.restype = ctypes.POINTER(ctypes.c_double)
        self._library.a3d_probe_sums.restype = ctypes.POINTER(ctypes.c_double)
        self._library.a3d_probe_scatters.restype = ctypes.POINTER(ctypes.c_double)
        self._library.a3d_probe_sites.restype = ctypes.c_char_p
        self.sites = list(self._histograms())
        """Every statement on reals, reached or not."""
        self.ran_out = False
        """Whether the latest call passed its limit on work."""

    def observe(self, name: str, before: Image, work_limit: int = 2**63) -> Observation | None:
        """Run a call as the application would, unless it fails a guard or passes the limit."""
        ports = self.kernel.interface.ports
        buffers = {port.name: _buffer(port, before[port.name]) for port in ports}
        addresses = [buffer.ctypes.data for buffer in buffers.values()]
        pointers = (ctypes.c_void_p * len(addresses))(*addresses)
        table = self._library.a3d_probe_prepare(ctypes.c_uint64(work_limit))
        sum_table = self._library.a3d_probe_sums()
        scatter_table = self._library.a3d_probe_scatters()
        status = self._library.a3d_run(pointers, None, None)
        self.ran_out = status == Status.TIMEOUT
        if status:
            return None

        after, terms, written = dict(before), {}, {}
        for port in ports:
            used = buffers[port.name][: before[port.name].size]
            if port.direction == "in":
                continue
            if not port.group:
                after[port.name] = used.copy()
                continue
            written[port.name] = ~np.signbit(used[:, _TERMS])
            terms[port.name] = abs(used[:, _TERMS])
            with np.errstate(all="ignore"):
                after[port.name] = np.where(
                    written[port.name], used[:, _VALUE].astype(port.dtype), before[port.name]
                )

        shape = (len(self._names), len(GroupObservation._fields))
        rows = np.ctypeslib.as_array(table, shape).tolist()
        states = {
            group: GroupObservation(*row) for group, row in zip(self._names, rows, strict=True)
        }
        used_states = {group: state for group, state in states.items() if state.largest >= 0}
        sum_shape = (len(self._sums) + 1, len(SumObservation._fields))
        sum_rows = map(SumObservation._make, np.ctypeslib.as_array(sum_table, sum_shape).tolist())
        sums = {each: row for each, row in zip(self._sums, sum_rows, strict=False) if row.runs}
        sample = Sample(name, before, after, terms)
        scatters = self._scattered(scatter_table)
        return Observation(sample, used_states, self._histograms(), written, sums, scatters)

    def _scattered(self, table: Any) -> dict[ScatterLoop, ScatterObservation]:
        shape = (len(self._scatters) + 1, len(ScatterObservation._fields))
        rows = map(ScatterObservation._make, np.ctypeslib.as_array(table, shape).tolist())
        return {each: row for each, row in zip(self._scatters, rows, strict=False) if row.runs}

    def _histograms(self) -> dict[Site, Histogram]:
        found = {}
        for kind, target, code, bins in json.loads(self._library.a3d_probe_sites()):
            # COPY and INPUT have no expression. One without operands keeps them out of the graph.
            expression = Expression.from_postfix(code, self._names) if code else Expression("none")
            site = Site(StatementKind(kind), self._names[target] if target >= 0 else "", expression)
            found[site] = Histogram({_edge(field): count for field, count in bins})
        return found


def _edge(field: int) -> float:
    """The least double with this exponent field. Infinities and NaNs count as the largest."""
    return 2.0 ** (min(field, 2046) - 1023) if field else 0.0


def _buffer(port: Port, values: NDArray[Any]) -> NDArray[Any]:
    """A port's memory for one call."""
    if not port.group:
        integers = np.zeros(port.depth or 1, port.dtype)
        integers[: values.size] = values
        return integers
    reals = np.zeros((port.depth or 1, 3))
    reals[: values.size, _VALUE] = widened(values)
    # The sign marks an element that the kernel has not written.
    reals[: values.size, _TERMS] = np.copysign(widened(values), -1)
    return reals
