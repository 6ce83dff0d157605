"""Translating the inlined LLVM function, and the subroutines of any recursion, into a `Body`.

Most instructions stay as they are. Addresses become byte offsets, known calls become operations,
and a switch becomes a chain of branches. What has no hardware form becomes `unsupported`, which
costs only the paths through it.

    %x = getelementptr {i32, double}, ptr %p, i64 %i, i32 1         #1 = step ptr p, i, 16
    %v = load double, ptr %x                                  ->    #2 = offset member ptr #1, 8
    %r = call double @sqrt(double %v)                               #3 = load double #2
                                                                    #4 = math double @sqrt, #3
"""

from dataclasses import replace

from a3d.arithmetic.headers import MATH_FUNCTIONS
from a3d.extraction.closure import externals
from a3d.extraction.closure.linking import GUARD, TOP, UNSEEN
from a3d.extraction.closure.model import CallClosure, is_library
from a3d.extraction.closure.subroutines import GIVE, SUBROUTINE, TAKE
from a3d.extraction.ir.body import Body, Hint, MutableVariable, Op, known, local_name
from a3d.extraction.ir.builder import BodyBuilder
from a3d.extraction.ir.opcodes import (
    EQ,
    PREDICATES,
    SGT,
    SLT,
    UGT,
    ULT,
    Opcode,
    Predicate,
    Qualifier,
)
from a3d.extraction.passes.integer_legalisation import MAX_BITS
from a3d.extraction.passes.libcalls import math_call
from a3d.extraction.passes.vector_lanes import Lanes, is_lane_operation, is_vector
from a3d.llvm.instructions import BINARY, CASTS
from a3d.llvm.model import (
    BasicBlock,
    Constant,
    ConstantExpression,
    Function,
    Global,
    Instruction,
    Local,
    Value,
)
from a3d.llvm.module import Module
from a3d.llvm.symbols import demangle
from a3d.llvm.types import (
    DOUBLE,
    FLOAT,
    I1,
    I8,
    I64,
    POINTER,
    VOID,
    ArrayType,
    IntType,
    StructType,
    Type,
    spell,
)

_SCALARS = {VOID, POINTER, FLOAT, DOUBLE}
_OTHERS = {"icmp", "fcmp", "select", "fneg", "load", "store", "phi", "br", "ret"}
_DIRECT = (BINARY | CASTS | _OTHERS) - {"frem"}
"""The instructions for which there is an `Opcode` of the same name."""
_IGNORED_INTRINSICS = {
    "lifetime",
    "assume",
    "experimental",
    "stackrestore",
    "prefetch",
    "invariant",
    "donothing",
    "stacksave",
}
_PREDICATES = {
    kind: {str(predicate): predicate for predicate in predicates}
    for kind, predicates in PREDICATES.items()
}
_C_NAMES = {"x86_fp80": "long double", "fp128": "__float128", "half": "_Float16"}
_PREFERS_FIRST = {"smin": SLT, "smax": SGT, "umin": ULT, "umax": UGT}


class _NoOperation(Exception):
    """The instruction being read has no operation in a body."""


def read_body(module: Module, closure: CallClosure, follow_unseen: bool) -> Body:
    """Read `a3d.top`. With `follow_unseen`, paths go on after a call to an unrecorded target."""
    return _Reader(module, closure, follow_unseen).read()


def _leading_arrays(kind: Type) -> set[int]:
    """The sizes of the arrays that begin where a value of this type begins."""
    if isinstance(kind, ArrayType):
        sizes = _leading_arrays(kind.element)
        return sizes | {kind.size} if kind.count > 1 else sizes
    if isinstance(kind, StructType) and kind.fields:
        return _leading_arrays(kind.fields[0])
    return set()


def _with_unique_names(function: Function) -> Function:
    """A copy whose values and blocks have names that no other function's have."""

    def own(name: str) -> str:
        return f"{function.name} {name}"

    def local(value: Local) -> Local:
        return Local(value.type, own(value.name))

    def renamed(it: Instruction) -> Instruction:
        return replace(
            it,
            result=it.result and own(it.result),
            operands=[local(value) if isinstance(value, Local) else value for value in it.operands],
            labels=[own(label) for label in it.labels],
        )

    parameters = [replace(one, value=local(one.value)) for one in function.parameters]
    blocks = [
        BasicBlock(own(block.label), [renamed(it) for it in block.instructions])
        for block in function.blocks
    ]
    return replace(function, parameters=parameters, blocks=blocks)


def _predicate(it: Instruction) -> Predicate:
    predicate = _PREDICATES[Opcode(it.opcode)].get(it.predicate)
    if predicate is None:
        raise _NoOperation(f"the operation `{it.opcode} {it.predicate}`")
    return predicate


class _Reader:
    def __init__(self, module: Module, closure: CallClosure, follow_unseen: bool) -> None:
        self.module, self.follow_unseen = module, follow_unseen
        self.body = Body(closure, guards=list(closure.guards))
        self.functions = {TOP: module.function(TOP)}
        for name in module.function_rows:
            if name.startswith(SUBROUTINE):
                self.functions[name] = _with_unique_names(module.function(name))
        blocks = [block for function in self.functions.values() for block in function.blocks]
        self.definitions = {
            it.result: it for block in blocks for it in block.instructions if it.result
        }
        self.results: dict[str, Value] = {}
        """What stands for each LLVM value. It is substituted last, as a phi can use a later one."""
        self.globals: dict[str, Value] = {}
        self.frame = Op(Opcode.FRAME, "frame", POINTER)
        self.start = BodyBuilder(self.body, [self.frame])
        """The entry block, which computes the addresses of the globals."""
        self.to = self.start

    def read(self) -> Body:
        self.body.blocks["#start"] = self.start.ops
        for function in self.functions.values():
            self._function(function)
        self.start.branch([self.functions[TOP].blocks[0].label])
        self.body.substitute(self.results)
        return self.body

    def _function(self, function: Function) -> None:
        if function.name != TOP:
            values = [parameter.value for parameter in function.parameters]
            parameters = [Op(Opcode.PARAMETER, value.name, value.type) for value in values]
            self.body.blocks[function.blocks[0].label] = parameters
        switches = []
        for block in function.blocks:
            self._block(block)
            ending = block.instructions[-1]
            if ending.opcode == "switch":
                switches.append((self.to, block.label, ending))
            elif not self.to.ops or self.to.ops[-1].kind not in (Opcode.BR, Opcode.RET):
                self.to.unsupported("a path that does not return")
            elif ending.opcode == "ret" and function.name != TOP:
                self.to.ops[-1].kind = Opcode.LEAVE
        # A switch changes the phis of its targets, which must all have been read.
        for to, label, ending in switches:
            _lower_switch(to, label, ending)

    def _block(self, block: BasicBlock) -> None:
        self.to = BodyBuilder(self.body, self.body.blocks.setdefault(block.label, []))
        for it in block.instructions:
            self.to.place = self.module.location(it) or self.to.place
            try:
                result = self._instruction(it)
            except _NoOperation as problem:
                self.to.unsupported(str(problem))
                result = None
            if it.result:
                self.results[it.result] = result or Constant(it.type, 0)

    def _instruction(self, it: Instruction) -> Value | None:
        if it.opcode.startswith("dbg_"):
            self._hint(it)
            return None
        if is_lane_operation(it):
            if not is_vector(it.type):
                _require_scalar(it.type)
            return Lanes(self.to, self.definitions, self._value).result(it)
        if it.opcode in _DIRECT:
            return self._distance(it) or self._direct(it)
        match it.opcode:
            case "switch" | "unreachable":
                return None
            case "getelementptr":
                return self._address(it)
            case "alloca":
                return self._alloca(it)
            case "call":
                return self._call(it)
            case "freeze":
                return self._value(it.operands[0])
            case "extractvalue":
                return self._checked_product(it)
        raise _NoOperation(f"the operation `{it.opcode}`")

    def _value(self, value: Value) -> Value:
        _require_scalar(value.type)
        if isinstance(value, Global):
            if value.name not in self.globals:
                self.globals[value.name] = self._global(value.name)
            return self.globals[value.name]
        if isinstance(value, ConstantExpression):
            if value.instruction.opcode != "getelementptr":
                raise _NoOperation("arithmetic on an address as an integer")
            # The user may be a phi, before which nothing can stand.
            inside, self.to = self.to, self.start
            try:
                return self._address(value.instruction)
            finally:
                self.to = inside
        return value if isinstance(value, Local | Constant) else Constant(value.type, 0)

    def _wide(self, value: Value, extension: Opcode) -> Value:
        """An index or a size in 64 bits."""
        value = self._value(value)
        return value if value.type == I64 else self.to.add(extension, I64, value)

    def _global(self, name: str) -> Value:
        """The address of a function, or that of a variable as the frame holds it."""
        closure = self.body.closure
        variables = [symbol.name for symbol in closure.variables]
        targets = [symbol.name for symbol in closure.targets]
        if name in targets:
            return self.start.add(Opcode.FUNCTION, POINTER, number=targets.index(name) + 1)
        if name not in variables:
            reason = f"the address of {demangle(name)}, which has no source in the application"
            raise _NoOperation(reason)
        variable, position = self.module.variable(name), variables.index(name)
        if "thread_local" in variable.flags:
            raise _NoOperation("a thread-local variable")
        offset = closure.variables_offset + 8 * position
        slot = self.start.add(Opcode.OFFSET, POINTER, self.frame.value, number=offset)
        address = self.start.load(POINTER, slot)

        node = None
        if "dbg" in variable.metadata:
            node = self.module.metadata[variable.metadata["dbg"]].child("var")
        title = (node and node.word("name")) or demangle(closure.variables[position].symbol)
        if is_library(closure.variables[position].unit):
            title = title.removeprefix("a3d_")
        declared = node.child("type") if node else None
        self.body.hints[address.name] = Hint(title.split("::")[-1], None, declared, is_address=True)
        # An initialiser that ends in zeros makes clang spell an array as a packed struct of two.
        is_split = isinstance(variable.type, StructType) and variable.type.packed
        self.body.arrays[address.name] = set() if is_split else _leading_arrays(variable.type)
        return address

    def _direct(self, it: Instruction) -> Value:
        _require_scalar(it.type)
        kind = Opcode(it.opcode)
        args = [self._value(operand) for operand in it.operands]
        if kind in PREDICATES:
            return self.to.add(kind, it.type, *args, predicate=_predicate(it))
        flags = [flag for flag in (Qualifier.NSW, Qualifier.EXACT) if flag in it.flags]
        result = self.to.add(kind, it.type, *args, qualifier=flags[0] if flags else Qualifier.NONE)
        self.to.ops[-1].labels = list(it.labels)
        return result

    def _alloca(self, it: Instruction) -> Value:
        size: Value = Constant(I64, it.element.size)
        if it.operands:
            size = self.to.binary(Opcode.MUL, self._wide(it.operands[0], Opcode.ZEXT), size)
        pointer = self.to.add(Opcode.ALLOCATE, POINTER, size)
        self.body.arrays[pointer.name] = set() if it.operands else _leading_arrays(it.element)
        return pointer

    def _distance(self, it: Instruction) -> Value | None:
        """`p - q`, which LLVM spells as a difference of integers, divided by the element's size."""
        unit, difference = 1, it
        divides_exactly = it.opcode in ("sdiv", "ashr") and "exact" in it.flags
        if divides_exactly and (amount := known(it.operands[1])):
            unit = amount if it.opcode == "sdiv" else 1 << amount
            difference = self.definitions.get(local_name(it.operands[0]), it)
        if difference.opcode != "sub":
            return None
        sides = [self.definitions.get(local_name(side), it) for side in difference.operands]
        if any(side.opcode != "ptrtoint" for side in sides):
            return None
        pointers = [self._value(side.operands[0]) for side in sides]
        distance = self.to.add(Opcode.DISTANCE, I64, *pointers, number=unit)
        if it.type == I64:
            return distance
        return self.to.add(Opcode.TRUNC if it.type.size < 8 else Opcode.SEXT, it.type, distance)

    def _address(self, gep: Instruction) -> Value:
        pointer, kind = self._value(gep.operands[0]), gep.element
        for position, index in enumerate(gep.operands[1:]):
            self._note_arrays(pointer, kind)
            constant = known(index)
            # The first index counts whole objects, and each further one goes inside.
            if position > 0 and isinstance(kind, StructType):
                assert constant is not None
                pointer = self.to.member(pointer, kind.offsets[constant])
                kind = kind.fields[constant]
                continue
            if position > 0 and isinstance(kind, ArrayType):
                kind = kind.element
            if constant is None:
                pointer = self.to.step(pointer, self._wide(index, Opcode.SEXT), kind.size)
            elif amount := constant * kind.size:
                pointer = self.to.add(Opcode.OFFSET, POINTER, pointer, number=amount)
        self._note_arrays(pointer, kind)
        return pointer

    def _note_arrays(self, pointer: Value, pointee: Type) -> None:
        self.body.arrays.setdefault(local_name(pointer), set()).update(_leading_arrays(pointee))

    def _call(self, it: Instruction) -> Value | None:
        if it.callee is None:
            return self._indirect_call(it)
        to, name = self.to, externals.plain_name(it.callee)
        if name in _IGNORED_INTRINSICS or ".with.overflow" in it.callee:
            return None
        args = [self._value(operand) for operand in it.operands[1:]]
        if name.startswith(SUBROUTINE):
            return to.add(Opcode.CALL, VOID, *args, symbol=self.functions[name].blocks[0].label)
        if name.startswith(GIVE):
            to.set(MutableVariable(f"result {name.removeprefix(GIVE)}", args[0].type), args[0])
            return None
        if name.startswith(TAKE):
            return to.get(MutableVariable(f"result {name.removeprefix(TAKE)}", it.type))
        if name == GUARD:
            return to.add(Opcode.UNSUPPORTED, VOID, number=known(args[0]) or 0)
        if name == UNSEEN:
            return to.add(Opcode.UNSEEN, VOID, args[0], number=known(args[1]) or 0)
        if name in MATH_FUNCTIONS:
            return math_call(to, name, it, args, self.definitions)
        if name in externals.BLOCK_FUNCTIONS:
            to.add(Opcode(name), VOID, args[0], args[1], self._wide(args[2], Opcode.ZEXT))
            return args[0]
        if name in externals.ALLOCATORS:
            return self._heap_allocation(args, zeroed=name == "calloc")
        if name in externals.RELEASERS:
            return to.add(Opcode.RELEASE, VOID, args[0])
        if name == externals.BLOCK_SIZE:
            return to.add(Opcode.BLOCK_SIZE, I64, args[0])
        if name in _PREFERS_FIRST:
            return to.select(to.compare(_PREFERS_FIRST[name], *args), *args)
        if name in externals.INTEGER_FUNCTIONS:
            return self._absolute(args[0])
        if name == "fshl" and 0 < (places := known(args[2]) or 0) < 8 * it.type.size:
            return self._funnel_shift(args[0], args[1], places)
        if name == "trap":
            raise _NoOperation("a path that ends in __builtin_trap")
        raise _NoOperation(f"a call to {demangle(it.callee)}, which has no hardware form")

    def _indirect_call(self, it: Instruction) -> Value:
        if not isinstance(it.operands[0], Local | Constant):
            raise _NoOperation("inline assembly")
        if not self.follow_unseen:
            raise _NoOperation(
                "a call through a pointer to a function that was not recorded or cannot be hardware"
            )
        return self.to.add(Opcode.OPAQUE, it.type)

    def _heap_allocation(self, args: list[Value], zeroed: bool) -> Value:
        size = self.to.binary(Opcode.MUL, args[0], args[1]) if zeroed else args[0]
        pointer = self.to.add(Opcode.ALLOCATE, POINTER, size, qualifier=Qualifier.HEAP)
        if zeroed:
            self.body.zeroed.add(pointer.name)
            self.to.add(Opcode.MEMSET, VOID, pointer, Constant(I8, 0), size)
        return pointer

    def _absolute(self, number: Value) -> Value:
        zero = Constant(number.type, 0)
        is_negative = self.to.compare(SLT, number, zero)
        return self.to.select(is_negative, self.to.binary(Opcode.SUB, zero, number), number)

    def _funnel_shift(self, high: Value, low: Value, places: int) -> Value:
        """LLVM rotates the subject of a switch whose cases are all multiples of a power of two."""
        to, kind = self.to, high.type
        assert isinstance(kind, IntType)
        upper = to.binary(Opcode.SHL, high, Constant(kind, places))
        lower = to.binary(Opcode.LSHR, low, Constant(kind, kind.bits - places))
        return to.binary(Opcode.OR, upper, lower)

    def _checked_product(self, it: Instruction) -> Value:
        """The size of `new T[n]`, which is a product with an overflow flag."""
        call = self.definitions.get(local_name(it.operands[0]))
        if call is None or call.callee != "llvm.umul.with.overflow.i64":
            raise _NoOperation("a struct value that could not be taken apart")
        factors = [self._value(operand) for operand in call.operands[1:]]
        for factor in factors:
            is_small = self.to.compare(ULT, factor, Constant(I64, 1 << 31))
            self.to.require(is_small, "a huge allocation")
        asks_for_flag = it.indices[0] == 1
        return Constant(I1, 0) if asks_for_flag else self.to.add(Opcode.MUL, I64, *factors)

    def _hint(self, record: Instruction) -> None:
        """Note which source variable a value is, by a debug record."""
        variable = self.module.metadata[record.metadata["variable"]]
        name, value = variable.word("name"), local_name(record.operands[0])
        place = self.module.location(record)
        if not (name and value and place):
            return
        is_whole = not record.indices
        # Parameters, fragments and a library's variables only suggest a name.
        is_users_local = (
            is_whole
            and not variable.number("arg")
            and not name.startswith("_")
            and place.file.startswith(self.body.closure.root)
        )
        hint = Hint(
            name,
            identity=(record.metadata["variable"], place.caller) if is_users_local else None,
            declared=variable.child("type") if is_whole else None,
            is_address=record.opcode == "dbg_declare",
        )
        old = self.body.hints.get(value)
        if old is None or (is_users_local and old.identity is None and not old.is_address):
            self.body.hints[value] = hint


def _require_scalar(kind: Type) -> None:
    if kind not in _SCALARS and not (isinstance(kind, IntType) and kind.bits <= MAX_BITS):
        raise _NoOperation(_in_words(kind))


def _in_words(kind: Type) -> str:
    """A value of a type that hardware lacks."""
    if is_vector(kind):
        return "an operation on a whole vector that has no form for single lanes"
    if isinstance(kind, IntType):
        return f"an integer of {kind.bits} bits"
    if isinstance(kind, ArrayType | StructType):
        return "a struct value that could not be taken apart"
    return f"a value of type {_C_NAMES.get(spell(kind), spell(kind))}"


def _lower_switch(to: BodyBuilder, label: str, switch: Instruction) -> None:
    """End the block `label` with a chain of tests that has one edge to each target."""
    subject, *values = switch.operands
    default, *targets = switch.labels
    cases: dict[str, list[Value]] = {}
    for value, target in zip(values, targets, strict=True):
        if target != default:
            cases.setdefault(target, []).append(value)
    current = label
    for target, values in cases.items():
        test, *others = [to.compare(EQ, subject, value) for value in values]
        for other in others:
            test = to.binary(Opcode.OR, test, other)
        following = to.body.fresh()
        to.branch([target, following], test)
        to.body.relabel([target], label, current)
        to.start_block(following)
        current = following
    to.branch([default])
    to.body.relabel([default], label, current)
