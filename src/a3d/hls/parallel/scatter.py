"""Array reductions: a parallel loop that only adds to an array's elements, wherever they are.

    bins[key[i]] += w[i];    ->    send (key[i], w[i]) to the bank, which does the addition

Integer addition wraps and may be done in any order, so such iterations need not own their elements.
The store goes to a second `Array` with the same name, which `accumulates`.
"""

from dataclasses import replace

from a3d.hls.analysis.reductions import Users
from a3d.hls.ir.builder import Builder
from a3d.hls.ir.cfg import Loop
from a3d.hls.ir.edit import add_exit_blocks, add_preheaders, become, preheader, restart
from a3d.hls.ir.model import Array, Exit, Kernel, Node, const


def only_adds(loop: Loop, accesses: list[Node], users: Users) -> bool:
    """Whether an array's accesses are pairs of a load and a store that add something to an element."""
    loads, stores = accesses[::2], accesses[1::2]
    home = {node: block for block in loop.blocks for node in block.ops}
    return len(loads) == len(stores) and all(
        (load.op, store.op) == ("load", "store")
        and home[load] is home[store]
        and load.args == store.args[:2]
        and _is_added_to(load, store, users)
        for load, store in zip(loads, stores, strict=True)
    )


def _is_added_to(load: Node, store: Node, users: Users) -> bool:
    """The old value must reach the store once, through sums and casts that keep all its bits."""
    value = load
    while len(users[value]) == 1 and isinstance(user := users[value][0], Node):
        if user is store:
            return store.args[2] is value
        keeps_sign = user.op == "add" or (user.op == "sub" and user.args[0] is value)
        if user.width < load.width or not (keeps_sign or user.op in ("trunc", "zext", "sext")):
            return False
        value = user
    return False


def send_terms(accesses: list[Node], view: Array, users: Users) -> None:
    """With zero for the old value, each store is left with its term."""
    for load, store in zip(accesses[::2], accesses[1::2], strict=True):
        value: Node | Exit = load
        while isinstance(value, Node) and value is not store:
            value.known = None  # that was for the whole element
            (value,) = users[value]
        become(load, const(0, load.width))
        store.array = view


def accumulating_view(array: Array) -> Array:
    """No pass may drop one of two stores to the same element, so it is volatile."""
    return replace(array, kind="shared", accumulates=True, volatile=True)


def sum_before_sending(worker: Kernel) -> None:
    """An inner loop adds up what it has for one fixed element, and sends that once.

    `promote_variables` must follow.
    """
    for loop in add_preheaders(worker).loops:
        inside = loop.definitions()
        fixed = [n for n in loop.operations() if n.array.accumulates and n.args[0] not in inside]
        if not fixed or loop.children or not loop.parent:
            continue
        totals = {node: Array(node.array.name, "variable", 1, node.array.bits) for node in fixed}
        for block in loop.blocks:
            build = Builder(block)
            for node in restart(block):
                if total := totals.get(node):
                    _, guard, term = node.args
                    old = build.emit("get", total.bits, array=total)
                    term = build.select(guard, term, const(0, total.bits))
                    build.emit("set", 0, build.binary("add", old, term), array=total)
                else:
                    block.ops.append(node)
        for total in totals.values():
            Builder(preheader(loop)).emit("set", 0, const(0, total.bits), array=total)
        for block in add_exit_blocks(worker, loop):
            build = Builder(block)
            for node, total in totals.items():
                # If nothing was added, the index may be senseless.
                value = build.emit("get", total.bits, array=total)
                guard = build.invert(build.compare("eq", value, 0))
                build.emit("store", 0, node.args[0], guard, value, array=node.array)
