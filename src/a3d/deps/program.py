"""The built application as the closure walk sees it."""

import functools
from pathlib import Path

from a3d import process
from a3d.application.app import Application
from a3d.extract.model import LIBRARY
from a3d.llvm.module import Module


class Units:
    """The units that can be in one process with a kernel's, and our own library."""

    def __init__(self, app: Application, home: str) -> None:
        self._app, self._home = app, home
        self._modules = {LIBRARY: _library()}

    @property
    def root(self) -> Path:
        """The folder of the sources."""
        return self._app.root

    def exporter(self, symbol: str) -> str | None:
        """A unit that defines a function for other units."""
        units = self._app.definitions(symbol, near=self._home)
        ours = LIBRARY if symbol in self._modules[LIBRARY].aliases else None
        return next((unit.id for unit in units if not self._app.is_local(symbol, unit)), ours)

    def module(self, unit: str) -> Module:
        """A unit's unoptimised IR."""
        if unit not in self._modules:
            self._modules[unit] = Module(self._app.emit_ir(unit))
        return self._modules[unit]


@functools.cache
def _library() -> Module:
    flags = ["-O1", "-g", "-ffp-contract=off", "-fno-discard-value-names", "-fno-strict-aliasing", "-S", "-emit-llvm"]
    flags += ["-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"]
    module = Module(process.run(["clang", *flags, Path(__file__).parent / "native" / "library.c", "-o", "-"]).stdout)
    for name in filter(module.defines, module.function_rows):
        original = name.removeprefix("a3d_")
        module.aliases[original.replace("_", ".") if original.startswith("llvm_") else original] = name
    return module
