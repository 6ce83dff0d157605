"""What may depend on an order-free sum of doubles, which drifts from the application's own.

A guard keeps the sum within a small share of the application's. Products, quotients and roots keep
that share small, so a comparison of such steady values only needs a guard on near ties:

    norm += r[i] * r[i];
    sqrt(norm) < 1e-9 * first;     steady
    fabs(norm - before) < 1e-9;    may cancel: the sum stays in order
    (int)norm;                     no comparison: likewise

The terms of a sum may drift too, as in an iterative solver, and then nothing bounds its share. It
still counts as steady in a kernel all of whose results come from it. `convergence` guards those.
"""

from collections.abc import Set

import numpy as np

from a3d.abi.image import Image
from a3d.arithmetic.headers import SELECTIONS
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.flow import DataFlowGraph, Site, StatementKind
from a3d.numerics.formats import widened
from a3d.numerics.probe import Observation
from a3d.numerics.sums.loops import SumLoop, groups_added_in_order

_SCALING = SELECTIONS | {"group", "literal", "whole", "mul", "div", "sqrt", "fabs", "neg"}


def compared_groups(
    kernel: PreparedKernel, flow: DataFlowGraph, sums: list[SumLoop]
) -> set[str] | None:
    """The groups that need a guard on near ties, or None if no guard would keep some decision."""
    drifting = flow.downstream(each.group for each in sums)
    tests = flow.of_kind(StatementKind.DECIDE, StatementKind.NAN_TEST)
    tests = [site for site in tests if site.operands & drifting]
    if not tests:
        return set()
    if not all(map(_is_plain_test, tests)):
        return None

    in_order = groups_added_in_order(kernel, sums)
    # An integer, or a real that the sums do not feed, may count the iterations.
    may_count = any(
        port.direction != "in" and port.group not in drifting for port in kernel.interface.ports
    )

    def is_steady(site: Site, steady: set[str]) -> bool:
        inherited = site.operands & drifting
        if site.kind == StatementKind.ACCUMULATE:
            return site.target not in in_order and not (inherited and may_count)
        return not inherited or (inherited <= steady and site.expression.ops <= _SCALING)

    compared = {group for site in tests for group in site.operands} & drifting
    return compared if compared <= flow.closed(drifting, is_steady) else None


def hands_back_totals(kernel: PreparedKernel, flow: DataFlowGraph, sums: Set[str]) -> bool:
    """Whether a result is a scalar that some sums feed, or is computed from those sums alone."""
    drifting = flow.downstream(sums)
    results = [port for port in kernel.outputs.values() if port.group in drifting]

    def is_from_totals(site: Site, totals: set[str]) -> bool:
        return site.target in sums or site.operands & drifting <= totals

    # An array that is on a cycle would count as computed from itself.
    totals = flow.closed(drifting - (kernel.in_memory & flow.recurrences()), is_from_totals)
    return any(not port.depth or port.group in totals for port in results)


def magnitudes(kernel: PreparedKernel, call: Observation, drifting: Set[str]) -> Image:
    """What the checks hold each drifting output's error against.

    That is no more than the sum of its terms' magnitudes. But those grow at each trip of a
    recurrence, until they would excuse any result. So a scalar is held to its own size, and an
    element to no more than the largest value that its group had.
    """
    found = {}
    for name, port in kernel.outputs.items():
        if port.group not in drifting or port.group not in call.states:
            continue
        if port.depth:
            found[name] = np.fmin(call.sample.terms[name], call.states[port.group].largest)
        else:
            found[name] = abs(widened(call.sample.after[name]))
    return found


def _is_plain_test(site: Site) -> bool:
    """Whether a decision compares groups, whose types can hold its guard, or looks for a NaN."""
    expression = site.expression
    return expression.op in ("compare", "nan") and all(arg.group for arg in expression.args)
