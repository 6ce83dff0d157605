"""The rules that a well-formed `Body` obeys. They are checked after every pass.

- A block has its phis first and one terminator last, which names blocks that exist.
- A phi has one operand for each predecessor.
- A name is defined once, is used with its own type, and its definition dominates every use.
- An operation has the operands and the result that its opcode asks for.

An `unsupported` operation may have taken the place of any other, even of a phi or a terminator,
until the simplifier removes the paths through it. As in LLVM, dominance is not asked of blocks that
the entry does not reach.
"""

from collections.abc import Callable, Iterator

from a3d.compiler.dominators import DominatorTree
from a3d.compiler.graphs import in_reverse_postorder, predecessors
from a3d.extraction.ir.body import Body, Op
from a3d.extraction.ir.opcodes import (
    GUARDS,
    INTEGER_ARITHMETIC,
    PREDICATES,
    REAL_ARITHMETIC,
    TERMINATORS,
    Opcode,
)
from a3d.extraction.ir.printer import show_op
from a3d.llvm.model import Local
from a3d.llvm.types import I1, I32, I64, POINTER, VOID, FloatType, IntType, Type

_MAX_REPORTED = 10


class MalformedBody(AssertionError):
    """A pass has a bug."""


def verify(body: Body, after: Callable[..., object]) -> None:
    """Fail if the pass `after` has left the body malformed."""
    found = problems(body)
    if found:
        lines = [f"the kernel is malformed after {after.__name__}:", *found[:_MAX_REPORTED]]
        raise MalformedBody("\n  ".join(lines))


def problems(body: Body) -> list[str]:
    """Each broken rule, with the block and the operation that break it."""
    # The other rules cannot be checked without a graph.
    found = list(_block_problems(body))
    return found or [*_phi_problems(body), *_use_problems(body), *_operation_problems(body)]


def _report(label: str, op: Op, problem: str) -> str:
    return f"{label}: `{show_op(op)}` {problem}"


def _block_problems(body: Body) -> Iterator[str]:
    if not body.blocks:
        yield "there is no block"
    for label, ops in body.blocks.items():
        if not ops or not (ops[-1].kind in TERMINATORS or ops[-1].kind is Opcode.UNSUPPORTED):
            yield f"{label}: there is no terminator"
            continue
        for target in ops[-1].labels:
            if target not in body.blocks:
                yield _report(label, ops[-1], f"leads to {target}, which is no block")
        past_phis = False
        for op in ops[:-1]:
            if op.kind in TERMINATORS:
                yield _report(label, op, "is not at the end of its block")
            if op.kind is Opcode.PHI and past_phis:
                yield _report(label, op, "is not at the start of its block")
            past_phis |= op.kind not in (Opcode.PHI, Opcode.UNSUPPORTED)


def _phi_problems(body: Body) -> Iterator[str]:
    cut_off = {label for label, ops in body.blocks.items() if ops[-1].kind is Opcode.UNSUPPORTED}
    for label, sources in predecessors(body.edges()).items():
        for phi in body.phis(label):
            if len(phi.args) != len(phi.labels) or set(phi.labels) - cut_off != set(sources):
                yield _report(label, phi, f"does not match the predecessors {', '.join(sources)}")


def _use_problems(body: Body) -> Iterator[str]:
    homes: dict[str, tuple[str, int]] = {}
    for label, ops in body.blocks.items():
        for position, op in enumerate(ops):
            if op.name in homes:
                yield _report(label, op, f"defines {op.name} again")
            homes[op.name] = label, position
    tree = DominatorTree(in_reverse_postorder(body.edges()))

    def problem(value: Local, label: str, position: int) -> str | None:
        if value.name not in homes:
            return "is not defined"
        home, index = homes[value.name]
        if body.blocks[home][index].type != value.type:
            return "has another type"
        if label not in tree.position:
            return None
        is_earlier = home == label and index < position
        is_above = home != label and home in tree.position and tree.dominates(home, label)
        return None if is_earlier or is_above else "does not dominate it"

    for label, ops in body.blocks.items():
        for position, op in enumerate(ops):
            if op.kind is Opcode.PHI:
                # Its operands are used at the ends of the blocks that they come from.
                pairs = zip(op.args, op.labels, strict=False)
                uses = [(arg, source, len(body.blocks.get(source, ()))) for arg, source in pairs]
            else:
                uses = [(arg, label, position) for arg in op.args]
            for arg, block, index in uses:
                if isinstance(arg, Local) and (wrong := problem(arg, block, index)):
                    yield _report(label, op, f"uses {arg.name}, which {wrong}")


def _operation_problems(body: Body) -> Iterator[str]:
    for label, ops in body.blocks.items():
        for op in ops:
            if not _types_agree(op):
                yield _report(label, op, "has the wrong operands or result")
            targets = len(op.args) + 1 if op.kind is Opcode.BR else 0
            if op.kind is not Opcode.PHI and len(op.labels) != targets:
                yield _report(label, op, "has the wrong number of targets")
            if op.kind in PREDICATES and op.predicate not in PREDICATES[op.kind]:
                yield _report(label, op, "has the predicate of another kind of comparison")
            if op.kind in GUARDS and not 0 <= op.number < len(body.guards):
                yield _report(label, op, "names no guard")


_Pattern = Type | type[Type]
"""One type, or any of a class."""

_SIGNATURES: dict[Opcode, list[tuple[_Pattern, ...]]] = {
    **{kind: [(IntType, IntType, IntType)] for kind in INTEGER_ARITHMETIC},
    **{kind: [(FloatType, FloatType, FloatType)] for kind in REAL_ARITHMETIC},
    Opcode.FNEG: [(FloatType, FloatType)],
    Opcode.TRUNC: [(IntType, IntType)],
    Opcode.ZEXT: [(IntType, IntType)],
    Opcode.SEXT: [(IntType, IntType)],
    Opcode.FPTRUNC: [(FloatType, FloatType)],
    Opcode.FPEXT: [(FloatType, FloatType)],
    Opcode.FPTOUI: [(IntType, FloatType)],
    Opcode.FPTOSI: [(IntType, FloatType)],
    Opcode.UITOFP: [(FloatType, IntType)],
    Opcode.SITOFP: [(FloatType, IntType)],
    Opcode.PTRTOINT: [(IntType, POINTER)],
    Opcode.INTTOPTR: [(POINTER, IntType)],
    Opcode.BITCAST: [(Type, Type)],
    Opcode.ADDRSPACECAST: [(POINTER, POINTER)],
    Opcode.ICMP: [(I1, IntType, IntType), (I1, POINTER, POINTER)],
    Opcode.FCMP: [(I1, FloatType, FloatType)],
    Opcode.SELECT: [(Type, I1, Type, Type)],
    Opcode.LOAD: [(Type, POINTER)],
    Opcode.STORE: [(VOID, Type, POINTER)],
    Opcode.BR: [(VOID,), (VOID, I1)],
    Opcode.RET: [(VOID,)],
    Opcode.FRAME: [(POINTER,)],
    Opcode.FUNCTION: [(POINTER,)],
    Opcode.OFFSET: [(POINTER, POINTER)],
    Opcode.STEP: [(POINTER, POINTER, I64)],
    Opcode.DISTANCE: [(I64, POINTER, POINTER)],
    Opcode.PRECEDES: [(I1, POINTER, POINTER)],
    Opcode.ALLOCATE: [(POINTER, IntType)],
    Opcode.RELEASE: [(VOID, POINTER)],
    Opcode.BLOCK_SIZE: [(I64, POINTER)],
    Opcode.MEMCPY: [(VOID, POINTER, POINTER, I64)],
    Opcode.MEMMOVE: [(VOID, POINTER, POINTER, I64)],
    Opcode.MEMSET: [(VOID, POINTER, IntType, I64)],
    Opcode.REQUIRE: [(VOID, I1)],
    Opcode.UNSUPPORTED: [(Type,)],
    Opcode.UNSEEN: [(VOID, POINTER)],
    Opcode.OPAQUE: [(Type,)],
    Opcode.DEPTH: [(I64, I64)],
    Opcode.PARAMETER: [(Type,)],
    Opcode.LEAVE: [(VOID,)],
    Opcode.GET: [(Type,)],
    Opcode.SET: [(VOID, Type)],
    Opcode.READ: [(Type,), (Type, I32)],
    Opcode.WRITE: [(VOID, Type), (VOID, Type, I32)],
    Opcode.AT: [(I32, I32, I32)],
    Opcode.CHECK: [(VOID, I1)],
}
"""The forms of each operation, as its result and then its operands."""

_VARIADIC = frozenset({Opcode.PHI, Opcode.CALL, Opcode.MATH})
_UNIFORM = INTEGER_ARITHMETIC | REAL_ARITHMETIC | {Opcode.FNEG, Opcode.PHI}


def _types_agree(op: Op) -> bool:
    result, operands = op.type, [arg.type for arg in op.args]
    if op.kind not in _VARIADIC:
        forms = _SIGNATURES[op.kind]
        if not any(_matches([result, *operands], form) for form in forms):
            return False
    if op.kind in _UNIFORM:
        return all(operand == result for operand in operands)
    match op.kind:
        case Opcode.ICMP | Opcode.FCMP:
            return operands[0] == operands[1]
        case Opcode.SELECT:
            return operands[1] == operands[2] == result
        case Opcode.TRUNC | Opcode.FPTRUNC:
            return _bits(result) < _bits(operands[0])
        case Opcode.ZEXT | Opcode.SEXT | Opcode.FPEXT:
            return _bits(result) > _bits(operands[0])
        case Opcode.BITCAST:
            return result.size == operands[0].size
        case Opcode.GET:
            return result == op.variable.type
        case Opcode.SET:
            return operands[0] == op.variable.type
    return True


def _matches(types: list[Type], form: tuple[_Pattern, ...]) -> bool:
    return len(types) == len(form) and all(
        isinstance(kind, pattern) if isinstance(pattern, type) else kind == pattern
        for kind, pattern in zip(types, form, strict=True)
    )


def _bits(kind: Type) -> int:
    return kind.bits if isinstance(kind, IntType | FloatType) else 0
