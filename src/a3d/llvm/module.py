"""A whole module. Functions and variables are read on demand, since a C++ unit has thousands."""

import re
from collections import Counter
from collections.abc import Iterable

from a3d.llvm.instructions import read_instruction
from a3d.llvm.metadata import Location, Metadata
from a3d.llvm.model import (
    BasicBlock,
    Function,
    GlobalVariable,
    Instruction,
    Local,
    Parameter,
    Verbatim,
)
from a3d.llvm.spelling import CALLEES, GLOBALS, LOCALS, NAME, find_names
from a3d.llvm.tokens import Tokens, name_of
from a3d.llvm.types import POINTER, Type

LOCAL_LINKAGES = frozenset({"internal", "private"})
REPLACEABLE_LINKAGES = frozenset(
    {"linkonce", "linkonce_odr", "weak", "weak_odr", "available_externally"}
)
"""Those of a definition for which the linker may take another."""
LINKAGES = (
    LOCAL_LINKAGES | REPLACEABLE_LINKAGES | {"external", "extern_weak", "common", "appending"}
)

_SYMBOL = re.compile(rf"@{NAME}")
_LABEL = re.compile(rf"({NAME}):")
_DEFINITION = re.compile(rf"([%@]{NAME}) = (.*)")
_ALIAS = re.compile(r"(\w+ )*(alias|ifunc) ")
_CONTINUES = re.compile(r" {4}(?!#dbg_)|  \]")
"""A line that belongs to the instruction above, such as a case of a switch."""


class Module:
    """The text of a module, indexed by name. A row is a position in `lines`."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.function_rows: dict[str, int] = {}
        self.variable_rows: dict[str, int] = {}
        self.aliases: dict[str, str] = {}
        """The symbol that each alias stands for."""
        self._alias_rows: dict[str, int] = {}
        self._type_texts: dict[str, str] = {}
        self._types: dict[str, Type] = {}
        self._functions: dict[str, Function] = {}
        self._attributes: dict[str, str] = {}
        self._target: list[str] = []
        self._flags = ""
        node_rows = {}
        for row, line in enumerate(self.lines):
            first = line[:1]
            if first in ("", " ", ";"):
                continue
            if first == "!" and line[1].isdigit():
                node_rows[int(line[1 : line.index(" ")])] = row
            else:
                self._index(row, line)
        self.metadata = Metadata(self.lines, node_rows)

    def _index(self, row: int, line: str) -> None:
        if line.startswith(("define ", "declare ")):
            self.function_rows[_first_symbol(line)] = row
        elif definition := _DEFINITION.match(line):
            name, rest = name_of(definition[1]), definition[2]
            if line[0] == "%":
                self._type_texts[name] = rest.removeprefix("type ")
            elif _ALIAS.match(rest):
                self.aliases[name] = _first_symbol(rest)
                self._alias_rows[name] = row
            else:
                self.variable_rows[name] = row
        elif line.startswith("attributes "):
            head, _, rest = line.partition(" = ")
            self._attributes[head.split()[1]] = rest
        elif line.startswith("target "):
            self._target.append(line)
        elif line.startswith("!llvm.module.flags "):
            self._flags = line

    def empty_like(self) -> "Module":
        """A module for the same target, with nothing in it."""
        return Module("\n".join(self._target))

    def has_flag(self, name: str) -> bool:
        """Whether there is a module flag of this name, such as `openmp`."""
        nodes = (self.metadata[int(number)] for number in re.findall(r"!(\d+)", self._flags))
        return any(f'!"{name}",' in node.text for node in nodes)

    def defines(self, name: str) -> bool:
        """Whether a function's body is here."""
        row = self.function_rows.get(name)
        return row is not None and self.lines[row].startswith("define")

    def definitions(self) -> list[str]:
        """The functions whose bodies are here."""
        return [name for name in self.function_rows if self.defines(name)]

    def symbol_row(self, name: str) -> int | None:
        """Where a function, a variable or an alias is defined or declared."""
        tables = (self.function_rows, self.variable_rows, self._alias_rows)
        return next((table[name] for table in tables if name in table), None)

    def body_rows(self, name: str) -> range:
        """The rows between the braces of a definition."""
        row = self.function_rows[name]
        return range(row + 1, self.lines.index("}", row))

    def linkage(self, name: str) -> str:
        """That of a function or a variable. Any other name counts as `external`."""
        if name in self.function_rows:
            word = self.lines[self.function_rows[name]].split(maxsplit=2)[1]
        elif name in self.variable_rows:
            definition = _DEFINITION.match(self.lines[self.variable_rows[name]])
            assert definition
            word = definition[2].partition(" ")[0]
        else:
            word = ""
        return word if word in LINKAGES else "external"

    def callees(self, name: str) -> list[str]:
        """The functions that a definition calls directly, from a search of its text."""
        return list(dict.fromkeys(find_names(CALLEES, self._body_text(name))))

    def mentions(self, name: str) -> list[str]:
        """The functions, variables and aliases that a definition names."""
        return list(dict.fromkeys(find_names(GLOBALS, self._body_text(name))))

    def addresses_taken(self) -> set[str]:
        """The functions that are mentioned other than in a direct call, as in a table or an alias."""
        text = "\n".join(line for line in self.lines if not line.startswith("!"))
        # A definition or a declaration looks like a call.
        others = Counter(find_names(GLOBALS, text)) - Counter(find_names(CALLEES, text))
        return others.keys() & self.function_rows.keys()

    def definitions_using(self, prefixes: Iterable[str]) -> list[str]:
        """The definitions that may use a global or local name with one of these beginnings.

        It is a quick filter that spares reading the others, and may list too many.
        """
        wanted = [sigil + prefix for prefix in prefixes for sigil in ("@", "%", '@"', '%"')]
        bodies = ((name, self._body_text(name)) for name in self.definitions())
        return [name for name, body in bodies if any(start in body for start in wanted)]

    def uses(self, it: Instruction) -> list[str]:
        """The local names that an instruction mentions, with those of types and blocks.

        Unlike `operands`, they are complete for every opcode. A debug record uses nothing.
        """
        if it.is_debug_record:
            return []
        names = find_names(LOCALS, self._text(it.rows))
        return names if it.result is None else names[1:]

    def written_arguments(self, call: Instruction) -> list[Verbatim]:
        """The arguments of a call with their attributes, to be passed on in another call."""
        words = self.tokens(self._text(call.rows))
        while words.take() != call.opcode:
            pass
        words.flags()
        words.type()
        if words.peek() == "(":
            words.skip()
        words.value(POINTER)
        words.expect("(")
        arguments = []
        while words.until(")"):
            start = words.at
            kind = words.operand().type
            arguments.append(Verbatim(kind, words.text_since(start)))
        return arguments

    def location(self, item: Instruction | Function) -> Location | None:
        """Where an instruction or a function is in the source, given debug information."""
        return self.metadata.location(item.metadata.get("dbg"))

    def variable(self, name: str) -> GlobalVariable:
        """A global variable."""
        words = self.tokens(self.lines[self.variable_rows[name]])
        words.take()
        words.expect("=")
        flags = words.flags()
        kind = words.type()
        initialiser = None if flags & {"external", "extern_weak"} else words.value(kind)
        return GlobalVariable(name, kind, initialiser, flags, words.attachments())

    def function(self, name: str) -> Function:
        """A function. Its `flags` include its attributes, such as `noreturn`."""
        if name not in self._functions:
            self._functions[name] = self._read_function(name)
        return self._functions[name]

    def tokens(self, text: str) -> Tokens:
        """A cursor over some text, which may use this module's named types."""
        return Tokens(text, self._named_type)

    def _read_function(self, name: str) -> Function:
        row = self.function_rows[name]
        words = self.tokens(self.lines[row])
        flags = words.flags()
        returns = words.type()
        words.take()  # The name.
        words.expect("(")
        parameters, variadic = [], False
        while words.until(")"):
            if words.accept("..."):
                variadic = True
            else:
                parameters.append(_read_parameter(words))
        for group in re.findall(r" (#\d+)", self.lines[row]):
            flags |= frozenset(self._attributes[group].split())
        # An entry block without a label takes the number after those of the parameters.
        entry = str(sum(parameter.value.name.isdigit() for parameter in parameters))
        blocks = self._read_blocks(row + 1, entry) if self.defines(name) else []
        metadata = words.attachments()
        return Function(name, returns, parameters, variadic, flags, metadata, blocks, row)

    def _read_blocks(self, row: int, entry: str) -> list[BasicBlock]:
        blocks: list[BasicBlock] = []
        while (line := self.lines[row]) != "}":
            first = row
            row += 1
            if label := _LABEL.match(line):
                blocks.append(BasicBlock(label[1].strip('"'), []))
            elif line.strip() and not line.lstrip().startswith(";"):
                while _CONTINUES.match(self.lines[row]):
                    line += self.lines[row]
                    row += 1
                instruction = read_instruction(self.tokens(line))
                instruction.rows = range(first, row)
                if not blocks:
                    blocks.append(BasicBlock(entry, []))
                blocks[-1].instructions.append(instruction)
        return blocks

    def _text(self, rows: range) -> str:
        return "\n".join(self.lines[rows.start : rows.stop])

    def _body_text(self, name: str) -> str:
        return self._text(self.body_rows(name))

    def _named_type(self, name: str) -> Type:
        if name not in self._types:
            self._types[name] = self.tokens(self._type_texts[name]).type()
        return self._types[name]


def _first_symbol(text: str) -> str:
    match = _SYMBOL.search(text)
    assert match
    return name_of(match[0])


def _read_parameter(words: Tokens) -> Parameter:
    start = words.at
    kind = words.type()
    by_value = None
    while words.peek()[0] not in "%,)":
        if words.accept("byval"):
            words.expect("(")
            by_value = words.type()
            words.expect(")")
        else:
            words.skip()
    # The parameters of a declaration have no names.
    name = name_of(words.take()) if words.peek()[0] == "%" else ""
    return Parameter(Local(kind, name), Verbatim(kind, words.text_since(start)), by_value)
