"""Functional-unit binding: instances of library modules, and multiplexers before shared ones."""

from dataclasses import dataclass, field

from a3d.hls.binding.netlist import (
    AnyOf,
    Instance,
    MuxInputs,
    Net,
    Netlist,
    Register,
    Section,
    Select,
    Signal,
)
from a3d.hls.operators.model import Int
from a3d.hls.scheduling.allocation import FunctionalUnit
from a3d.hls.scheduling.bits import ONE, ZERO, Bit, resized, varying
from a3d.hls.scheduling.tasks import Task

_COMMUTATIVE = frozenset({"sum", "mul", "fadd", "fmul"})


@dataclass
class _Jobs:
    name: str
    result: Net
    operands: list[MuxInputs]
    starts: list[Bit[Net]] = field(default_factory=list)

    def inputs_reused(self, signals: list[Signal]) -> int:
        """How many of a job's operands, in this order, the multiplexers have already."""
        pairs = zip(signals, self.operands, strict=True)
        return sum(signal in choice for signal, choice in pairs)


class UnitBinder:
    """Collects the jobs, and then instantiates the units that have any."""

    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._jobs: dict[FunctionalUnit, _Jobs] = {}

    def run(self, unit: FunctionalUnit, task: Task, now: Bit[Net], operands: list[Signal]) -> Net:
        """Give a unit a job, which may be narrower than the unit, and get its result's net."""
        full = unit.variant.operation
        if unit not in self._jobs:
            name = self._netlist.name(f"{full.kind}_unit")
            result = self._netlist.net(full.kind, full.result.bits)
            self._jobs[unit] = _Jobs(name, result, [MuxInputs() for _ in operands])
        jobs = self._jobs[unit]
        if full.kind == "sum":
            # A bit below the operands brings the carry in: a - b is a + ~b + 1.
            a, b = operands
            if task.role == "sub":
                inverted = [~bit for bit in b]
                operands = [(ONE, *a), (ONE, *inverted)]
            else:
                operands = [(ZERO, *a), (ZERO, *b)]
        own = task.operation or full
        wide = []
        for signal, given, wanted in zip(operands, own.operands, full.operands, strict=True):
            signed = isinstance(given, Int) and given.signed
            wide.append(resized(signal, wanted.bits, signed))
        if full.kind in _COMMUTATIVE and full.operands[0] == full.operands[1]:
            wide = max(wide, wide[::-1], key=jobs.inputs_reused)
        for signal, choice in zip(wide, jobs.operands, strict=True):
            choice.offer(signal, (now,))
        jobs.starts.append(now)
        return jobs.result

    def connect(self) -> None:
        """Add the instances."""
        netlist = self._netlist
        for unit, jobs in self._jobs.items():
            variant = unit.variant
            title = f"{variant.operation}: latency {variant.latency}"
            if variant.interval > 1:
                title += f", a job every {variant.interval} cycles"
            section = netlist.section(title)
            operands = []
            for letter, choice in zip("abc", jobs.operands, strict=False):
                signal = next(iter(choice))
                if len(choice) > 1:
                    chosen = netlist.net(f"{jobs.name}_{letter}", len(signal))
                    section.add(Select(chosen, choice))
                    signal = chosen.bits
                operands.append(signal)
            go = ZERO
            if variant.interval > 1:
                starts = netlist.net(f"{jobs.name}_go", 1)
                section.add(AnyOf(starts, [(now,) for now in jobs.starts]))
                go = Bit(starts)
            if variant.registered:
                operands = [self._delayed(jobs.name, signal, section) for signal in operands]
                (go,) = self._delayed(jobs.name, (go,), section)
            section.add(Instance(jobs.result, jobs.name, variant, go, operands))

    def _delayed(self, name: str, signal: Signal, section: Section) -> Signal:
        if not varying(signal):
            return signal
        net = self._netlist.net(f"{name}_r", len(signal))
        section.add(Register(net, MuxInputs({signal: [()]})))
        return net.bits
