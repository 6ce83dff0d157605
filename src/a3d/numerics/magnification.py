"""Where the last bit of an elementary function may grow into an error of any size.

    p = rate * sin(p);       a recurrence, which may be chaotic
    1 / (1 - cos(x))         a pole, of a value that may cancel
    sin(1e12 * exp(x))       a periodic function, to which only the absolute error matters

Relative errors merely add up in products, quotients and roots. So a value that is computed by those
alone is steady, and `price *= exp(x)` or `sqrt(-2 * log(u))` magnifies nothing.
"""

from collections.abc import Mapping, Set

from a3d.abi.interface import Native
from a3d.arithmetic.headers import ELEMENTARY
from a3d.numerics.flow import DataFlowGraph, Site, StatementKind

_PRODUCTS = {"group", "literal", "whole", "mul", "div", "neg"}
_PERIODIC = {"sin", "cos", "tan"}


def magnified_groups(
    flow: DataFlowGraph, approximate: Set[str], natives: Mapping[str, Native]
) -> set[str]:
    """Those of the groups that depend on such a bit in which it may have grown."""

    def is_steady(site: Site, steady: set[str]) -> bool:
        expression, inherited = site.expression, site.operands & approximate
        if site.kind == StatementKind.ACCUMULATE:
            return not inherited and not expression.ops & ELEMENTARY
        # An exponential that does not overflow has a small argument.
        if expression.op in ("exp", "exp2"):
            return True
        if not inherited:
            return expression.op in ELEMENTARY or not expression.ops & ELEMENTARY
        return inherited <= steady and expression.ops <= _PRODUCTS | {"sqrt", "fabs"}

    steady = flow.closed(approximate, is_steady)
    # The errors of a long product of floats add up to too much.
    products = {group for group in steady if natives[group] == "float64"}
    sources = {
        group
        for group in flow.recurrences()
        if group not in products or not _is_linear(flow, group)
    }
    for op, operand in flow.poles():
        sources |= operand.groups - steady if op in ("div", "sqrt") else operand.groups
    for site in flow.sites:
        if site.expression.ops & _PERIODIC:
            sources |= site.operands
    return flow.downstream(sources & approximate)


def _is_linear(flow: DataFlowGraph, group: str) -> bool:
    """Whether each of its products has at most one factor from its own recurrence."""
    cycle = flow.downstream([group])
    for site in flow.producers[group]:
        factors = [node for node in site.expression.nodes() if node.group in cycle]
        if len(factors) > 1 or (factors and not site.expression.ops <= _PRODUCTS):
            return False
    return True
