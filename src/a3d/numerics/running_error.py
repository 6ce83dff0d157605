"""Running error analysis: IEEE values that carry a bound on their own error at run time.

The hardware's elementary functions may differ from the C library's in the last place. That is
harmless until a decision turns on it:

    q = log(x) / log(3);    for x = 243, q is 5 to within its bound
    k = floor(q);           so k may be 4 or 5, and the call falls back

`native/a3d_running_error.h` has the arithmetic. Here it is decided which groups must keep their
bound: those on a path from such a function to a decision, or to a result in which `magnification` finds that
it may have grown.
"""

import math

from a3d.abi.tolerance import Tolerance
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.expression import SUMS
from a3d.numerics.flow import DataFlowGraph, StatementKind
from a3d.numerics.formats import Allowance, Formats
from a3d.numerics.magnification import magnified_groups
from a3d.numerics.probe import Observation

_ALLOWANCE = {"float32": -17, "float64": -36}
"""The exponent of the relative error that a value in memory is taken to have, if no bound is kept
for it: 2^6 and 2^16 units in the last place.
"""
_ROOM_BITS = 3
"""A result that keeps its own bound may reach 8 allowances, which must still be within the tolerance."""


def approximate_groups(flow: DataFlowGraph, formats: Formats) -> set[str]:
    """The groups that may differ from the application's, even in IEEE arithmetic."""
    inexact = formats.inexact_functions
    assignments = flow.of_kind(StatementKind.ASSIGN, StatementKind.ACCUMULATE)
    return flow.downstream(site.target for site in assignments if site.expression.ops & inexact)


def with_running_errors(
    formats: Formats,
    kernel: PreparedKernel,
    flow: DataFlowGraph,
    calls: list[Observation],
    tolerance: Tolerance,
) -> Formats:
    """IEEE formats in which a decision is the application's, and a result near it, or the status is raised."""
    approximate = approximate_groups(flow, formats)
    outputs = {port.group for port in kernel.outputs.values()}
    results = magnified_groups(flow, approximate, kernel.groups) & outputs
    deciding = flow.upstream(flow.tested())
    watched = approximate & (deciding | flow.upstream(results))

    # A value that has been in memory starts from the allowance, so it cannot be held to that again.
    # The arrays that take such values keep a bound for each element.
    in_memory = watched & kernel.in_memory
    from_memory = flow.downstream(user for group in in_memory for user in flow.users(group))
    on_ports = {port.group for port in kernel.reals.values()}
    sums = flow.accumulators | {
        site.target for site in flow.sites if site.target and site.expression.ops & SUMS
    }
    may_cancel = flow.downstream(sums & approximate)

    groups = dict(formats.groups)
    for group in watched:
        running_error: str | Allowance = "carried"
        is_checked = group not in from_memory and group not in flow.accumulators
        if group in on_ports or (group in in_memory and is_checked):
            scale = _scale(group, calls) if group in may_cancel else None
            relative = _ALLOWANCE[kernel.groups[group]]
            # A wider allowance would leave more decisions open.
            if group in results and group not in deciding and tolerance.relative:
                relative = max(relative, math.floor(math.log2(tolerance.relative)) - _ROOM_BITS)
            running_error = Allowance(
                relative=relative,
                scale=scale,
                checked=is_checked,
                is_limited=group in results and not is_checked,
            )
        reason = "a decision or a result depends on it, and it on an elementary function"
        groups[group] = groups[group].model_copy(
            update={"running_error": running_error, "reason": reason}
        )
    return formats.model_copy(update={"groups": groups})


def _scale(group: str, calls: list[Observation]) -> int:
    """The exponent of the largest sum of terms that a group was seen to hold."""
    terms = (call.states[group].terms for call in calls if group in call.states)
    return math.frexp(max(filter(math.isfinite, terms), default=1))[1]
