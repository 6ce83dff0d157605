"""The RAM ports of a design, and the multiplexers that lead each access to its bank."""

from collections import defaultdict
from dataclasses import dataclass, field

from a3d.hls.binding.netlist import AnyOf, Choice, Logic, Net, Netlist, Register, Section, Select, Signal, When, when
from a3d.hls.design import Memory, RamPort
from a3d.hls.facts.banks import address, static_bank
from a3d.hls.ir.model import ACCESSES, Array, Kernel, Node
from a3d.hls.scheduling.bits import ONE, Bit, constant, largest, resized


@dataclass
class _Port:
    addresses: Choice = field(default_factory=Choice)
    data: Choice = field(default_factory=Choice)
    enables: list[When] = field(default_factory=list)
    writes: list[When] = field(default_factory=list)
    read: Net | None = None


class Memories:
    """Collects the accesses, and then drives the ports."""

    def __init__(self, kernel: Kernel, netlist: Netlist) -> None:
        self._kernel, self._netlist = kernel, netlist
        self._ports: defaultdict[Array, defaultdict[tuple[int, int], _Port]] = defaultdict(lambda: defaultdict(_Port))
        self._routed = {node.array for node in kernel.operations() if node.op in ACCESSES and static_bank(node) is None}
        """The arrays with an access whose bank is known only at run time."""

    def access(self, node: Node, number: int, now: Bit[Net], operands: list[Signal], section: Section) -> Net | None:
        """Put a load or a store on the port with this number, and give the net that has a load's result."""
        array, note, fixed = node.array, address(node), static_bank(node)
        index, (guard,) = operands[:2]
        bank_bits = array.banks.bit_length() - 1
        word = resized(index[bank_bits:], _shape(array).address_bits)
        banks = [b for b in range(array.banks) if (b - note.low_value) % min(1 << note.low_bits, array.banks) == 0]
        results = {}
        for bank in banks:
            port = self._ports[array][bank, number]
            wanted = when(now, guard, *(_equals(index[:bank_bits], bank) if fixed is None else ()))
            chosen = wanted if array in self._routed else (now,)
            port.enables.append(wanted)
            port.addresses.offer(word, chosen)
            if node.op == "store":
                port.writes.append(chosen)
                port.data.offer(operands[2], chosen)
            else:
                name = _shape(array).prefix(RamPort(bank=bank, port=number, reads=True, writes=False))
                results[bank] = port.read = port.read or Net(f"{name}_rdata", array.bits, "input")
        if len(results) < 2:
            return next(iter(results.values()), None)
        asked = self._netlist.net(f"{array.name}_bank", bank_bits)
        section.add(Register(asked, Choice({index[:bank_bits]: [()]})))
        choice = Choice({net.bits: [_equals(asked.bits, bank)[note.low_bits :]] for bank, net in results.items()})
        return section.add(Select(self._netlist.net(node.name or array.name, array.bits), choice)).net

    def connect(self) -> None:
        """Add the module's RAM ports, and describe its memories."""
        for array in self._kernel.arrays:
            if array.kind == "port" or array in self._ports:
                memory = _shape(array)
                for (bank, number), port in sorted(self._ports[array].items()):
                    memory.ports.append(RamPort(bank=bank, port=number, reads=bool(port.read), writes=bool(port.data)))
                    self._drive(memory, port)
                self._netlist.memories.append(memory)

    def _drive(self, memory: Memory, port: _Port) -> None:
        netlist, described = self._netlist, memory.ports[-1]
        prefix = memory.prefix(described)
        section = netlist.section(f"{memory.name}: port {described.port} of bank {described.bank}")
        enable = netlist.port(f"{prefix}_en", 1, "output")
        word = section.add(Select(netlist.port(f"{prefix}_addr", memory.address_bits, "output"), port.addresses)).net
        words = -((described.bank - memory.depth) // memory.banks)
        if max(map(largest, port.addresses)) < words:
            section.add(AnyOf(enable, port.enables))
        else:
            wanted = section.add(AnyOf(netlist.net(f"{prefix}_wanted", 1), port.enables)).net
            inside = netlist.net(f"{prefix}_in_range", 1)
            section.add(Logic(inside, "ult", [word.bits, constant(words, word.width)]))
            section.add(AnyOf(enable, [(Bit(wanted), Bit(inside))]))
        if port.read:
            netlist.ports.append(port.read)
        if port.data:
            section.add(AnyOf(netlist.port(f"{prefix}_we", 1, "output"), port.writes if port.read else [(ONE,)]))
            section.add(Select(netlist.port(f"{prefix}_wdata", memory.bits, "output"), port.data))


def _shape(array: Array) -> Memory:
    local = array.kind == "local"
    return Memory(name=array.name, local=local, depth=array.depth, bits=array.bits, banks=array.banks, ports=[])


def _equals(bits: Signal, value: int) -> When:
    return tuple(bit if value >> place & 1 else ~bit for place, bit in enumerate(bits))
