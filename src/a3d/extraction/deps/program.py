"""The built application as the closure walk sees it."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from a3d.application.app import Application
from a3d.extraction.closure.model import is_library
from a3d.extraction.deps import library
from a3d.extraction.deps.openmp import for_one_thread, with_source_counters
from a3d.extraction.outlining.function import with_nest
from a3d.llvm.module import Module


class LinkedUnits:
    """The units that can be in one process with a kernel's, and our own library.

    `rewritten` has texts that stand in for some of the source's files. Those are compiled
    within `confined`.
    """

    def __init__(
        self,
        app: Application,
        home: str,
        rewritten: Mapping[str, str] | None = None,
        confined: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.rewritten = rewritten or {}
        self._app = app
        self._home = home
        self._confined = confined
        self._modules: dict[str, Module] = {}

    def outline(self, symbol: str) -> None:
        """Give the kernel's unit a function for one of its loop nests."""
        # OpenMP is lowered afterwards, since the nest must take the same arguments as it does in
        # the application.
        self._modules[self._home] = for_one_thread(with_nest(self._compiled(self._home), symbol))

    @property
    def root(self) -> Path:
        """The folder of the sources."""
        return self._app.root

    def exporter(self, symbol: str) -> str | None:
        """A unit that defines a function for other units."""
        for unit in self._app.definitions(symbol, near=self._home):
            if not self._app.is_local(symbol, unit):
                return unit.id
        return library.exporter(symbol)

    def module(self, unit: str) -> Module:
        """A unit's unoptimised IR."""
        if is_library(unit):
            return library.module(unit)
        if unit not in self._modules:
            self._modules[unit] = for_one_thread(self._compiled(unit))
        return self._modules[unit]

    def _compiled(self, unit: str) -> Module:
        if not self.rewritten:
            text = self._app.emit_ir(unit)
        else:
            with self._confined():
                text = self._app.emit_ir_with(unit, self.rewritten)
        return with_source_counters(Module(text))
