"""Scalar privatisation of a variable that an iteration may or may not set before it reads it.

    for (i...) {                  In one call either every iteration sets e first, or none ever does.
      if (wanted) e = f(i);       Then e carries nothing, and each iteration can start from its first
      if (tally) sum += e;        value.
    }

That is checked: two flags say whether any iteration read an old value, and whether any set a new
one. They are reductions, and the call fails if both are set after the loop.
"""

from a3d.hls.ir.builder import Builder
from a3d.hls.ir.edit import preheader, restart, split
from a3d.hls.ir.model import FALSE, TRUE, Array, Kernel, Node
from a3d.hls.parallel.loop_shape import CountedLoop, require


def check_stale_reads(kernel: Kernel, shape: CountedLoop, param: Node) -> None:
    """Add the flags and their check. They are variables, so `promote_variables` must follow."""
    loop, copies = shape.loop, shape.copies[param]
    # Beside each copy of the variable, a second variable says whether this iteration has set it.
    is_new = {copy: Array("is_new", "variable", 1, 1) for copy in copies}
    read_old, set_new = (Array(name, "variable", 1, 1) for name in ("read_old", "set_new"))

    def newness(build: Builder, value: Node) -> Node:
        return build.emit("get", 1, array=is_new[value]) if value in copies else TRUE

    def flag(build: Builder, variable: Array, raised: Node) -> None:
        old = build.emit("get", 1, array=variable)
        build.emit("set", 0, build.binary("or", old, raised), array=variable)

    def note_reads(build: Builder, values: list[Node]) -> None:
        for value in filter(copies.__contains__, values):
            flag(build, read_old, build.invert(newness(build, value)))

    passed = []
    for block in loop.blocks:
        build = Builder(block)
        for node in restart(block):
            if node in copies:
                condition, *choices = node.args
                note_reads(build, [condition])
                chosen = build.select(condition, *(newness(build, each) for each in choices))
                build.emit("set", 0, chosen, array=is_new[node])
            else:
                note_reads(build, list(node.args))
            block.ops.append(node)
        for edge in block.exits:
            note_reads(build, [edge.condition])
            if edge.target in loop.blocks and edge.target is not loop.header:
                passed.append((edge, [newness(build, arg) for arg in edge.args]))
    for block in loop.blocks:
        positions = [
            n for n, each in enumerate(block.params) if each in copies and each is not param
        ]
        for position in positions:
            shadow = Node("param", 1, name="is_new")
            block.ops.insert(0, Node("set", 0, (shadow,), array=is_new[block.params[position]]))
            block.params.append(shadow)
            for edge, values in passed:
                if edge.target is block:
                    edge.args = [*edge.args, values[position]]
    loop.header.ops.insert(0, Node("set", 0, (FALSE,), array=is_new[param]))

    build = Builder(shape.latch)
    flag(build, set_new, newness(build, shape.back.args[loop.header.params.index(param)]))
    for variable in (read_old, set_new):
        Builder(preheader(loop)).emit("set", 0, FALSE, array=variable)
    build = Builder(split(kernel, [shape.leave], f"after_{loop.header.label}"))
    both = (build.emit("get", 1, array=variable) for variable in (read_old, set_new))
    require(build, build.invert(build.binary("and", *both)))


def restart_from_first(shape: CountedLoop, param: Node) -> None:
    """Make every iteration begin with a parameter's first value."""
    position = shape.loop.header.params.index(param)
    _, entry = shape.loop.entries[0]
    shape.back.args = list(shape.back.args)
    shape.back.args[position] = entry.args[position]
