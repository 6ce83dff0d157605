"""The built application as the closure walk sees it."""

from pathlib import Path

from a3d.application.app import Application
from a3d.llvm.module import Module


class Units:
    """The units that can be in one process with a kernel's."""

    def __init__(self, app: Application, home: str) -> None:
        self._app, self._home = app, home
        self._modules: dict[str, Module] = {}

    @property
    def root(self) -> Path:
        """The folder of the sources."""
        return self._app.root

    def exporter(self, symbol: str) -> str | None:
        """A unit that defines a function for other units."""
        units = self._app.definitions(symbol, near=self._home)
        return next((unit.id for unit in units if not self._app.is_local(symbol, unit)), None)

    def module(self, unit: str) -> Module:
        """A unit's unoptimised IR."""
        if unit not in self._modules:
            self._modules[unit] = Module(self._app.emit_ir(unit))
        return self._modules[unit]
