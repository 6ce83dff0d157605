"""Editing a module without reading or printing more of it than changes.

A C++ unit has megabytes of IR, and an edit touches a few lines. So the editor keeps the text, and
notes each edit against the row that the reader gave to an instruction or a function. Rows never
move, so edits can be made in any order, and all that was read from the module stays valid.

    editor = ModuleEditor(module)                    define void @f() {
    code = IrBuilder()                               entry:
    code.call(editor.declare("notice"))                call void @notice()    ; new
    editor.insert_at_entry(function, code)             ret void
    text = editor.text()                             }
                                                     declare void @notice()   ; new
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from a3d.llvm.builder import IrBuilder, symbol
from a3d.llvm.metadata import with_string_field
from a3d.llvm.model import Function, Global, Instruction, Local
from a3d.llvm.module import LINKAGES, LOCAL_LINKAGES, Module
from a3d.llvm.spelling import (
    BRANCH_TARGETS,
    CALLEES,
    GLOBALS,
    NAME,
    quoted,
    replace_names,
    spell_operand,
    spell_value,
)
from a3d.llvm.tokens import name_of
from a3d.llvm.types import VOID, Type, spell

_ATTACHMENT = re.compile(r'("[^"]*")|,? ![\w.]+ !\d+')
_IMPLICIT_COMDAT = re.compile(r'"[^"]*"|(?<= )(comdat)(?=[ ,]|$)')
_VISIBILITY = frozenset({"dso_local", "hidden", "protected"})


@dataclass(frozen=True)
class _Header:
    """The first line of a definition: `define PREFIX @NAME PARAMETERS SUFFIX {`."""

    prefix: list[str]
    name: str
    parameters: str
    suffix: list[str]

    def __str__(self) -> str:
        signature = f"@{quoted(self.name)}{self.parameters}"
        return " ".join(["define", *self.prefix, signature, *self.suffix, "{"])

    def with_linkage(self, linkage: str) -> "_Header":
        prefix = [word for word in self.prefix if word not in LINKAGES]
        suffix = self.suffix
        if linkage in LOCAL_LINKAGES:
            # A local symbol may have no visibility, and the linker must not drop it with a group.
            prefix = [word for word in prefix if word not in _VISIBILITY]
            suffix = [word for word in suffix if not word.startswith("comdat")]
        return replace(self, prefix=[linkage, *prefix], suffix=suffix)


class ModuleEditor:
    """The edits to one module, which itself stays as it is."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._lines = list(module.lines)
        self._replaced: dict[int, list[str]] = {}
        """By row, the new lines that take its place, if any."""
        self._inserted: dict[int, list[str]] = {}
        """By row, the new lines that come before it."""
        self._appended: list[str] = []
        self._new_symbols: set[str] = set()

    def text(self) -> str:
        """The edited module as text."""
        pieces, start = [], 0
        for row in sorted(self._inserted.keys() | self._replaced.keys()):
            pieces += self._lines[start:row]
            pieces += self._inserted.get(row, [])
            pieces += self._replaced.get(row, [self._lines[row]])
            start = row + 1
        return "\n".join([*pieces, *self._lines[start:], *self._appended, ""])

    def finish(self) -> Module:
        """The edited module, read afresh."""
        return Module(self.text())

    # Instructions

    def insert_before(self, it: Instruction, code: IrBuilder) -> None:
        """Put code before an instruction, and after any that was put there earlier."""
        self._insert(it.row, code)

    def insert_at_entry(self, function: Function, code: IrBuilder) -> None:
        """Put code before all else in a function."""
        first = function.blocks[0].instructions[0]
        self._inserted.setdefault(first.row, [])[:0] = code.lines

    def append_blocks(self, function: Function, code: IrBuilder) -> None:
        """Put whole blocks at the end of a function."""
        self._insert(self.module.body_rows(function.name).stop, code)

    def replace(self, it: Instruction, code: IrBuilder) -> None:
        """Put code in the place of an instruction. It must define the same result."""
        for row in it.rows:
            self._replaced[row] = []
        self._replaced[it.row] += code.lines

    def redirect(self, terminator: Instruction, old: str, new: str) -> None:
        """Make a terminator go to the block `new` wherever it went to `old`."""
        for row in terminator.rows:
            self._lines[row] = replace_names(BRANCH_TARGETS, self._lines[row], {old: new})

    def call_through(self, call: Instruction, dispatcher: Global) -> None:
        """Turn the indirect call `%f(x)` into `dispatcher(%f, x)`."""
        pointer = call.operands[0]
        assert isinstance(pointer, Local)
        line = self._lines[call.row]
        callee = next(
            match
            for match in re.finditer(rf"(%{NAME})\(", line)
            if name_of(match[1]) == pointer.name
        )
        separator = ", " if len(call.operands) > 1 else ""
        opening = f"{spell_value(dispatcher)}({spell_operand(pointer)}{separator}"
        self._lines[call.row] = line[: callee.start()] + opening + line[callee.end() :]

    # New symbols

    def declare(
        self,
        name: str,
        returns: Type = VOID,
        parameters: Iterable[Type] = (),
        attributes: Sequence[str] = (),
    ) -> Global:
        """Declare a function, unless the module has it already."""
        if name not in self._new_symbols and name not in self.module.function_rows:
            types = ", ".join(map(spell, parameters))
            signature = f"{spell(returns)} @{quoted(name)}({types})"
            self._add(name, " ".join(["declare", signature, *attributes]))
        return symbol(name)

    def declare_variable(self, name: str, kind: Type) -> Global:
        """Declare a variable that another module defines, unless that has been done."""
        if name not in self._new_symbols:
            self._add(name, f"@{quoted(name)} = external global {spell(kind)}")
        return symbol(name)

    def declare_thread_local(self, name: str, kind: Type) -> Global:
        """Declare a thread-local variable that another module defines."""
        return self._add(name, f"@{quoted(name)} = external thread_local global {spell(kind)}")

    def define(
        self,
        name: str,
        returns: Type,
        parameters: Iterable[Local],
        code: IrBuilder,
        linkage: str = "external",
        subprogram: int | None = None,
    ) -> Global:
        """Add a function. `subprogram` is its `!dbg` node, which no other function may have."""
        declared = ", ".join(map(spell_operand, parameters))
        suffix = [] if subprogram is None else ["!dbg", f"!{subprogram}"]
        header = _Header([linkage, spell(returns)], name, f"({declared})", suffix)
        return self._add(name, str(header), *code.lines, "}")

    def add_initialiser(self, name: str, function: Global, priority: int) -> None:
        """Have a function run when the program loads, through a pointer called `name`.

        A section of its own does this without a change to the module's `llvm.global_ctors`.
        """
        placement = f'section ".init_array.{priority:05}", align 8'
        self._add(name, f"@{quoted(name)} = hidden global {spell_operand(function)}, {placement}")

    # Existing symbols

    def rename(self, names: Mapping[str, str]) -> None:
        """Give functions and variables new names. Code that this editor added is left alone."""
        self._substitute(GLOBALS, range(len(self._lines)), names)
        self._new_symbols.update(names.values())
        for name in names:
            self._keep_comdat(name)

    def replace_uses(self, names: Mapping[str, str]) -> None:
        """Use other symbols in the place of some, which themselves remain."""
        self._substitute(GLOBALS, range(len(self._lines)), names)
        for old, new in names.items():
            row = self.module.symbol_row(old)
            if row is not None:
                # The first name in a definition or a declaration is its own.
                own = f"@{quoted(new)}"
                self._lines[row] = self._lines[row].replace(own, f"@{quoted(old)}", 1)

    def replace_callees(self, names: Mapping[str, str]) -> None:
        """Make direct calls go to other functions. An address that is taken stays the same."""
        for function in self.module.definitions():
            self._substitute(CALLEES, self.module.body_rows(function), names)

    def set_linkage(self, function: str, linkage: str) -> None:
        """Change the linkage of a function that is defined here."""
        row = self.module.function_rows[function]
        self._lines[row] = str(self._header(row).with_linkage(linkage))

    def interpose(self, function: Function, moved: str, code: IrBuilder) -> None:
        """Move a function's body to the internal function `moved`, and put `code` in its place.

        Callers everywhere then reach `code`, which has the same parameters and attributes.
        """
        header = self._header(function.row)
        self._lines[function.row] = str(replace(header.with_linkage("internal"), name=moved))
        self._new_symbols.add(moved)
        # The personality and the metadata come last, and belong to the body.
        suffix = []
        for word in header.suffix:
            if word == "personality" or word.startswith("!"):
                break
            suffix.append(word)
        self._add(function.name, str(replace(header, suffix=suffix)), *code.lines, "}")

    # Metadata

    def strip_metadata(self, function: Function) -> None:
        """Remove a function's debug records, and every attachment of it and of its instructions."""
        for row in (function.row, *self.module.body_rows(function.name)):
            if self._lines[row].lstrip().startswith("#dbg_"):
                self._replaced[row] = []
            else:
                self._lines[row] = _ATTACHMENT.sub(lambda match: match[1] or "", self._lines[row])

    def set_string_field(self, node: int, field: str, text: str) -> None:
        """Change a field of a metadata node, such as the `name` of a variable."""
        row = self.module.metadata.rows[node]
        self._lines[row] = with_string_field(self._lines[row], field, text)

    def _insert(self, row: int, code: IrBuilder) -> None:
        self._inserted.setdefault(row, []).extend(code.lines)

    def _add(self, name: str, *lines: str) -> Global:
        self._new_symbols.add(name)
        self._appended += lines
        return symbol(name)

    def _substitute(
        self, pattern: re.Pattern[str], rows: Iterable[int], names: Mapping[str, str]
    ) -> None:
        if not names:
            return
        for row in rows:
            if "@" in self._lines[row]:
                self._lines[row] = replace_names(pattern, self._lines[row], names)

    def _keep_comdat(self, name: str) -> None:
        """A bare `comdat` means the group of the symbol's own name, so it must now name that."""
        row = self.module.symbol_row(name)
        if row is not None:
            explicit = f"comdat(${quoted(name)})"
            self._lines[row] = _IMPLICIT_COMDAT.sub(
                lambda match: explicit if match[1] else match[0], self._lines[row]
            )

    def _header(self, row: int) -> _Header:
        words = self.module.tokens(self._lines[row].removesuffix("{"))
        words.expect("define")
        groups = words.groups()
        at = next(index for index, group in enumerate(groups) if group.startswith("@"))
        return _Header(groups[:at], name_of(groups[at]), groups[at + 1], groups[at + 2 :])
