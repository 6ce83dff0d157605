"""Whether a kernel means the same where `long` and pointers have 32 bits (ILP32).

A card computes what the kernel does on x86-64. Its functions are compiled again for x32, which has
the sizes and alignments of RV32 and can use this machine's headers, and each operation is compared.
So a `long`, a `size_t` or a `sizeof` is found wherever it matters, even inside a macro.
"""

import itertools
import tempfile
from collections.abc import Hashable, Iterator
from pathlib import Path

from a3d.application.app import Application
from a3d.extraction.closure.model import is_library
from a3d.llvm.model import (
    Constant,
    ConstantExpression,
    Function,
    Global,
    Instruction,
    Value,
    address_terms,
)
from a3d.llvm.module import Module
from a3d.llvm.types import POINTER, ArrayType, StructType, Type
from a3d.support import process
from a3d.system.hook.site import HookSite, Unhookable

_INDEX_NAMES = ("idxprom", "idx.ext", "idx.neg")
"""Clang's names for the steps that bring an index to a pointer's width."""


def require_same_on_ilp32(app: Application, site: HookSite) -> None:
    """Name the first line at which it differs, if there is one."""
    functions = [each for each in site.closure.functions if not is_library(each.unit)]
    for unit in dict.fromkeys(function.unit for function in functions):
        wide, narrow = Module(app.emit_ir(unit)), _compile_for_x32(app, unit)
        for function in (each for each in functions if each.unit == unit):
            reason, line = _difference(wide, narrow, function.symbol)
            if reason:
                raise Unhookable(f"{function.file}:{line or function.line} {reason}")


def _compile_for_x32(app: Application, name: str) -> Module:
    unit = app.unit(name)
    with tempfile.TemporaryDirectory() as scratch:
        # The one header of glibc's that comes only with its x32 libraries lists missing functions.
        Path(scratch, "gnu").mkdir()
        Path(scratch, "gnu", "stubs-x32.h").touch()
        folders = [scratch, *Path("/usr/include").glob("x86_64-linux-gnu")]
        folders += sorted(Path("/usr/include").glob("x86_64-linux-gnu/c++/*"), reverse=True)
        options = ["-mx32", *(f"-idirafter{folder}" for folder in folders)]
        narrow = unit.model_copy(update={"arguments": [*unit.arguments, *options]})
        try:
            return Module(app.emit_ir_with(narrow, {}))
        except process.ToolFailed:
            raise Unhookable(f"{Path(unit.source).name} does not compile for 32 bits") from None


def _difference(wide: Module, narrow: Module, symbol: str) -> tuple[str, int]:
    """The reason, and its line if that is known."""
    has_long = "depends on the width of `long`, `size_t` or a pointer, which is 32 bits there"
    if not narrow.defines(symbol):
        return has_long, 0
    pairs = itertools.zip_longest(*(_operations(each.function(symbol)) for each in (wide, narrow)))
    for own, other in pairs:
        place = own and wide.location(own)
        line = place.line if place else 0
        if not own or not other or _meaning(own) != _meaning(other):
            return has_long, line
        if own.opcode == "getelementptr" and _holds_pointer(own.element):
            return "uses data with pointers in it, whose layout is another there", line
    return "", 0


def _operations(function: Function) -> Iterator[Instruction]:
    for each in function.instructions():
        widens_index = (each.result or "").startswith(_INDEX_NAMES)
        # A variable that is never used does not matter, and the others show in loads and stores.
        if not (each.is_debug_record or widens_index or each.opcode == "alloca"):
            yield each


def _meaning(operation: Instruction) -> Hashable:
    """All but the names of its values, and the types of indices and of an intrinsic's lengths."""
    if operation.opcode == "getelementptr":
        offset, terms = address_terms(operation)
        return _operand(operation.operands[0]), offset, tuple(stride for _, stride in terms)
    if (operation.callee or "").startswith("llvm.mem"):
        return tuple(map(_operand, operation.operands[1:]))
    operands = tuple((each.type, _operand(each)) for each in operation.operands)
    return operation.opcode, operation.type, operation.predicate, operands


def _operand(value: Value) -> Hashable:
    match value:
        case Constant():
            return repr(value.value)  # A NaN equals nothing.
        case Global():
            return value.name
        case ConstantExpression():
            return _meaning(value.instruction)
    return None


def _holds_pointer(kind: Type) -> bool:
    if isinstance(kind, StructType):
        return any(map(_holds_pointer, kind.fields))
    return _holds_pointer(kind.element) if isinstance(kind, ArrayType) else kind == POINTER
