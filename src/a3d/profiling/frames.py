"""From sampled addresses to the functions of the source, inlined ones included."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from a3d import process
from a3d.application.app import Application
from a3d.application.symbols import Definition
from a3d.profiling.samples import Address, Stack

_SYMBOLIZER = ("llvm-symbolizer", "--output-style=JSON", "--inlines", "--no-demangle", "--no-debuginfod")


class Frames:
    """Resolves the stacks of one application, asking about each address once."""

    def __init__(self, app: Application) -> None:
        self._app = app
        self._links = {link.id: link for link in app.build.links}
        self._units = {link.id: set(link.units) for link in app.build.links}
        self._symbols: dict[str, list[Definition]] = {}
        self._places: dict[Address, list[list[Definition]]] = {}

    def learn(self, stacks: Iterable[Stack]) -> None:
        """Look up the addresses in these stacks."""
        new = defaultdict(list)
        for address in {address for stack in stacks for address in stack.addresses} - self._places.keys():
            if address.link in self._links:
                new[address.link].append(address)
        for link, addresses in new.items():
            program = self._app.folder / self._links[link].output
            offsets = "".join(f"{address.offset:#x}\n" for address in addresses)
            lines = process.run([*_SYMBOLIZER, f"--obj={program}"], stdin=offsets).stdout.split("\n")
            for address, line in zip(addresses, lines, strict=False):
                self._places[address] = [
                    self._candidates(link, frame["FunctionName"], frame["StartFileName"], frame["StartLine"])
                    for frame in json.loads(line).get("Symbol", [])
                ]

    def functions(self, stack: Stack) -> list[Definition]:
        """The functions that a learnt stack was in, innermost first. Those from libraries' headers have no name."""
        found: list[Definition] = []
        for candidates in reversed([frame for address in stack.addresses for frame in self._places.get(address, [])]):
            if candidates:
                # Of the copies of a header's static function, the caller uses its own.
                own = (each for each in candidates if each.local and found and each.unit == found[-1].unit)
                found.append(next(own, candidates[0]))
        return found[::-1]

    def _candidates(self, link: str, symbol: str, file: str, line: int) -> list[Definition]:
        # The optimiser names its specialised and split copies of a function NAME.SUFFIX.
        known = self._definitions(symbol) or self._definitions(symbol.partition(".")[0])
        known = [each for each in known if each.unit in self._units[link]]
        if known and known[0].target:
            return self._candidates(link, known[0].target, file, line)
        return [each for each in known if each.line == line and Path(each.file).name == Path(file).name] or known

    def _definitions(self, symbol: str) -> list[Definition]:
        if symbol not in self._symbols:
            self._symbols[symbol] = self._app.symbols.definitions(symbol)
        return self._symbols[symbol]
