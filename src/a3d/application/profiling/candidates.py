"""All that can become a kernel: the chosen functions, their callers and their loop nests."""

import functools

from a3d.application.app import Application
from a3d.application.profiling import names
from a3d.application.profiling.model import Candidate
from a3d.application.profiling.tally import Identity, SampleCounts
from a3d.application.symbols import Definition
from a3d.llvm.module import Module
from a3d.llvm.nests import FunctionGraph, Nest, Position, nest_symbol
from a3d.llvm.openmp import regions_in

_LEVELS, _CARD_LEVELS = 4, 8
"""How far up the callers go, without a target and with one."""
_CALLER, _NEST = 0.25, 0.1
"""The part of a function's work that a caller must account for, and that a nest must have."""
_FEW_SAMPLES = 30
"""With fewer samples in a function, they do not tell which of its nests matter."""


class Candidates:
    """Gathers them from the samples."""

    def __init__(self, app: Application, tally: SampleCounts, for_card: bool = False) -> None:
        self.found: dict[Identity, Candidate] = {}
        self.nests: list[Candidate] = []
        self._tally = tally
        self._split: set[Identity] = set()
        self._named = bool(app.workload.kernels)
        self._for_card = for_card
        self._climbed: dict[Identity, int] = {}
        self.module = functools.cache(lambda unit: Module(app.emit_ir(unit)))

    def everything(self) -> list[Candidate]:
        """The functions, then the nests."""
        return [*self.found.values(), *self.nests]

    def add(
        self, key: Identity, function: Definition, name: str = "", split: bool = True
    ) -> Candidate:
        """A function; with `split`, its nests too, which takes a compilation of its unit."""
        tally = self._tally
        if key not in self.found:
            short = names.short_name(function)
            if not name:
                is_taken = any(each.name == short for each in self.found.values())
                name = names.unique_name(function) if is_taken else short
            self.found[key] = self._candidate(
                function, name, short, tally.inclusive[key], tally.work[key]
            )
            self.found[key].own_share = round(tally.own[key] / max(tally.total, 1), 4)
        may_have_hot_loops = function.repeats and (tally.work[key] or self._named)
        if split and may_have_hot_loops and key not in self._split:
            self._split.add(key)
            module = self.module(function.unit)
            if module.defines(function.symbol):
                graph = FunctionGraph(module, function.symbol)
                if tally.work[key] or regions_in(graph.function):
                    self._add_nests(key, function, graph, self.found[key])
        return self.found[key]

    def add_callers(self, key: Identity, level: int = 0) -> None:
        """The callers of a function that has been added, and theirs."""
        if level >= self._climbed.get(key, _CARD_LEVELS if self._for_card else _LEVELS):
            return
        self._climbed[key] = level
        tally, callee = self._tally, self.found[key]
        for caller, count in tally.callers[key].most_common():
            if count >= _CALLER * tally.work[key]:
                function = tally.functions[caller]
                # For a card, the time-step loop is wanted even if its function also prints.
                split = self._for_card or not level or function.symbol == "main"
                added = self.add(caller, function, split=split)
                if added.slug not in callee.callers:
                    callee.callers.append(added.slug)
                self.add_callers(caller, level + 1)

    def _add_nests(
        self, key: Identity, function: Definition, graph: FunctionGraph, parent: Candidate
    ) -> None:
        """Those in `graph`, which is the function or an OpenMP region of it, within `parent`."""
        tally, whole = self._tally, self.found[key]
        # The optimiser leaves some instructions without a line. They are taken to lie as the others
        # do.
        located = {
            positions: count
            for positions, count in tally.positions[key].items()
            if any(line for line, _ in positions)
        }
        total = sum(located.values())
        # A team of threads can be accelerated only through its loops, so these count even if no
        # sample fell in one.
        in_region = graph.function.name != function.symbol
        least = 0 if in_region and self._named and total < _FEW_SAMPLES else _NEST
        added: list[tuple[Nest, Candidate]] = []

        def innermost(label: str) -> Candidate:
            return next((each for nest, each in reversed(added) if label in nest.labels), parent)

        for nest in graph.nests.values():
            inside = sum(count for at, count in located.items() if _is_inside(at, nest))
            part = inside / max(total, 1)
            if part < least:
                continue
            line, column = nest.start
            shares_line = any(each.line == line for _, each in added)
            place = f"@{line}:{column}" if shares_line else f"@{line}"
            work = part * tally.work[key]
            short = names.short_name(function) + place
            candidate = self._candidate(function, whole.name + place, short, work, work)
            candidate.symbol = nest_symbol(graph.function.name, nest.header)
            candidate.line = line
            innermost(nest.header).nests.append(candidate.slug)
            added.append((nest, candidate))
            self.nests.append(candidate)
        for region, label in regions_in(graph.function).items():
            self._add_nests(key, function, FunctionGraph(graph.module, region), innermost(label))
            lines = {each.slug: each.line for each in self.nests}
            innermost(label).nests.sort(key=lines.__getitem__)

    def _candidate(
        self, function: Definition, name: str, short: str, inside: float, work: float
    ) -> Candidate:
        total = self._tally.total
        return Candidate(
            name=name,
            slug=names.slug(short, [each.slug for each in self.everything()]),
            symbol=function.symbol,
            unit=function.unit,
            file=function.file,
            line=function.line,
            share=round(inside / max(total, 1), 4),
            amdahl=round(1 + inside / max(total - inside, 1), 2),
            own_share=0,
            work_share=round(work / max(total, 1), 4),
        )


def _is_inside(positions: frozenset[Position], nest: Nest) -> bool:
    first, last = nest.span
    return any(
        first <= at <= last or (at == (first[0], 0) and first[0] < last[0]) for at in positions
    )
