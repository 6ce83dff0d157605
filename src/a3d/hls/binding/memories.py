"""Memory binding: the RAM ports of a design, and the multiplexers that lead accesses to banks.

An access whose bank is fixed is wired to that bank alone. Any other is offered to every bank that
it can reach, and a load then picks the answer of the one that it asked.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from a3d.hls.analysis.banks import static_bank
from a3d.hls.analysis.dependence import address
from a3d.hls.binding.netlist import (
    AnyOf,
    Logic,
    MuxInputs,
    Net,
    Netlist,
    Register,
    Section,
    Select,
    Signal,
    When,
    when,
)
from a3d.hls.design import Memory, RamPort
from a3d.hls.ir.model import ACCESSES, Array, Kernel
from a3d.hls.scheduling.bits import ONE, ZERO, Bit, constant, largest, resized
from a3d.hls.scheduling.tasks import Task


@dataclass
class _BoundPort:
    addresses: MuxInputs = field(default_factory=MuxInputs)
    data: MuxInputs = field(default_factory=MuxInputs)
    enables: list[When] = field(default_factory=list)
    writes: list[When] = field(default_factory=list)
    additions: list[When] = field(default_factory=list)
    read: Net | None = None
    forwarding: "_Forwarding | None" = None


@dataclass
class _Forwarding:
    """A store-to-load bypass.

    When a port is to read the word that the other port writes, it rests, and the written value
    takes its place.
    """

    hit: Net
    value: Net
    result: Net


class Memories:
    """Collects the accesses, and then drives the ports."""

    def __init__(self, kernel: Kernel, netlist: Netlist, confines_addresses: bool) -> None:
        self._kernel = kernel
        self._confines_addresses = confines_addresses
        self._netlist = netlist
        self._ports: defaultdict[Array, dict[tuple[int, int], _BoundPort]] = defaultdict(dict)
        """By array, bank and number."""
        self._routed = {
            node.array
            for node in kernel.operations()
            if node.op in ACCESSES and static_bank(node) is None
        }
        """The arrays with an access whose bank is known only at run time."""

    def access(
        self, task: Task, number: int, now: Bit[Net], operands: list[Signal], section: Section
    ) -> Net | None:
        """Put an access on the port with this number, and give the net with a load's result."""
        node = task.node
        array = node.array
        if array.accumulates:
            array = next(
                a for a in self._kernel.arrays if a.name == array.name and not a.accumulates
            )
        facts = address(node)
        index, (guard,) = operands[:2]
        bank_bits = array.banks.bit_length() - 1
        bank_index = index[:bank_bits]
        word = resized(index[bank_bits:], _shape(array).address_bits)
        step = min(1 << facts.low_bits, array.banks)
        reachable = range(facts.low_value % step, array.banks, step)
        results = {}
        for bank in reachable:
            port = self._ports[array].setdefault((bank, number), _BoundPort())
            in_bank = _equals(bank_index, bank) if static_bank(node) is None else ()
            wanted = when(now, guard, *in_bank)
            # With fixed banks the cycle alone says whose the port is, and that is known earlier.
            chosen = wanted if array in self._routed else (now,)
            port.enables.append(wanted)
            port.addresses.offer(word, chosen)
            if node.op == "store":
                port.writes.append(chosen)
                if node.array.accumulates:
                    port.additions.append(chosen)
                port.data.offer(operands[2], chosen)
                continue
            if not port.read:
                reader = RamPort(bank=bank, port=number, reads=True, writes=False)
                port.read = Net(f"{_shape(array).prefix(reader)}_rdata", array.bits, "input")
            bypassed = any(dependence.cycles == 0 for dependence in task.follows)
            results[bank] = self._forwarded(port, port.read, section) if bypassed else port.read
        if len(results) < 2:
            return next(iter(results.values()), None)
        asked = self._netlist.net(f"{array.name}_bank", bank_bits)
        section.add(Register(asked, MuxInputs({bank_index: [()]})))
        choice = MuxInputs()
        for bank, net in results.items():
            choice.offer(net.bits, _equals(asked.bits, bank)[facts.low_bits :])
        result = self._netlist.net(node.name or array.name, array.bits)
        section.add(Select(result, choice))
        return result

    def _forwarded(self, port: _BoundPort, read: Net, section: Section) -> Net:
        if not port.forwarding:
            stem = read.name.removesuffix("_rdata")
            hit = self._netlist.net(f"{stem}_hit", 1)
            value = self._netlist.net(f"{stem}_written", read.width)
            result = self._netlist.net(f"{stem}_fresh", read.width)
            section.add(Logic(result, "select", [hit.bits, value.bits, read.bits]))
            port.forwarding = _Forwarding(hit, value, result)
        return port.forwarding.result

    def connect(self) -> None:
        """Add the module's RAM ports, and describe its memories."""
        for array in self._kernel.arrays:
            if array.kind == "port" or array in self._ports:
                memory = _shape(array)
                by_bank: defaultdict[int, dict[int, _BoundPort]] = defaultdict(dict)
                for (bank, number), port in sorted(self._ports[array].items()):
                    by_bank[bank][number] = port
                for bank, ports in by_bank.items():
                    self._drive_bank(memory, bank, ports)
                self._netlist.memories.append(memory)

    def _drive_bank(self, memory: Memory, bank: int, ports: dict[int, _BoundPort]) -> None:
        title = f"The RAM {memory.name}"
        if memory.banks > 1:
            title += f", bank {bank}"
        if memory.lanes > 1:
            title += f", {memory.lanes} elements to a word"
        section = self._netlist.section(title)
        signals: dict[int, dict[str, Net]] = {}
        enabled: dict[int, When] = {}
        for number, port in ports.items():
            ram_port = RamPort(
                bank=bank,
                port=number,
                reads=bool(port.read),
                writes=bool(port.data),
                adds=bool(port.additions),
            )
            memory.ports.append(ram_port)
            signals[number], enabled[number] = self._drive_port(memory, ram_port, port, section)
        # The enables come last, since a bypass reads the signals of both ports.
        for number, port in ports.items():
            may_read: When = ()
            if port.forwarding:
                other = signals.get(1 - number, {})
                may_read = self._forward(port.forwarding, signals[number], other, section)
            section.add(AnyOf(signals[number]["en"], [enabled[number] + may_read]))

    def _drive_port(
        self, memory: Memory, ram_port: RamPort, port: _BoundPort, section: Section
    ) -> tuple[dict[str, Net], When]:
        """Drive all but `_en`. Gives the port's nets, and the condition that it has a request."""
        netlist = self._netlist
        prefix = memory.prefix(ram_port)
        widths = {"en": 1, "addr": memory.address_bits}
        if port.data:
            widths |= {"we": 1, "wdata": memory.bits}
        if port.additions:
            widths["add"] = 1
        nets = {name: netlist.port(f"{prefix}_{name}", n, "output") for name, n in widths.items()}
        if port.read:
            netlist.ports.append(port.read)
        section.add(Select(nets["addr"], port.addresses))
        nets["wanted"] = netlist.net(f"{prefix}_wanted", 1)
        section.add(AnyOf(nets["wanted"], port.enables))
        enabled = nets["wanted"].bits
        words = len(range(ram_port.bank, memory.depth, memory.banks))
        # A speculative load may have any index.
        if self._confines_addresses and max(map(largest, port.addresses)) >= words:
            in_range = netlist.net(f"{prefix}_in_range", 1)
            limit = constant(words, memory.address_bits)
            section.add(Logic(in_range, "ult", [nets["addr"].bits, limit]))
            enabled += in_range.bits
        if port.data:
            section.add(AnyOf(nets["we"], port.writes if port.read else [(ONE,)]))
            section.add(Select(nets["wdata"], port.data))
        if port.additions:
            section.add(AnyOf(nets["add"], port.additions))
        return nets, enabled

    def _forward(
        self, forwarding: _Forwarding, own: dict[str, Net], other: dict[str, Net], section: Section
    ) -> When:
        """Drive a bypass's registers, and give the condition under which its port may read."""
        hit = ZERO
        written = constant(0, forwarding.value.width)
        if "wdata" in other:
            stem = own["en"].name.removesuffix("_en")
            same = self._netlist.net(f"{stem}_same", 1)
            section.add(Logic(same, "eq", [own["addr"].bits, other["addr"].bits]))
            meets = self._netlist.net(f"{stem}_meets", 1)
            section.add(AnyOf(meets, [(Bit(same), Bit(other["wanted"]), Bit(other["we"]))]))
            hit = Bit(meets)
            written = other["wdata"].bits
        section.add(Register(forwarding.hit, MuxInputs({(hit,): [()]})))
        section.add(Register(forwarding.value, MuxInputs({written: [()]})))
        return when(~hit)


def _shape(array: Array) -> Memory:
    local = array.kind != "port"
    return Memory(
        name=array.name,
        local=local,
        depth=array.depth,
        bits=array.bits,
        banks=array.banks,
        lanes=array.lanes,
        ports=[],
    )


def _equals(bits: Signal, value: int) -> When:
    return tuple(bit if value >> place & 1 else ~bit for place, bit in enumerate(bits))
