"""How a kernel's declared parameters and result go into the slots of its frame."""

from dataclasses import dataclass

from a3d.extraction.closure.linking import frame_type
from a3d.extraction.passes.names import bare
from a3d.llvm.metadata import MetadataNode
from a3d.llvm.model import Function
from a3d.llvm.module import Module
from a3d.llvm.types import DOUBLE, FLOAT, I1, I8, I32, I64, POINTER, VOID, IntType, Type
from a3d.system.hook.site import Unhookable

_C_TYPES: dict[Type, str] = {
    I1: "unsigned char",
    I8: "signed char",
    IntType(16): "short",
    I32: "int",
    I64: "__INT64_TYPE__",
    FLOAT: "float",
    DOUBLE: "double",
    POINTER: "void *",
}
_REFERENCES = ("DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")
_VALUES = ("DW_TAG_base_type", "DW_TAG_pointer_type")


@dataclass(frozen=True)
class FrameSlot:
    """One argument, or the result."""

    offset: int
    c_type: str
    expression: str = ""


def frame_slots(module: Module, kernel: Function) -> tuple[list[FrameSlot], FrameSlot | None]:
    """The arguments and the result. Each must be one scalar in the source and in the frame alike."""
    signature = module.metadata[kernel.metadata["dbg"]].child("type")
    types = signature and signature.child("types")
    result, *declared = types.items() if types else [None]
    if kernel.variadic or len(declared) != len(kernel.parameters):
        raise Unhookable("it passes a struct by value, or has a variable number of arguments")

    *offsets, result_offset = frame_type(kernel).offsets
    arguments: list[FrameSlot] = []
    for parameter, node, offset in zip(kernel.parameters, declared, offsets, strict=True):
        name, kind = parameter.value.name, parameter.value.type
        if not name.isidentifier() or _tag(node) not in _VALUES + _REFERENCES:
            raise Unhookable(
                f"its parameter {len(arguments) + 1} is no named number, pointer or reference"
            )
        expression = f"__builtin_addressof({name})" if _tag(node) in _REFERENCES else name
        arguments.append(FrameSlot(offset, _c_type(kind), expression))

    if kernel.returns == VOID and bare(result) is None:
        return arguments, None
    if _tag(result) not in _VALUES:
        raise Unhookable("its result is no number or pointer")
    return arguments, FrameSlot(result_offset, _c_type(kernel.returns))


def _tag(node: MetadataNode | None) -> str:
    node = bare(node)
    if node and node.kind == "DIBasicType":
        return "DW_TAG_base_type"
    return node.word("tag") if node else ""


def _c_type(kind: Type) -> str:
    if kind not in _C_TYPES:
        raise Unhookable("it takes or gives a number that is complex or wider than 64 bits")
    return _C_TYPES[kind]
