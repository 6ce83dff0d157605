"""Carries out an order in a process of its own, with limits and, for a model's code, a sandbox."""

import sys
from pathlib import Path

import numpy as np

from a3d.abi.image import list_calls, read_image
from a3d.abi.interface import Interface, Status
from a3d.support.errors import A3dError
from a3d.verification.coverage.accelerator.calls import GeneratedCall, PortChange, Ports, legal
from a3d.verification.coverage.accelerator.comparison import CallComparer
from a3d.verification.coverage.accelerator.explore import explore
from a3d.verification.coverage.accelerator.export import export_calls
from a3d.verification.coverage.accelerator.orders import REPLY, Fill, WorkOrder, WorkResult
from a3d.verification.coverage.accelerator.reference import Observed, ObservedKernel
from a3d.verification.coverage.accelerator.reproducer import write_reproducer
from a3d.verification.coverage.accelerator.rig import Rig
from a3d.verification.coverage.accelerator.search import CallSearch, Disagreement
from a3d.verification.coverage.accelerator.suite import SUITE, Kept, Suite


def carry_out(order: WorkOrder) -> WorkResult:
    """Do the work, and update the suite in `order.out`."""
    interface = Interface.load(order.numerics / "interface.json")
    recorded = {
        call.name: read_image(call.before, interface)
        for call in list_calls(order.numerics / "calls")
    }
    comparison = CallComparer(
        ObservedKernel(order.reference, Ports(interface)),
        Rig(order.rig, Ports(interface)),
        recorded,
        order.is_parallel,
    )
    search, suite, calls, reply = CallSearch(comparison), Suite(), [], WorkResult()
    if order.directed is not None or order.faults is not None or order.export:
        suite = Suite.load(order.out / SUITE)
        calls = suite.calls(order.out)
        comparison.most_work, comparison.slowest = suite.most_work, suite.cycles_per_work
    if order.export:
        export_calls(comparison, calls, order.numerics / "calls", order.export)
        return reply
    try:
        if order.faults is not None:
            return WorkResult(caught=_caught(comparison, suite, calls, order.faults))
        if order.directed is not None:
            reply.endings = [_direct(search, interface, fills) for fills in order.directed]
        else:
            search.start()
            explore(search, order.settings.seeds, order.settings.calls, order.settings.cycles)
    except Disagreement as failure:
        reproducer = write_reproducer(comparison, failure.call, str(failure), order.out)
        return WorkResult(wrong=reproducer.wrong)
    suite.simulated_calls += search.simulated
    suite.simulated_cycles += search.cycles
    suite.most_work, suite.cycles_per_work = comparison.most_work, comparison.slowest
    for test in search.tests:
        ports = [change.port for change in test.call.changes]
        suite.tests.append(
            Kept(
                recorded_call=test.call.base,
                ports=ports,
                status=test.seen.status,
                cycles=test.cycles,
            )
        )
    suite.store([*calls, *(test.call for test in search.tests)], order.out)
    comparison.rig.write_coverage(order.counters)
    return reply


def _direct(search: CallSearch, interface: Interface, fills: list[Fill]) -> str:
    """Run the first recorded call with an agent's changes."""
    first = GeneratedCall(next(iter(search.comparison.recorded)))
    try:
        call = first.changed([_change(interface, fill) for fill in fills])
    except A3dError as error:
        return f"not run: {error}"
    seen = search.comparison.observe(call)
    test = search.attempt(call, seen, keep=True) if seen else None
    if seen is None or test is None:
        return "not run: in the C++ it takes too long, traps, or reads memory that holds no value"
    return f"status {Status(seen.status).name or 0} after {test.cycles} cycles"


def _change(interface: Interface, fill: Fill) -> PortChange:
    names = [port.name for port in interface.ports]
    if fill.port not in names:
        raise A3dError(f"there is no port {fill.port}")
    port, end = interface.ports[names.index(fill.port)], fill.first + len(fill.values) * fill.times
    if end > (port.depth or 1):
        raise A3dError(f"{port.name} has {port.depth or 1} elements, not {end}")
    try:
        with np.errstate(all="ignore"):
            given = np.array(fill.values, port.dtype)
    except (OverflowError, ValueError):
        raise A3dError(f"a value does not fit {port.name}") from None
    codes = (given.view(f"i{given.itemsize}") if port.dtype.kind == "f" else given).astype(np.int64)
    was_truncated = port.dtype.kind != "f" and given.tolist() != fill.values
    if was_truncated or (legal(port, codes) != codes).any():
        raise A3dError(f"a value does not fit {port.name}")
    return PortChange(
        names.index(fill.port), np.arange(fill.first, end), np.tile(codes, fill.times)
    )


def _caught(
    comparison: CallComparer, suite: Suite, calls: list[GeneratedCall], faults: list[str]
) -> list[str]:
    """The faults with which some test disagrees with the C++, or takes over twice its cycles."""
    lengths = [test.cycles for test in suite.tests]
    tests = sorted(zip(lengths, calls, strict=True), key=lambda test: test[0])  # shortest first
    # These have no outputs to compare, so the C++ need not run again.
    failing: dict[int, Observed] = {}

    def failure(plusarg: str) -> Disagreement | None:
        comparison.rig.power_up(plusarg)
        for number, (cycles, call) in enumerate(tests):
            seen = failing.get(number) or comparison.observe(call)
            assert seen
            if seen.status:
                failing[number] = seen
            if wrong := comparison.simulate(call, seen, 2 * cycles + 100)[1]:
                return Disagreement(call, wrong)
        return None

    if without_any := failure(""):
        raise without_any
    return [fault for fault in faults if failure(fault)]


if __name__ == "__main__":
    file = Path(sys.argv[1])
    try:
        carry_out(WorkOrder.load(file)).save(file.with_name(REPLY))
    except A3dError as error:
        sys.exit(str(error))
