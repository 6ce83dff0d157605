"""Linking and inlining: a closure becomes one function, `a3d.top`, which takes the frame.

Each unit's functions are cut out and linked, and every call is inlined except those of a
recursion. On the way, paths that hardware cannot take are guarded, and indirect calls get indirect
call promotion, which lets their targets be inlined too:

    if (n < 0) n = rand();     =>      if (n < 0) a3d.guard(0);
    y = f(x);                          if (f == square) y = square(x);
                                       else { a3d.unseen(f, 0); y = f(x); }

The number in `a3d.guard` is a position in `CallClosure.guards`, and that in `a3d.unseen` a
position in `Walk.sites`.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from a3d.extraction.closure.model import CallClosure, Guard, Print, Symbol, is_library
from a3d.extraction.closure.printing import QueuedCall
from a3d.extraction.closure.subroutines import add_subroutines
from a3d.extraction.closure.walk import CONSTANTS, QUEUE_WORD, Member, Walk, site_name
from a3d.llvm.builder import IrBuilder, symbol
from a3d.llvm.editor import ModuleEditor
from a3d.llvm.model import Constant, Function, Instruction, Local, Value
from a3d.llvm.module import REPLACEABLE_LINKAGES, Module
from a3d.llvm.types import I8, I32, POINTER, VOID, StructType
from a3d.support import process

TOP, GUARD, UNSEEN = "a3d.top", "a3d.guard", "a3d.unseen"
_TIDY = "sroa,instsimplify,simplifycfg<no-speculate-blocks>"
_PASSES = (
    f"function(lower-invoke,lower-atomic,lower-expect,lower-constant-intrinsics,{_TIDY}),"
    "forceattrs,always-inline,"
    f"function({_TIDY},scalarizer<load-store>,{_TIDY},instsimplify,adce),globaldce"
)
_INLINE_ALL = ("-force-remove-attribute=noinline", "-force-attribute=alwaysinline")


def frame_type(kernel: Function) -> StructType:
    """The part of the frame that holds the arguments and then the result."""
    result = I8 if kernel.returns == VOID else kernel.returns
    return StructType((*(parameter.value.type for parameter in kernel.parameters), result))


def link(walk: Walk) -> tuple[CallClosure, str]:
    """The closure's record and its IR."""
    linker = _Linker(walk)
    inlined, subroutines = _inline(linker.link())
    frame = frame_type(linker.kernel)
    names = [parameter.value.name for parameter in linker.kernel.parameters] + ["result"]
    closure = CallClosure(
        root=str(walk.program.root),
        functions=[member.symbol for member in linker.members],
        variables=list(walk.variables.values()),
        targets=list(walk.targets.values()),
        guards=linker.guards,
        prints=linker.prints,
        slots=dict(zip(frame.offsets, names, strict=True)),
        variables_offset=(frame.size + 7) // 8 * 8,
    )
    remaining = Module(inlined).variable_rows
    keep = [f"--func={name}" for name in (TOP, *subroutines)]
    keep += [f"--glob={each.name}" for each in closure.variables if each.name in remaining]
    return closure, process.run(["llvm-extract", "-S", *keep], stdin=inlined).stdout


def _inline(linked: Module) -> tuple[str, list[str]]:
    """The IR with every call inlined, and the names of the subroutines that remain."""
    editor = ModuleEditor(linked)
    for name in linked.definitions():
        # LLVM does not inline a function that the linker could still replace.
        if linked.linkage(name) in REPLACEABLE_LINKAGES:
            editor.set_linkage(name, "external")
    subroutines = add_subroutines(editor, TOP)
    command = ["opt", "-S", f"-passes={_PASSES}", *_INLINE_ALL]
    return process.run(command, stdin=editor.text()).stdout, subroutines


class _Linker:
    """Puts the closure's functions into one module, with `a3d.top` and the dispatchers."""

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        home = walk.program.module(walk.kernel.symbol.unit)
        self.kernel = home.function(walk.kernel.symbol.symbol)
        self.members = [member for member in walk.members.values() if not member.failure]
        self.guards: list[Guard] = []
        self.prints: list[Print] = []
        self._glue = ModuleEditor(home.empty_like())
        self._unseen = self._glue.declare(UNSEEN, parameters=[POINTER, I32])

    def link(self) -> Module:
        walk = self._walk
        with tempfile.TemporaryDirectory() as scratch:
            parts = [Path(scratch, "top.ll")]
            for unit in walk.renames:
                own = [member for member in self.members if member.symbol.unit == unit]
                if own:
                    parts.append(Path(scratch, f"{len(parts)}.bc"))
                    self._extract(unit, own, parts[-1])
            # Pointers are opaque, so a declaration serves whatever type it gives a function.
            for name in sorted({walk.kernel.symbol.name, *walk.targets}):
                self._glue.declare(name)
            self._define_top()
            parts[0].write_text(self._glue.text(), encoding="utf-8")
            return Module(process.run(["llvm-link", "-S", *parts]).stdout)

    def _extract(self, unit: str, members: list[Member], out: Path) -> None:
        editor = ModuleEditor(self._walk.program.module(unit))
        for member in members:
            self._add_guards(editor, member)
            for it in member.live_instructions():
                if it.is_indirect_call:
                    self._promote(editor, site_name(member, it), it)
                elif it in member.prints:
                    self._queue(editor, it, member.prints[it])
        _use_closure_names(editor, self._walk.renames[unit])
        keep = [f"--func={member.symbol.name}" for member in members]
        if is_library(unit):
            variables = editor.module.variable_rows
            keep += [f"--glob={name}" for name in variables if name.startswith(CONSTANTS)]
        process.run(["llvm-extract", *keep, "-o", out], stdin=editor.text())

    def _add_guards(self, editor: ModuleEditor, member: Member) -> None:
        """Start each cut block with a call that does not return, so that opt removes the rest."""
        fail = editor.declare(GUARD, parameters=[I32], attributes=["noreturn"])
        for block in editor.module.function(member.symbol.symbol).blocks:
            if guard := member.cuts.get(block.label):
                if guard not in self.guards:
                    self.guards.append(guard)
                code = IrBuilder()
                code.call(fail, [Constant(I32, self.guards.index(guard))])
                first = next(it for it in block.instructions if it.opcode != "phi")
                editor.insert_before(first, code)

    def _queue(self, editor: ModuleEditor, call: Instruction, queued: QueuedCall) -> None:
        """Replace a call of an output function by those that put it into the queue."""
        if queued.record not in self.prints:
            self.prints.append(queued.record)
        number = Constant(I32, self.prints.index(queued.record))
        # By identity, since 0.0 equals -0.0.
        operands = zip(call.operands[1:], editor.module.written_arguments(call), strict=True)
        written = {id(value): text for value, text in operands}
        code = IrBuilder(call.metadata.get("dbg"))
        code.call(editor.declare(QUEUE_WORD), [number])
        for name, value in queued.operands:
            code.call(editor.declare(name), [written[id(value)]])
        if call.result and call.type == POINTER:
            code.offset(call.operands[1], 0, call.result)
        if call.opcode == "invoke":
            code.jump(call.labels[0])
        editor.replace(call, code)

    def _promote(self, editor: ModuleEditor, site: str, call: Instruction) -> None:
        """Send an indirect call to a dispatcher, which tests its pointer against each target."""
        number = list(self._walk.sites).index(site)
        name = f"a3d.dispatch.{number}"
        editor.call_through(call, editor.declare(name))

        pointer = Local(POINTER, "target")
        arguments = [Local(each.type, f"a3d.{n}") for n, each in enumerate(call.operands[1:])]
        targets = self._targets(site, call)
        code = IrBuilder()
        for n, target in enumerate(targets):
            function = symbol(target.name)
            code.branch(code.equal(pointer, function, f"is{n}"), f"yes{n}", f"no{n}")
            code.label(f"yes{n}")
            code.ret(code.call(function, arguments, call.type, f"r{n}"))
            code.label(f"no{n}")
        code.call(self._unseen, [pointer, Constant(I32, number)])
        code.ret(code.call(pointer, arguments, call.type, f"r{len(targets)}"))
        self._glue.define(name, call.type, [pointer, *arguments], code)

    def _targets(self, site: str, call: Instruction) -> list[Symbol]:
        """The functions that an indirect call may reach, and that hardware can run."""
        walk = self._walk
        candidates = {target.name: target for target in walk.sites[site] + walk.addressed}
        argument_types = [operand.type for operand in call.operands[1:]]
        targets = []
        for target in candidates.values():
            function = walk.program.module(target.unit).function(target.symbol)
            parameter_types = [parameter.value.type for parameter in function.parameters]
            fits = function.returns == call.type and parameter_types == argument_types
            if fits and not walk.members[target.name].failure:
                targets.append(target)
        return targets

    def _define_top(self) -> None:
        """It loads the arguments from the frame, calls the kernel, and stores the result."""
        layout = frame_type(self.kernel)
        frame = Local(POINTER, "frame")
        code = IrBuilder()
        arguments = []
        for n, kind in enumerate(layout.fields[:-1]):
            slot = code.offset(frame, layout.offsets[n], f"slot{n}")
            arguments.append(code.load(kind, slot, f"a{n}"))
        kernel = symbol(self._walk.kernel.symbol.name)
        result = code.call(kernel, arguments, self.kernel.returns, "r")
        if isinstance(result, Local):
            _store_members(code, result, frame, layout.offsets[-1])
        code.ret()
        self._glue.define(TOP, VOID, [frame], code)


def _store_members(code: IrBuilder, value: Local, frame: Value, offset: int) -> None:
    """Store a struct member by member, since later passes know only scalars."""
    if not isinstance(value.type, StructType):
        code.store(value, code.offset(frame, offset, f"{value.name}.at"))
        return
    for n, start in enumerate(value.type.offsets):
        member = code.extract(value, n, f"{value.name}.{n}")
        _store_members(code, member, frame, offset + start)


def _use_closure_names(editor: ModuleEditor, names: Mapping[str, str]) -> None:
    """Give static symbols their names in the closure, and call what an alias stands for."""
    module = editor.module
    statics, aliases = {}, {}
    for old, new in names.items():
        if module.defines(old) or old in module.variable_rows:
            statics[old] = new
        else:
            aliases[old] = new
    editor.rename(statics)
    editor.replace_uses(aliases)
    for name in sorted(set(aliases.values())):
        editor.declare(name)
