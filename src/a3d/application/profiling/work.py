"""What each candidate does in a run, and the cycles that a card would need for it.

The cycles follow from the counts of the blocks, loop by loop from the inside out:

- Code with a recurrence does one operation a cycle, some 10 to 50 times slower than a processor.
- An innermost loop with independent iterations is pipelined, and does one of them a cycle.
- One loop of a nest, if its iterations are independent, is spread over the cores.

As in gprof, a function's counts are divided among its callers by the number of their calls.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from a3d.application.app import Application
from a3d.application.profiling.candidates import Candidates
from a3d.application.profiling.census import Census, take_census
from a3d.application.profiling.code import HotCode, Routine
from a3d.application.profiling.independence import Independence
from a3d.application.profiling.model import Candidate, RegionWork
from a3d.application.profiling.tally import SampleCounts
from a3d.arithmetic.headers import MATH_FUNCTIONS
from a3d.compiler.graphs import in_reverse_postorder
from a3d.compiler.loops import natural_loops
from a3d.llvm.instructions import BINARY, COMPARISONS
from a3d.llvm.model import Global, Instruction
from a3d.llvm.nests import split_symbol
from a3d.llvm.openmp import source_function
from a3d.llvm.output import is_output

MOST_CORES = 256
_FILL_CYCLES, _SPREAD_CYCLES = 10, 50
"""What it takes to fill a pipeline, and to start the cores and wait for the last."""
_MATH_OPERATIONS = 10
_WARM = 0.005
"""A unit with this share of the samples is counted, though it has no candidate. Each costs two
compilations."""
_USUAL = 0.1
"""If fewer of a candidate's calls than this use a library, those can fall back."""
_BUILT_IN = (
    *("llvm.", "mem", "malloc", "calloc", "free", "_Zn", "_Zd", "abs", "labs", "llabs"),
    *("realloc", "posix_memalign", "aligned_alloc", "strlen", "strc", "strn", "__ctype_"),
    *("__kmpc_", "omp_", "a3d_", "__a3d"),
)
"""How the names begin, apart from libm's, of the functions that need no library on a card."""

_Place = tuple[Routine, str]
"""A function, with the header of a loop in it or with nothing."""


@dataclass
class _Cost:
    """Of a function or a loop with all that is inside, as totals for the run."""

    entries: int = 0
    operations: float = 0
    one_core: float = 0
    """The cycles if no loop is spread."""
    cycles: float = 0
    library_call: str = ""
    library_calls: float = 0
    inside: dict[_Place, float] = field(default_factory=dict)
    """The functions and loops that run within, each with the part of its work that does."""

    def call_library(self, symbol: str, times: float) -> None:
        self.library_call = self.library_call or symbol
        self.library_calls += times

    def include(self, place: _Place, other: "_Cost", part: float) -> None:
        self.operations += part * other.operations
        self.one_core += part * other.one_core
        self.cycles += part * other.cycles
        self.call_library(other.library_call, part * other.library_calls)
        for each, share in {place: 1, **other.inside}.items():
            self.inside[each] = min(1, self.inside.get(each, 0) + part * share)


def count_work(app: Application, found: Candidates, tally: SampleCounts, out: Path) -> None:
    """Run a counting copy of the application in `out`, and give each candidate its `work`."""
    candidates = found.everything()
    routines = {key: Routine(each.unit, each.symbol) for key, each in tally.functions.items()}
    own = {routines[key]: count / tally.total for key, count in tally.own.items()}
    by_unit = defaultdict[str, float](float)
    for routine, share in own.items():
        by_unit[routine.unit] += share
    warm = [routine for routine in routines.values() if by_unit[routine.unit] >= _WARM]
    roots = [*(_place(each)[0] for each in candidates), *warm]
    code = HotCode({root.unit: found.module(root.unit) for root in roots})
    roots = [root for root in roots if code.modules[root.unit].defines(root.symbol)]
    census = take_census(app, code, code.reached_from(roots), out)

    sampled_callees: dict[Routine, set[Routine]] = {}
    for callee, callers in tally.callers.items():
        for caller in callers:
            sampled_callees.setdefault(routines[caller], set()).add(routines[callee])
    costs = _Costs(app, code, census, sampled_callees)
    for candidate in candidates:
        place = _place(candidate)
        if place[0] not in census or not (cost := costs.of(place)).entries:
            continue
        least, most = _share_bounds(place, cost, own)
        if least > candidate.share:
            candidate.share = round(least, 4)
            candidate.amdahl = round(1 / max(1 - least, 1 / tally.total), 2)
        is_usual = cost.library_calls >= _USUAL * cost.entries
        others = (each for each in candidates if each is not candidate)
        candidate.work = RegionWork(
            calls=cost.entries,
            share=round(min(max(candidate.work_share, least), most), 4),
            operations=round(cost.operations),
            cycles=round(cost.cycles),
            holds=[each.slug for each in others if _place(each) in cost.inside],
            library_call=cost.library_call if is_usual else "",
        )


def _share_bounds(place: _Place, cost: _Cost, own: dict[Routine, float]) -> tuple[float, float]:
    """What the functions that a candidate runs say about its share, where its own samples mislead.

    A callee that is reached by a tail call is sampled without its caller. A loop is given the
    samples of all its lines, even of those that lead out of it.
    """
    called = {routine: part for (routine, loop), part in cost.inside.items() if not loop}
    least = sum(own.get(routine, 0) for routine, part in called.items() if math.isclose(part, 1))
    symbols = {source_function(routine.symbol) for routine in (place[0], *called)}
    return least, sum(share for routine, share in own.items() if routine.symbol in symbols)


def _place(candidate: Candidate) -> _Place:
    symbol, header = split_symbol(candidate.symbol)
    return Routine(candidate.unit, symbol), header


class _Costs:
    def __init__(
        self,
        app: Application,
        code: HotCode,
        census: Census,
        sampled_callees: dict[Routine, set[Routine]],
    ) -> None:
        self._app, self._code, self._census = app, code, census
        self._sampled_callees = sampled_callees
        self._independence = Independence(code, not app.located.workload.tolerance.exact)
        self._loops: dict[Routine, dict[str, set[str]]] = {}
        self._known: dict[_Place, _Cost] = {}

    def of(self, place: _Place) -> _Cost:
        if place not in self._known:
            self._known[place] = _Cost()  # A recursive call adds nothing to its function's totals.
            self._known[place] = self._loop(*place) if place[1] else self._function(place[0])
        return self._known[place]

    def _function(self, routine: Routine) -> _Cost:
        graph = self._code.graph(routine)
        entries = self._census[routine][graph.entry]
        cost = self._body(routine, graph.blocks, "") if entries else _Cost()
        cost.entries = entries
        return cost

    def _loop(self, routine: Routine, header: str) -> _Cost:
        graph, counts = self._code.graph(routine), self._census[routine]
        labels = self._loops_of(routine)[header]
        cost = self._body(routine, labels, header)
        # A block that may also go elsewhere does not tell how often it led to the header.
        sources = [label for label, targets in graph.edges.items() if header in targets]
        latches = [label for label in sources if label in labels]
        if all(len(graph.edges[label]) == 1 for label in latches):
            iterations = sum(counts[label] for label in latches)
            cost.entries = counts[header] - iterations
        else:
            iterations = counts[header]
            cost.entries = sum(counts[label] for label in sources if label not in labels)
        if min(iterations, cost.entries) <= 0:
            cost.entries = max(cost.entries, 0)  # Threads can lose each other's counts.
            return cost
        if not self._independence.holds(routine, header, labels):
            return cost

        if not any(loop for _, loop in cost.inside):
            cost.one_core = min(cost.one_core, iterations + _FILL_CYCLES * cost.entries)
        cores = min(MOST_CORES, max(iterations / cost.entries, 1))
        spread = cost.one_core / cores + _SPREAD_CYCLES * cost.entries
        cost.cycles = min(cost.cycles, cost.one_core, spread)
        return cost

    def _loops_of(self, routine: Routine) -> dict[str, set[str]]:
        if routine not in self._loops:
            edges = in_reverse_postorder(self._code.graph(routine).edges)
            self._loops[routine] = natural_loops(edges)
        return self._loops[routine]

    def _body(self, routine: Routine, labels: Collection[str], header: str) -> _Cost:
        """Of some blocks, if they run one after another."""
        blocks, counts = self._code.graph(routine).blocks, self._census[routine]
        cost, own = _Cost(), {label for label in labels if counts[label]}
        for inner, inside in self._loops_of(routine).items():  # The outer ones come first.
            if inner != header and inner in own:
                own -= inside
                cost.include((routine, inner), self.of((routine, inner)), 1)
        calls = Counter[Routine]()
        for label in sorted(own):
            for it in blocks[label]:
                operations = counts[label] * _operations(it)
                cost.operations += operations
                cost.one_core += operations
                cost.cycles += operations
                for callee in self._callees(routine, it):
                    calls[callee] += counts[label]
                if it.callee and self._is_in_library(routine, it.callee):
                    cost.call_library(it.callee, counts[label])
        for callee, count in calls.items():
            called = self.of((callee, ""))
            # If a team enters an OpenMP region, only the loops inside can be kernels.
            is_region = callee.symbol != source_function(callee.symbol) == routine.symbol
            if is_region and called.entries > count:
                cost.call_library("__kmpc_fork_call", count)
            cost.include((callee, ""), called, min(1, count / max(called.entries, 1)))
        return cost

    def _callees(self, routine: Routine, it: Instruction) -> Iterator[Routine]:
        """A call through a pointer is taken to lead wherever the samples show that one did."""
        if it.callee and is_output(it.callee):  # It is queued, whatever its header makes of it.
            return
        if it.callee and (callee := self._code.find(it.callee, routine.unit)):
            yield callee
        elif it.callee == "__kmpc_fork_call" and isinstance(region := it.operands[3], Global):
            yield Routine(routine.unit, region.name)
        elif it.is_indirect_call:
            sampled = self._sampled_callees.get(routine, set()) & self._census.keys()
            if sampled:
                yield from sorted(sampled - set(self._code.reached_from([routine])))

    def _is_in_library(self, routine: Routine, symbol: str) -> bool:
        if symbol.startswith(_BUILT_IN) or _is_math(symbol) or is_output(symbol):
            return False
        return not self._code.find(symbol, routine.unit) and not self._app.definitions(symbol)


def _is_math(symbol: str) -> bool:
    name = symbol.removeprefix("llvm.").partition(".")[0]
    return name in MATH_FUNCTIONS or name.removesuffix("f") in MATH_FUNCTIONS


def _operations(it: Instruction) -> int:
    if it.callee and it.callee.startswith(("llvm.fmuladd", "llvm.fma.")):
        return 2
    if it.callee and _is_math(it.callee):
        return _MATH_OPERATIONS
    return 1 if it.opcode in BINARY or it.opcode in COMPARISONS else 0
