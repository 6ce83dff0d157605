"""Bank-conflict analysis: which bank an access goes to, and which accesses can share a RAM port.

Word i of an array lies in bank i % banks. With two banks:

    a[2 * i]              always bank 0, so it needs no multiplexer between banks
    a[j] and a[j + 1]     unknown banks, but surely different ones
    a[j] and a[k]         may conflict
"""

from collections.abc import Container, Iterable

from a3d.hls.analysis.dependence import address, index_gap, low_bits_differ
from a3d.hls.ir.model import Array, Node

PORTS = 2
"""Of one bank."""


def static_bank(access: Node) -> int | None:
    """The bank, if it is always the same."""
    facts = address(access)
    banks = access.array.banks
    return facts.low_value % banks if 1 << facts.low_bits >= banks else None


def speculable(load: Node, written: Container[Array]) -> bool:
    """Whether a load may run when it is not wanted.

    With a senseless index it must not get in another access's way.
    """
    if load.array.is_remote:
        return False
    return load.array not in written and static_bank(load) is not None


def different_banks(a: Node, b: Node, iterations: int) -> bool:
    """Whether `a` surely goes to another bank than `b` does some iterations later."""
    first, second = address(a), address(b)
    banks = a.array.banks
    if low_bits_differ(first, second, banks):
        return True
    gap = index_gap(first, second, iterations)
    return gap is not None and gap % banks != 0


def port_groups(accesses: Iterable[Node]) -> list[list[Node]]:
    """The accesses to one array, in groups that can use one port number in one cycle.

    The members of a group surely go to different banks. Each joins the first group that it fits.
    """
    groups: list[list[Node]] = []
    for access in accesses:
        for group in groups:
            if all(different_banks(access, other, 0) for other in group):
                group.append(access)
                break
        else:
            groups.append([access])
    return groups
