"""Basic-block profiling of a kernel's work, by which the busiest call is chosen.

Each block of the closure adds what it does to two counters of the thread, which are the first
members of `Thread` in `a3d_host.h`:

    for.inc:                           for.inc:
      %inc = add i32 %i, 1      =>       %inc = add i32 %i, 1
      br label %for.cond, !llvm.loop     iterations += 1; operations += 1
                                         br label %for.cond, !llvm.loop
"""

from a3d.arithmetic.headers import MATH_FUNCTIONS
from a3d.extraction.closure.externals import plain_name
from a3d.extraction.closure.model import CallClosure
from a3d.llvm.builder import IrBuilder, element_address
from a3d.llvm.editor import ModuleEditor
from a3d.llvm.instructions import BINARY, COMPARISONS
from a3d.llvm.model import BasicBlock, Constant, Global, Instruction
from a3d.llvm.module import Module
from a3d.llvm.nests import split_symbol
from a3d.llvm.types import I64

_MATH_OPERATIONS = 10
"""What a call to libm counts as."""


def count_work(text: str, unit: str, slug: str, closure: CallClosure, hooked: bool) -> str:
    """Make a unit count the loop iterations and the arithmetic of its part of the closure."""
    module = Module(text)
    editor = ModuleEditor(module)
    counters = editor.declare_thread_local(f"a3d_thread_{slug}", I64)
    kernel = closure.functions[0]
    # A unit that is hooked may have its own copy of the kernel.
    own = [each for each in closure.functions if each.unit == unit or (hooked and each is kernel)]
    for name in dict.fromkeys(split_symbol(each.symbol)[0] for each in own):
        # A rewritten kernel may have functions that the application lacks.
        if module.defines(name):
            for block in module.function(name).blocks:
                _count_block(editor, block, counters)
    return editor.text()


def _count_block(editor: ModuleEditor, block: BasicBlock, counters: Global) -> None:
    if any("musttail" in it.flags for it in block.instructions):
        return  # Nothing may come between such a call and the return.
    iterations = 1 if "llvm.loop" in block.terminator.metadata else 0
    operations = sum(map(_operations, block.instructions))
    code = IrBuilder()
    for position, amount in enumerate((iterations, operations)):
        if amount:
            name = f"a3d.{block.terminator.row}.{position}"
            counter = element_address(counters, I64, position)
            old = code.load(I64, counter, name)
            code.store(code.binary("add", old, Constant(I64, amount), f"{name}.next"), counter)
    editor.insert_before(block.terminator, code)


def _operations(it: Instruction) -> int:
    if it.callee and plain_name(it.callee) in MATH_FUNCTIONS:
        return 2 if plain_name(it.callee) == "fma" else _MATH_OPERATIONS
    return 1 if it.opcode in BINARY or it.opcode in COMPARISONS else 0
