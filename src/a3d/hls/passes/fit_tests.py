"""Overflow tests, which LLVM writes as an addition and a comparison."""

from a3d.hls.facts.low_bits import trailing_zeros
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.edit import rewrite
from a3d.hls.ir.interval import as_signed
from a3d.hls.ir.model import Kernel, Node
from a3d.hls.passes.simplify import simplify


def read_top_bits(kernel: Kernel) -> None:
    """Afterwards a test that a number fits in some signed width looks at its top bits and needs no adder."""

    def visit(build: Builder, node: Node, args: list[Node]) -> Node | None:
        if node.op != "ult" or args[1].op != "const" or args[0].op != "add" or args[0].args[1].op != "const":
            return None
        number, width = args[0].args[0], args[0].width
        offset, limit = as_signed(args[0].args[1].value, width), as_signed(args[1].value, width)
        if limit != 2 * offset or abs(offset).bit_count() != 1:
            return None
        top = build.binary("ashr", number, trailing_zeros(offset))
        fits = build.binary("or", build.compare("eq", top, 0), build.compare("eq", top, -1))
        return fits if offset > 0 else build.invert(fits)

    rewrite(kernel, visit)
    simplify(kernel)
