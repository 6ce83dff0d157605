"""An estimate of dependence analysis: whether a loop's iterations look independent.

for (i ...) y[i] = f(x[i]);             yes: each iteration writes a place of its own
for (i ...) total += x[i];              yes: only a sum, or a least or a greatest value
for (i ...) count[bin[i]]++;            yes: a scatter that only adds; of doubles, under a tolerance
for (t ...) step(grid);                 no: every iteration writes the same places
for (i ...) x[i] = x[i - 1] * a;        no: a recurrence through memory
for (i ...) x[i] = s = s * a + c;       no: a recurrence through a variable
for (i ...) at[i] = count[bin[i]]++;    no: any other scatter
"""

from collections.abc import Collection

from a3d.application.profiling.accesses import Access, Accesses
from a3d.application.profiling.code import HotCode, Routine
from a3d.llvm.instructions import CASTS
from a3d.llvm.model import Instruction, local_name
from a3d.llvm.nests import FunctionGraph

_PARALLEL = ("omp.inner.for.cond", "block_loop", "thread_loop")
"""The headers of OpenMP's loops, and of those into which a CUDA grid is translated."""
_REDUCING = frozenset({"add", "fadd", "sub", "fsub", "or", "select", "phi", "icmp", "fcmp", "call"})
"""What a reduction's variable may pass through on its way back to itself."""


class Independence:
    """Answers for the loops of some code. Under a tolerance, sums of doubles may be reordered."""

    def __init__(self, code: HotCode, has_tolerance: bool) -> None:
        self._code = code
        self._order_free = {"integers", "doubles"} if has_tolerance else {"integers"}
        self._accesses: dict[Routine, Accesses | None] = {}

    def holds(self, routine: Routine, header: str, labels: Collection[str]) -> bool:
        """Whether the iterations of a natural loop could run side by side."""
        if header.startswith(_PARALLEL):
            return True
        accesses = self._accesses_of(routine)
        assert accesses
        graph = self._code.graph(routine)
        return _Loop(graph, accesses, header, labels, self._order_free).is_independent()

    def _accesses_of(self, routine: Routine | None) -> Accesses | None:
        if routine is None:
            return None
        if routine not in self._accesses:
            self._accesses[routine] = None  # What a recursive call finds.
            self._accesses[routine] = Accesses(
                self._code.graph(routine).function,
                lambda symbol: self._accesses_of(self._code.find(symbol, routine.unit)),
            )
        return self._accesses[routine]


class _Loop:
    def __init__(
        self,
        graph: FunctionGraph,
        accesses: Accesses,
        header: str,
        labels: Collection[str],
        order_free: Collection[str],
    ) -> None:
        self._order_free = order_free
        self._graph, self._values, self._header, self._labels = graph, accesses, header, labels
        self._instructions = [it for label in labels for it in graph.blocks[label]]
        self._accesses = {each for label in labels for each in accesses.by_block[label]}
        self._counters = self._find_counters()

    def is_independent(self) -> bool:
        writes = (each for each in self._accesses if each.kind != "read")
        return bool(self._counters) and all(map(self._is_harmless, writes))

    def _find_counters(self) -> set[str]:
        """The induction variables: those that are stepped where the loop goes round."""
        values, counters = self._values, set()
        for label in self._labels:
            if label != self._header and self._header not in self._graph.edges[label]:
                continue
            for it in self._graph.blocks[label]:
                if it.opcode == "store":
                    slot = local_name(it.operands[1])
                    step = values.definitions.get(local_name(it.operands[0]))
                    is_step = step and step.opcode in ("add", "sub", "getelementptr")
                    if step and is_step and values.loaded_slot(step.operands[0]) == slot:
                        counters.add(slot)
                elif it.callee and label.startswith("for.inc"):  # An iterator's `operator++`.
                    counters.update(map(local_name, it.operands[1:2]))
        return counters

    def _is_harmless(self, write: Access) -> bool:
        if write.base in self._counters:
            return True
        if self._values.is_slot(write.base):
            if self._is_used_only_here(write.base) and write.base not in self._values.stored:
                return True
            if write.base in self._values.stored:
                return not self._is_carried(write.base) or self._is_reduction(write.base)
        reads = [
            each
            for each in self._accesses
            if each.kind == "read" and (each.base, each.path) == (write.base, write.path)
        ]
        if not write.sources & self._counters:
            # Only a single flag that is set, or a single total that is added to, does no harm.
            moves = any(map(self._is_changed, write.sources - {write.base}))
            return not (moves or write.sweeps or reads)
        if write.indirect & self._counters:
            return self._is_only_added_to(write)
        return all(self._moves_alike(write, each) for each in reads)

    def _is_only_added_to(self, write: Access) -> bool:
        """Whether all that the loop does to an array is to add terms whose order is free."""
        array = write.base, write.path
        accesses = (each for each in self._accesses if (each.base, each.path) == array)
        return all(each.only_adds in self._order_free for each in accesses)

    def _is_changed(self, name: str) -> bool:
        """Whether the loop itself changes a variable, as an inner loop does its counter."""
        return any(each.base == name and each.kind != "read" for each in self._accesses)

    def _moves_alike(self, write: Access, read: Access) -> bool:
        if read.indirect & self._counters:
            return False
        return read.displaced & self._counters == write.displaced & self._counters

    def _is_used_only_here(self, slot: str) -> bool:
        outside = self._graph.blocks.keys() - self._labels
        others = (it for label in outside for it in self._graph.blocks[label])
        return not any(
            slot in map(local_name, it.operands) for it in others if not it.is_debug_record
        )

    def _is_carried(self, slot: str) -> bool:
        """Whether an iteration can read a variable before it has written it."""
        pending, seen = [self._header], set()
        while pending:
            label = pending.pop()
            if label in seen or label not in self._labels:
                continue
            seen.add(label)
            first = next((it for it in self._graph.blocks[label] if _uses(it, slot)), None)
            if first is None:
                pending += self._graph.edges[label]
            elif first.opcode != "store":
                return True
        return False

    def _is_reduction(self, slot: str) -> bool:
        """Whether a variable's value flows only back into it, through sums and comparisons."""
        loads = (it for it in self._instructions if _uses(it, slot) and it.opcode != "store")
        pending, seen = list(loads), set()
        while pending:
            it = pending.pop()
            if it in seen or it.opcode == "br":
                continue
            seen.add(it)
            if it.opcode == "store":
                if local_name(it.operands[1]) != slot:
                    return False
            elif it.opcode == "load" or it.opcode in _REDUCING or it.opcode in CASTS:
                is_product = (it.callee or "").startswith("llvm.fmuladd") and any(
                    self._values.loaded_slot(factor) == slot for factor in it.operands[1:3]
                )
                if is_product or not it.result or (it.callee and _uses(it, slot)):
                    return False
                pending += (user for user in self._instructions if _uses(user, it.result))
            else:
                return False
        return True


def _uses(it: Instruction, name: str) -> bool:
    return not it.is_debug_record and name in map(local_name, it.operands)
