"""Output from inside a kernel, which is queued for the host to print after the call.

Only what is not a constant goes into the queue, behind the number of the call:

    printf("step %d: %g\\n", n, r);     ->      queue(0); queue(n); queue(r);
"""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple

from a3d.extraction.closure.model import Print, PrintArgument
from a3d.llvm.model import Aggregate, Constant, Function, Global, Instruction, Value, local_name
from a3d.llvm.module import Module
from a3d.llvm.output import C_OUTPUT, INSERTERS, MANIPULATED, is_output
from a3d.llvm.types import DOUBLE, I8, I32, I64, POINTER, ArrayType, spell
from a3d.support.templates import literal

C_STREAMS = ("stdout", "stderr")
CPP_STREAMS = {"_ZSt4cout": "std::cout", "_ZSt4cerr": "std::cerr", "_ZSt4clog": "std::clog"}
QUEUED_STREAMS = "a3d_printed_streams"
QUEUE = ("a3d_printed", "a3d_printed_words", "a3d_printed_reals", QUEUED_STREAMS)
"""The variables of `queue.c`."""
_CONVERSION = re.compile(r"%([^a-zA-Z%]*[hlLqjzt]*)([a-zA-Z%])")
_MANIPULATOR = re.compile(r"_ZSt(\d+)(\w+)")
_NUMBERS = {I32: ("word", "int"), I64: ("word", "long long"), DOUBLE: ("real", "double")}


class PrintSite(NamedTuple):
    """What identifies a call in the source, however its unit has been rewritten since."""

    unit: str
    file: str
    line: int
    column: int
    callee: str

    @classmethod
    def of(cls, unit: str, module: Module, call: Instruction) -> "PrintSite":
        """That of a direct call."""
        place = module.location(call)
        where = (place.file, place.line, place.column) if place else ("", 0, 0)
        return cls(unit, *where, call.callee or "")


@dataclass(frozen=True)
class QueuedCall:
    """A call of an output function as the host makes it, and the operands that it needs queued."""

    record: Print
    operands: list[tuple[str, Value]]
    """Each with the function of `queue.c` that takes it."""


class NotQueued(Exception):
    """Why the host cannot make a call afterwards."""


def queued_call(module: Module, function: Function, call: Instruction) -> QueuedCall:
    """Take apart a call for which `is_output` holds."""
    return _Reader(module, function, call).read()


class _Reader:
    def __init__(self, module: Module, function: Function, call: Instruction) -> None:
        self.module, self.function, self.call = module, function, call
        self.definitions = {it.result: it for it in function.instructions() if it.result}
        self.arguments: list[PrintArgument] = []
        self.operands: list[tuple[str, Value]] = []

    def read(self) -> QueuedCall:
        callee, values = self.call.callee or "", self.call.operands[1:]
        if callee in C_OUTPUT:
            name = self._c_call(callee, values)
        else:
            name = "<<"
            self._insertion(callee, values)
        return QueuedCall(Print(function=name, arguments=self.arguments), self.operands)

    def _fixed(self, cpp: str) -> None:
        self.arguments.append(PrintArgument(kind="fixed", cpp=cpp))

    def _queued(self, kind: str, cpp: str, value: Value) -> None:
        self.arguments.append(PrintArgument.model_validate({"kind": kind, "cpp": cpp}))
        suffix = kind if value.type == POINTER else spell(value.type)
        self.operands.append((f"a3d_queue_{suffix}", value))

    def _c_call(self, callee: str, values: list[Value]) -> str:
        name, roles = C_OUTPUT[callee]
        if any(self.call.result in self.module.uses(it) for it in self.function.instructions()):
            raise NotQueued(f"a call to {name} whose result is used")
        for role, value in zip(roles, values, strict=False):
            if role == "stream":
                self._file(value)
            elif role == "format":
                self._format(name, value)
            elif role != "flag":
                self._c_value(name, value)
        for value in values[len(roles) :]:
            self._c_value(name, value)
        return name

    def _file(self, value: Value) -> None:
        maker = self.definitions.get(local_name(value))
        source = maker.operands[0] if maker and maker.opcode == "load" else None
        if isinstance(source, Global) and source.name in C_STREAMS:
            self._fixed(source.name)
        else:
            self._queued("stream", "FILE *", value)

    def _format(self, name: str, value: Value) -> None:
        """Afterwards every pointer among the arguments is known to be text."""
        text = self._literal(value)
        if text is None:
            raise NotQueued(f"a call to {name} whose format is not a literal")
        for found in _CONVERSION.finditer(text):
            if found[2] in "pnmS" or found[0].endswith("ls"):
                raise NotQueued(f"a call to {name} with {found[0]} in its format")
        self._fixed(literal(text))

    def _c_value(self, name: str, value: Value) -> None:
        if value.type == POINTER:
            self._text(value)
        elif value.type in _NUMBERS:
            self._queued(*_NUMBERS[value.type], value)
        else:
            raise NotQueued(f"a call to {name} with a long double or a 128-bit integer")

    def _text(self, value: Value) -> None:
        text = self._literal(value)
        if text is None:
            self._queued("text", "const char *", value)
        else:
            self._fixed(literal(text))

    def _literal(self, value: Value) -> str | None:
        """The string that a pointer leads to, if that is a constant."""
        if not isinstance(value, Global) or value.name not in self.module.variable_rows:
            return None
        variable = self.module.variable(value.name)
        is_text = isinstance(variable.type, ArrayType) and variable.type.element == I8
        if not is_text or "constant" not in variable.flags or not variable.initialiser:
            return None
        elements = (
            variable.initialiser.elements if isinstance(variable.initialiser, Aggregate) else ()
        )
        codes = (int(each.value) & 255 for each in elements if isinstance(each, Constant))
        return os.fsdecode(bytes(codes).partition(b"\0")[0])

    def _insertion(self, callee: str, values: list[Value]) -> None:
        self._stream(values[0])
        inserted = INSERTERS[callee]
        if len(values) == 1:
            self._fixed(inserted)
        elif inserted == MANIPULATED:
            self._manipulator(values[1])
        elif inserted == "const char *":
            self._text(values[1])
        elif inserted == "std::string":
            self._queued("string", "std::string_view", values[1])
        else:
            self._queued("real" if inserted in ("float", "double") else "word", inserted, values[1])

    def _stream(self, value: Value) -> None:
        """`<<` returns its stream, so all calls of a chain have that of the first."""
        first = value
        while (maker := self.definitions.get(local_name(first))) and is_output(maker.callee or ""):
            first = maker.operands[1]
        if isinstance(first, Global) and first.name in CPP_STREAMS:
            self._fixed(f"&{CPP_STREAMS[first.name]}")
        else:
            self._queued("stream", "std::ostream *", value)

    def _manipulator(self, value: Value) -> None:
        found = _MANIPULATOR.fullmatch(value.name) if isinstance(value, Global) else None
        if not found:
            raise NotQueued("a manipulator of a stream that is not the standard library's")
        self._fixed(f"std::{found[2][: int(found[1])]}")
