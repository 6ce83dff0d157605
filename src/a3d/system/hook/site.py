"""A kernel as the source hook sees it."""

import re
from dataclasses import dataclass
from functools import cached_property

from a3d.extraction.closure.model import CallClosure, Symbol, is_library
from a3d.support.errors import A3dError
from a3d.system.driver.sources import HostSide

# The rows of `regions` and of `fields` in a plan, as host.cpp.j2 writes them.
_PACKED_REGION = re.compile(r'^ *\{"(.*)", PACKED, ', re.MULTILINE)
_FRAME_FIELD = re.compile(r"^ *\{0, (\d+), \d+, READ", re.MULTILINE)


class Unhookable(A3dError):
    """Why a kernel gets no hook, or no firmware. The rest of the package does not depend on it."""


@dataclass(frozen=True)
class HookSite:
    """One kernel of a card."""

    host: HostSide
    closure: CallClosure

    @property
    def function(self) -> Symbol:
        """The kernel itself."""
        return self.closure.functions[0]

    @cached_property
    def _plan(self) -> str:
        return self.host.plan.read_text(encoding="utf-8")

    @property
    def packed_regions(self) -> list[str]:
        """The data that is no window, and so needs the exact extents of its objects."""
        return _PACKED_REGION.findall(self._plan)

    @property
    def needed_symbols(self) -> dict[int, Symbol]:
        """By their numbers, the globals and the call targets whose addresses the driver reads."""
        closure = self.closure
        read = set(map(int, _FRAME_FIELD.findall(self._plan)))
        variables = {
            number: variable
            for number, variable in enumerate(closure.variables)
            if closure.variables_offset + 8 * number in read and not is_library(variable.unit)
        }
        return variables | dict(enumerate(closure.targets, start=len(closure.variables)))
