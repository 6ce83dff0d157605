"""A whole body as the inside of a C++ function.

`variables` leaves SSA form, `expressions` prints each block's operations, `structure` nests the
blocks, `declarations` declares the variables, and `render` writes the lines.
"""

import sys
from pathlib import Path

from a3d.extraction.emit.declarations import declare
from a3d.extraction.emit.expressions import Expressions
from a3d.extraction.emit.render import Renderer
from a3d.extraction.emit.statements import END, OutEdge, PrintedBlock, SimpleStatement
from a3d.extraction.emit.structure import structure
from a3d.extraction.emit.style import Style
from a3d.extraction.emit.syntax import Expr, Rank
from a3d.extraction.emit.variables import Variables
from a3d.extraction.ir.body import Body, Op
from a3d.extraction.ir.opcodes import Opcode
from a3d.llvm.types import FloatType, Type

_RECURSION_LIMIT = 20_000
"""Each case of a switch nests the next."""


def function_body(body: Body, style: Style) -> str:
    """The statements, indented by one level."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    printer = _Printer(body, style)
    blocks = {label: printer.block(label) for label in body.blocks}
    phis = [phi for phi in body.ops_of(Opcode.PHI) if not isinstance(phi.type, FloatType)]
    statements = structure(blocks, counters={printer.variables.of[phi.name].name for phi in phis})
    declare(statements, printer.types)
    renderer = Renderer(body.closure, style)
    renderer.block(statements, depth=1)
    return "\n".join(renderer.lines)


def _assignment(target: str, value: Expr, kind: Type) -> str:
    """`x = x + 1` is written `x++`, and `x = x + y` is `x += y`."""
    if value.parts and value.parts[0].text == target and value.rank <= Rank.BITS:
        _, operator, right = value.parts
        is_sum = operator in ("+", "-")
        if is_sum and right.number == 1:
            return f"{target}{operator}{operator}"
        if is_sum or not isinstance(kind, FloatType):
            return f"{target} {operator}= {right.text}"
    return f"{target} = {value.text}"


class _Printer:
    def __init__(self, body: Body, style: Style) -> None:
        self.body, self.style = body, style
        self.variables = Variables(body, style)
        self.print = Expressions(self.variables, style)
        self.types = {variable.name: variable.type for variable in self.variables.of.values()}

    def block(self, label: str) -> PrintedBlock:
        *ops, last = self.body.blocks[label]
        lines = [
            self._line(op)
            for op in ops
            if op.kind is not Opcode.PHI and op.name not in self.variables.inlined
        ]
        exits = [OutEdge(target, self._copies(label, target)) for target in last.labels]
        condition = self.print.value(last.args[0]) if last.args else None
        return PrintedBlock(lines, condition, exits or [OutEdge(END)], last.place)

    def _line(self, op: Op) -> SimpleStatement:
        if op.kind in (Opcode.STORE, Opcode.WRITE):
            target = self.print.location(op)
            value = self.print.assigned(op.args[0], target.type)
            return SimpleStatement(_assignment(target.text, value, op.args[0].type), op.place)
        if variable := self.variables.of.get(op.name):
            text = _assignment(variable.name, self.print.operation(op), op.type)
            return SimpleStatement(text, op.place, assigns=variable.name)
        if op.kind is Opcode.RELEASE:
            return SimpleStatement(f"release({self.print.released(op).text})", op.place)
        argument = self.print.value(op.args[0]).text
        if self.style.storages is None:
            text = f"require({argument}, {op.number})"
        else:
            status = "a3d::INDEX" if op.kind is Opcode.CHECK else "a3d::PATH"
            text = f"a3d::require({argument}, {status})"
        guard = self.body.guards[op.number]
        note = f"{Path(guard.file).name}:{guard.line}: {guard.reason}"
        return SimpleStatement(text, op.place, note=note)

    def _copies(self, source: str, target: str) -> list[SimpleStatement]:
        """Sequentialise the parallel copy that the phis of an edge make."""
        waiting: dict[str, str] = {}
        for phi in self.body.phis(target):
            variable = self.variables.of[phi.name]
            value = self.print.assigned(phi.args[phi.labels.index(source)], variable.type).text
            if value != variable.name:
                waiting[variable.name] = value
        lines = []
        while waiting:
            name = next((name for name in waiting if name not in waiting.values()), None)
            if name is None:
                # Only cycles are left, as in a swap. A spare variable breaks one.
                name = next(iter(waiting))
                spare = self.style.names.take(f"old_{name}")
                self.types[spare] = self.types[name]
                lines.append(SimpleStatement(f"{spare} = {name}", assigns=spare))
                waiting = {key: spare if value == name else value for key, value in waiting.items()}
            lines.append(SimpleStatement(f"{name} = {waiting.pop(name)}", assigns=name))
        return lines
