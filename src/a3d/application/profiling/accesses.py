"""What a function reads and writes, as far as its unoptimised IR shows at a glance.

In that IR every variable has a stack slot. An address is described by the variables that it is
computed from, without regard to the order of the statements:

    out[row + x] = in[x - 1];        a write of `out` from {out, row, y, x}, since row = y * n
                                     a read of `in` from {in, x}, displaced in {x}

The accesses of a callee are restated in its caller's terms. None of this is a proof: it feeds an
estimate, and the engine makes its own analysis of the kernel that is chosen.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from a3d.compiler.graphs import reachable
from a3d.llvm.instructions import CASTS
from a3d.llvm.model import (
    Constant,
    ConstantExpression,
    Function,
    Global,
    Instruction,
    Value,
    local_name,
)
from a3d.llvm.types import POINTER, FloatType, IntType

_FEW_BUFFERS = 4
"""An index such as `step % 2` goes round a few buffers, and does not tell iterations apart."""
_DEEPEST = 12


@dataclass(frozen=True)
class Access:
    """A load or a store. Its names are those of the function's values, or `@` and a global's."""

    kind: Literal["read", "write", "sum"]
    """A sum adds to what was there. Its own load is not listed."""
    base: str
    """The variable that holds the data, or from which pointers lead to it."""
    path: tuple[object, ...]
    """The members and pointers that are followed from there. They tell a struct's arrays apart."""
    sources: frozenset[str] = frozenset()
    """All that the address is computed from."""
    displaced: frozenset[str] = frozenset()
    """The sources of a variable to which a constant is added, as in `a[i - 1]`."""
    indirect: frozenset[str] = frozenset()
    """The sources of an index that is itself loaded from an array, as in `a[b[i]]`."""
    sweeps: bool = False
    """Whether it stands for a callee's accesses to many elements."""
    only_adds: Literal["integers", "doubles"] | None = None
    """What a sum adds, if neither the old value nor the new one is used for anything else."""


class Accesses:
    """Those of one function. `of_callee` gives those of a function that it calls, if known."""

    def __init__(self, function: Function, of_callee: Callable[[str], "Accesses | None"]) -> None:
        self.parameters = [each.value.name for each in function.parameters]
        self.definitions = {it.result: it for it in function.instructions() if it.result}
        self.stored = defaultdict[str, list[Value]](list)
        """By stack slot, the values that are put there."""
        self._of_callee = of_callee
        self._inputs: dict[str, list[str]] = {name: [] for name in self.parameters}
        for name, it in self.definitions.items():
            operands = [] if _goes_round(it) else it.operands
            self._inputs[name] = [used for used in map(local_name, operands) if used]
        for it in function.instructions():
            if it.opcode == "store" and self.is_slot(slot := local_name(it.operands[1])):
                self.stored[slot].append(it.operands[0])
                self._inputs[slot] += filter(None, [local_name(it.operands[0])])
        self._sources: dict[str, frozenset[str]] = {}
        self._uses = Counter(
            local_name(operand) for it in function.instructions() for operand in it.operands
        )
        self._sum_loads = {load for it in function.instructions() if (load := self._summed(it))}
        self.by_block = {
            block.label: {each for it in block.instructions for each in self._of(it)}
            for block in function.blocks
        }
        self.visible = {
            self._restricted(each, frozenset(self.parameters))
            for accesses in self.by_block.values()
            for each in accesses
            if not self.is_slot(each.base)
        }
        """Those that a caller can see, in terms of the parameters."""

    def is_slot(self, name: str) -> bool:
        """Whether a name is that of a local variable."""
        return name in self.definitions and self.definitions[name].opcode == "alloca"

    def sources(self, value: Value) -> frozenset[str]:
        """All the values and variables that one is computed from."""
        name = local_name(value)
        if name not in self._inputs:
            return frozenset()
        if name not in self._sources:
            self._sources[name] = frozenset([name, *reachable([name], self._inputs)])
        return self._sources[name]

    def expression(self, value: Value) -> Iterator[Instruction]:
        """The instructions that compute a value within its statement."""
        it = self.definitions.get(local_name(value))
        if it and it.opcode != "alloca":
            yield it
            for operand in it.operands if it.opcode != "phi" else ():
                yield from self.expression(operand)

    def loaded_slot(self, value: Value) -> str:
        """The local variable that a value is a copy of, if any."""
        it = self.definitions.get(local_name(value))
        if it and it.opcode in CASTS:
            return self.loaded_slot(it.operands[0])
        slot = local_name(it.operands[0]) if it and it.opcode == "load" else ""
        return slot if self.is_slot(slot) else ""

    def _of(self, it: Instruction) -> Iterable[Access]:
        callee = it.callee or ""
        if it.opcode == "load" and it not in self._sum_loads:
            return [self._access("read", it.operands[0])]
        if load := self._summed(it):
            return [self._sum(load, it)]
        if it.opcode == "store":
            return [self._access("write", it.operands[1])]
        if callee.startswith(("llvm.memset", "llvm.memcpy", "llvm.memmove")):
            return [replace(self._access("write", it.operands[1]), sweeps=True)]
        if callee and (inner := self._of_callee(callee)):
            arguments = dict(zip(inner.parameters, it.operands[1:], strict=False))
            return [self._restated(each, arguments) for each in inner.visible]
        return []

    def _access(self, kind: Literal["read", "write", "sum"], address: Value) -> Access:
        base, path = self._base(address)
        displaced = self._displaced(address)
        return Access(kind, base, path, self.sources(address), displaced, self._indirect(address))

    def _sum(self, load: Instruction, store: Instruction) -> Access:
        access = self._access("sum", store.operands[1])
        if any(self._uses[local_name(value)] > 1 for value in (load.value, store.operands[0])):
            return access
        if isinstance(load.type, IntType):
            return replace(access, only_adds="integers")
        return replace(access, only_adds="doubles" if load.type == FloatType(64) else None)

    def _restated(self, access: Access, arguments: dict[str, Value]) -> Access:
        def through(names: frozenset[str], of: Callable[[Value], frozenset[str]]) -> frozenset[str]:
            return frozenset().union(*(of(arguments[name]) for name in names & arguments.keys()))

        base, path = access.base, access.path
        if base in arguments:
            base, start = self._base(arguments[base])
            path = (*start, *path)
        elif not base.startswith("@"):
            base = ""
        displaced = through(access.displaced, self.sources)
        indirect = through(access.indirect, self.sources)
        return Access(
            access.kind,
            base,
            path,
            sources=through(access.sources, self.sources),
            displaced=displaced | through(access.sources, self._displaced),
            indirect=indirect | through(access.sources, self._indirect),
            sweeps=access.sweeps,
            only_adds=access.only_adds,
        )

    def _restricted(self, access: Access, names: frozenset[str]) -> Access:
        moves = any(len(self.stored.get(name, ())) > 1 for name in access.sources)
        return replace(
            access,
            sweeps=access.sweeps or moves,
            sources=access.sources & names,
            displaced=access.displaced & names,
            indirect=access.indirect & names,
        )

    def _base(self, address: Value, depth: int = 0) -> tuple[str, tuple[object, ...]]:
        if isinstance(address, ConstantExpression):
            return self._base(address.instruction.operands[0], depth)
        if isinstance(address, Global):
            return f"@{address.name}", ()
        name = local_name(address)
        it = self.definitions.get(name)
        if not it or it.opcode == "alloca" or depth > _DEEPEST:
            return name, ()
        if slot := self.loaded_slot(address):
            # A pointer that moves is still known by where it started.
            values = self.stored.get(slot)
            return self._base(values[0], depth + 1) if values else (f"*{slot}", ())
        # An accessor, such as `operator[]`, is taken to return a part of its object.
        operands = it.operands[1:] if it.opcode in ("call", "invoke") else it.operands
        pointer = next((each for each in operands if each.type == POINTER), None)
        if pointer is None:
            return name, ()
        base, path = self._base(pointer, depth + 1)
        is_member = it.opcode == "getelementptr" and len(it.operands) > 2
        if is_member and isinstance(last := it.operands[-1], Constant):
            path = (*path, last.value)
        elif it.opcode == "load":
            path = (*path, "*")
        return base, path

    def _displaced(self, address: Value) -> frozenset[str]:
        found: frozenset[str] = frozenset()
        for it in self.expression(address):
            is_step = it.opcode in ("add", "sub") and isinstance(it.operands[1], Constant)
            if is_step and self.loaded_slot(it.operands[0]):
                found |= self.sources(it.operands[0])
        return found

    def _indirect(self, address: Value) -> frozenset[str]:
        found: frozenset[str] = frozenset()
        pending, seen = [address], set()
        while pending:
            for it in self.expression(pending.pop()):
                if it.opcode != "load" or it.type == POINTER:
                    continue
                slot = self.loaded_slot(it.value)
                if not slot:
                    found |= self.sources(it.operands[0])
                elif slot not in seen and not self._is_stepped(slot):
                    seen.add(slot)
                    pending += self.stored.get(slot, [])
        return found

    def _is_stepped(self, slot: str) -> bool:
        """Whether it counts through a range, wherever that starts."""
        values = self.stored.get(slot, [])
        updates = (self.definitions.get(local_name(value)) for value in values)
        return any(
            it and it.opcode == "add" and self.loaded_slot(it.operands[0]) == slot for it in updates
        )

    def _summed(self, store: Instruction) -> Instruction | None:
        """For `x = x + y`, the load of `x`."""
        if store.opcode != "store":
            return None
        place = self._spelling(store.operands[1])
        terms = [store.operands[0]]
        while terms:
            it = self.definitions.get(local_name(terms.pop()))
            if not it:
                continue
            if it.opcode == "load" and self._spelling(it.operands[0]) == place:
                return it
            if it.opcode in ("add", "fadd") or it.opcode in CASTS:
                terms += it.operands
            elif it.opcode in ("sub", "fsub"):
                terms.append(it.operands[0])
            elif (it.callee or "").startswith("llvm.fmuladd"):
                terms.append(it.operands[3])
        return None

    def _spelling(self, value: Value) -> object:
        """Equal for two values that are written the same in the source."""
        it = self.definitions.get(local_name(value))
        if isinstance(value, ConstantExpression):
            it = value.instruction
        if not it or it.opcode in ("alloca", "phi"):
            return value
        return it.opcode, *map(self._spelling, it.operands)


def _goes_round(it: Instruction) -> bool:
    if it.opcode not in ("srem", "urem", "and"):
        return False
    return isinstance(it.operands[1], Constant) and 0 < it.operands[1].value <= _FEW_BUFFERS
