"""The unoptimised IR of the units in which the time is spent, with its calls resolved."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from a3d.llvm.module import LOCAL_LINKAGES, Module
from a3d.llvm.nests import FunctionGraph
from a3d.llvm.openmp import regions_in


class Routine(NamedTuple):
    """One unit's definition of a function."""

    unit: str
    symbol: str


class HotCode:
    """Some of the application's units. A function that none of them defines is unknown."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self.modules = modules
        self._graphs: dict[Routine, FunctionGraph] = {}

    def find(self, symbol: str, unit: str) -> Routine | None:
        """The function that a name means in a unit."""
        for home in (unit, *self.modules):
            module = self.modules[home]
            name = module.aliases.get(symbol, symbol)
            is_visible = home == unit or module.linkage(name) not in LOCAL_LINKAGES
            if is_visible and module.defines(name):
                return Routine(home, name)
        return None

    def graph(self, routine: Routine) -> FunctionGraph:
        """Its control-flow graph."""
        if routine not in self._graphs:
            self._graphs[routine] = FunctionGraph(self.modules[routine.unit], routine.symbol)
        return self._graphs[routine]

    def reached_from(self, roots: Iterable[Routine]) -> Iterator[Routine]:
        """Some functions and all that they call by name, or start as OpenMP regions."""
        pending = list(roots)
        seen: set[Routine] = set()
        while pending:
            routine = pending.pop()
            if routine in seen:
                continue
            seen.add(routine)
            yield routine
            named = self.modules[routine.unit].callees(routine.symbol)
            for symbol in [*named, *regions_in(self.graph(routine).function)]:
                if callee := self.find(symbol, routine.unit):
                    pending.append(callee)
