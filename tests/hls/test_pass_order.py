"""Passes are listed by name, which no type checker follows."""

import inspect
import pkgutil
from importlib import import_module

from a3d.hls import passes
from a3d.hls.passes.order import BEFORE_OUTLINING, DIRECTED, GENERAL


def test_the_lists_name_exactly_the_modules_that_have_the_entry_point():
    names = [module.name for module in pkgutil.iter_modules(passes.__path__)]
    modules = {name: import_module(f"{passes.__name__}.{name}") for name in names}
    entries = {name: module.run for name, module in modules.items() if hasattr(module, "run")}
    assert entries.keys() == {*GENERAL, *BEFORE_OUTLINING, *DIRECTED}
    for name, run in entries.items():
        assert list(inspect.signature(run).parameters) == ["kernel", "directives"], name
