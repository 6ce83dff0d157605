"""Whether a program learns of a math function's range or domain error from `errno`.

Hardware does not set `errno`, so in such a program those errors become guards. Most programs read
it only to hear why a call into the C library has just failed, which no kernel can change.
`errno_origin` tells the two apart within a function, and this module follows the callers.
"""

import re
from collections.abc import Iterator, Set

from a3d.application import binaries
from a3d.application.app import Application
from a3d.application.profiling.model import KernelSite
from a3d.arithmetic.headers import MATH_FUNCTIONS
from a3d.extraction.closure import externals
from a3d.extraction.closure.model import CallClosure, is_library
from a3d.extraction.deps.errno_origin import LOCATION, Origin, read_origin
from a3d.llvm.module import Module
from a3d.support.errors import Refusal

_CONVERSIONS = ("_ZN9__gnu_cxx6__stoa", "_ZZN9__gnu_cxx6__stoa")
"""The helper of `std::stoi` and its relatives, which saves `errno` only to put it back."""
_REPORTERS = frozenset({"perror", "err", "verr", "warn", "vwarn"})
"""They print the message for `errno`."""
_MESSAGE_FORMAT = re.compile(rb"(?<=\0)(?![^\0]*%[YyH])[\t\n -~]*(?<!%)%m[\t\n -~]*\0")
"""A string with glibc's conversion for that message. In a format for dates, `%m` is the month."""
_UNGUARDED = re.compile(r"(a3d_)?(ldexp|scalbn|fdim)f?")
"""Our library has these as plain arithmetic."""
_OTHER_MATH = re.compile(r"(ldexp|scalbn|fdim|fmod|sincos|cabs|carg|cexp)f?")
_MOST_UNITS = 12
"""Each must be compiled to be read. A function of any further one is taken to compute."""


def needs_errno_guards(app: Application, kernel: KernelSite, closure: CallClosure, ir: str) -> bool:
    """Whether a kernel's math functions need guards. One with a function that has none is refused."""
    callees = Module(ir).function_rows
    calls_math = any(externals.plain_name(name) in MATH_FUNCTIONS for name in callees)
    unguarded = [
        each.symbol.removeprefix("a3d_")
        for each in closure.functions
        if is_library(each.unit) and _UNGUARDED.fullmatch(each.symbol)
    ]
    if not (calls_math or unguarded) or not _Program(app).reads_math_errors():
        return False
    if unguarded:
        reason = (
            f"the program tests errno, and hardware does not set it when {unguarded[0]} overflows"
        )
        advice = "Have the application test its results with isfinite instead."
        raise Refusal(kernel.file, kernel.line, reason, advice)
    return True


class _Program:
    def __init__(self, app: Application) -> None:
        self._app = app
        self._modules: dict[str, Module] = {}
        self._computes: dict[tuple[str, str], bool] = {}

    def reads_math_errors(self) -> bool:
        """Whether some read of `errno` may see what a math function has left there."""
        texts = (binaries.constants(data) for _, data in self._objects() if b"%m" in data)
        if any(_MESSAGE_FORMAT.search(text) for text in texts):
            return True
        readers = set(_REPORTERS)
        sought = {LOCATION, *_REPORTERS}
        while sought:
            helpers: set[str] = set()
            for unit in (unit for unit, data in self._objects() if binaries.names(data, sought)):
                found = self._helpers(unit, readers)
                if found is None:
                    return True
                helpers |= found
            sought = helpers - readers
            readers |= helpers
        return False

    def _objects(self) -> Iterator[tuple[str, bytes]]:
        """Each unit that a program takes, with its object file. An archive has others too."""
        links = self._app.build.links
        left = {unit for link in links for unit in link.units}
        for file in sorted({file for link in links for file in link.inputs.values()}):
            for unit, data in binaries.objects(self._app.folder / file):
                if unit in left:
                    left.remove(unit)
                    yield unit, data

    def _helpers(self, unit: str, readers: Set[str]) -> set[str] | None:
        """A unit's functions that read their caller's `errno`; None if any may see a kernel's."""
        module = self._module(unit)
        # A helper that was inlined has no symbol, so the unit's own are followed up here.
        known, helpers = set(readers), set[str]()
        names = module.definitions_using([LOCATION, *known])
        while names:
            for name in (each for each in names if not each.startswith(_CONVERSIONS)):
                function = module.function(name)
                origin = read_origin(function, known, lambda each: self._may_compute(unit, each))
                if origin is Origin.COMPUTATION:
                    return None
                if origin is Origin.CALLER:
                    helpers.add(name)
            names = module.definitions_using(helpers - known)
            known |= helpers
        return None if known & module.addresses_taken() else helpers

    def _may_compute(self, unit: str, callee: str) -> bool:
        """Whether a call from a unit may lead to a math function."""
        if (unit, callee) not in self._computes:
            self._computes[unit, callee] = self._reaches_math(unit, callee)
        return self._computes[unit, callee]

    def _reaches_math(self, unit: str, callee: str) -> bool:
        calls = [(unit, callee)]
        for caller, name in calls:
            if name in self._module(caller).variable_rows:
                continue
            if externals.plain_name(name) in MATH_FUNCTIONS or _OTHER_MATH.fullmatch(name):
                return True
            home = caller
            if not self._module(caller).defines(name):
                definitions = self._app.definitions(name, near=caller)
                if not definitions:
                    continue
                home = definitions[0].id
            if home not in self._modules and len(self._modules) >= _MOST_UNITS:
                return True
            module = self._module(home)
            name = module.aliases.get(name, name)
            if not module.defines(name):
                return True
            if any(it.is_indirect_call for it in module.function(name).instructions()):
                return True
            # What it only names may be called by a library, as the body of an OpenMP region is.
            calls += [(home, each) for each in module.mentions(name) if (home, each) not in calls]
        return False

    def _module(self, unit: str) -> Module:
        if unit not in self._modules:
            self._modules[unit] = Module(self._app.emit_ir(unit))
        return self._modules[unit]
