"""The text of a kernel with static memory, as it stands after each phase."""

import enum
import re

from a3d.abi.interface import Interface, Port
from a3d.extraction.emit.function import function_body
from a3d.extraction.emit.style import Storage, Style
from a3d.extraction.emit.syntax import comment
from a3d.extraction.emit.wrapping import wrapped
from a3d.extraction.harness.source import heading, uses_math
from a3d.extraction.host.layout import NO_OBJECT, UNKNOWN_OBJECT
from a3d.extraction.ir.regions import Region
from a3d.extraction.prepare.arrays import StaticArray
from a3d.extraction.prepare.literals import literal_typecast
from a3d.extraction.prepare.static_memory import StaticKernel
from a3d.extraction.prepare.type_groups import Groups
from a3d.llvm.types import FLOAT


class Phase(enum.IntEnum):
    """The phases, in order."""

    PRUNE = enum.auto()
    STATIC_MEMORY = enum.auto()
    TYPES = enum.auto()
    LOOP_LABELS = enum.auto()
    MATH = enum.auto()
    FINAL_CHECK = enum.auto()


def prepared(kernel: StaticKernel, top: str, phase: Phase) -> tuple[str, Interface]:
    """The source and its ports."""
    writer = _SourceWriter(kernel, phase)
    return writer.source(top), Interface(top=top, ports=writer.ports())


class _SourceWriter:
    def __init__(self, kernel: StaticKernel, phase: Phase) -> None:
        self.kernel, self.phase = kernel, phase
        self.names = kernel.arrays.names.copy()
        self.groups = Groups(kernel.body, self.names) if phase >= Phase.TYPES else None
        self.types = {array.name: self._type(array) for array in kernel.used}
        self.bounds = self._name_bounds()
        self.special_indices = {
            NO_OBJECT: self.names.take("NO_OBJECT"),
            UNKNOWN_OBJECT: self.names.take("UNKNOWN_OBJECT"),
        }
        if not any(array.field and array.field.target for array in kernel.used):
            self.special_indices = {}

    def _type(self, array: StaticArray) -> str:
        if self.groups and array.is_real:
            return self.groups.of_array(array.name, array.type)
        return array.native_type

    def _name_bounds(self) -> dict[Region, str]:
        """A constant for the room of each region that has a count."""
        arrays, bounds = self.kernel.arrays, {}
        for array in self.kernel.used:
            if array.field and array.depth:
                region = array.field.region
                if region in arrays.count_of and region not in bounds:
                    bounds[region] = self.names.take(arrays.stems[region].upper(), "_MAX")
        return bounds

    def source(self, top: str) -> str:
        body = self.kernel.body
        function = self._function(top)
        typedefs: dict[str, bool] = {}
        if self.groups:
            cast, of_literals = literal_typecast(function.encode())
            function = cast.decode()
            words = set(re.findall(r"\w+", function))
            of_groups = self.groups.types.items()
            typedefs = {name: kind == FLOAT for name, kind in of_groups if name in words}
            typedefs |= of_literals

        lines = [heading(body), '#include "a3d_kernel.h"']
        if uses_math(body) and self.phase < Phase.MATH:
            lines.append("#include <cmath>")
        lines += ["", "using a3d::at;  // at(i, n) is i, and fails the call unless 0 <= i < n", ""]
        if constants := self._constants(function):
            lines += [f"constexpr int {name} = {value};" for name, value in constants.items()]
            lines.append("")
        if typedefs:
            lines += ["#ifdef A3D_FORMATS", "#include A3D_FORMATS", "#else"]
            for name, is_float in typedefs.items():
                lines.append(f"typedef a3d::float{32 if is_float else 64} {name};")
            lines += ["#endif", ""]
        return "\n".join([*lines, wrapped(function)])

    def ports(self) -> list[Port]:
        """The layout's ports, the real ones with their groups."""
        layout = self.kernel.layout
        labels = layout.names.fields
        overlaid = {name for field, name in layout.port_of.items() if labels[field].overlaid}
        ports = []
        for port in layout.ports:
            if self.groups and port.dtype.kind == "f":
                changes = {"group": self.types[port.name], "overlaid": port.name in overlaid}
                port = port.model_copy(update=changes)
            ports.append(port)
        return ports

    def _constants(self, function: str) -> dict[str, int]:
        special = self.special_indices.items()
        constants = {name: index for index, name in special if name in function}
        for region, name in self.bounds.items():
            constants[name] = self.kernel.layout.placement(region).capacity
        return constants

    def _function(self, top: str) -> str:
        used = self.kernel.used
        style = Style(
            names=self.names,
            storages={one.name: Storage(self.types[one.name], one.is_constant) for one in used},
            group=self.groups.of_value if self.groups else None,
            constants=self.special_indices,
            labels=self.phase >= Phase.LOOP_LABELS,
            math="a3d" if self.phase >= Phase.MATH else "std",
        )
        ports = [array for array in used if array.is_port]
        lines = [f'extern "C" void {top}(']
        lines += [self._parameter(array, is_last=array is ports[-1]) for array in ports]
        lines.append(") {")
        lines += [self._local(array) for array in used if not array.is_port]
        lines += [function_body(self.kernel.body, style), "}", ""]
        return "\n".join(lines)

    def _parameter(self, array: StaticArray, is_last: bool) -> str:
        kind = self.types[array.name]
        if array.is_constant:
            kind = f"const {kind}"
        declarator = f"{array.name}[{self._depth(array)}]" if array.depth else f"&{array.name}"
        line = f"    {kind} {declarator}" if is_last else f"    {kind} {declarator},"
        note = self._note(array)
        return line if declarator == f"&{note}" else f"{line}  // {comment(note)}"

    def _depth(self, array: StaticArray) -> str:
        field = array.field
        if field is None or field.region not in self.bounds:
            return str(array.depth)
        bound = self.bounds[field.region]
        return f"{bound} * {field.repeats}" if field.repeats > 1 else bound

    def _note(self, array: StaticArray) -> str:
        """What a port holds, in the source's terms."""
        if array.lists:
            return "where a heap block begins, its bytes plus one"
        if array.field is None:
            return "elements in use"
        path = self.kernel.layout.names.fields[array.field].path
        return f"{path}, as an index" if array.field.target else path

    def _local(self, array: StaticArray) -> str:
        kind = self.types[array.name]
        if array.depth:
            return f"  static {kind} {array.name}[{array.depth}];"
        return f"  {kind} {array.name};"
