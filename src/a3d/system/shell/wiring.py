"""A system as the templates of its Verilog need it: with names for its signals, and DMA clients."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, get_args

from a3d.hls.design import Memory, Parallelism, RamPort, Scalar
from a3d.hls.parallel.team import CORE_BITS, NETWORK_LATENCY
from a3d.system.model import ArrayPlan, Core, Style, System
from a3d.system.shell import header
from a3d.system.shell.geometry import CACHE_LINES, Network

FIRST_ARRAY_CLIENT = 2
"""The receipt and the header come before."""
_GROUP = 16
"""The workers that one register of a broadcast drives."""


@dataclass(frozen=True)
class WiredArray:
    """An array, as one module sees it."""

    plan: ArrayPlan
    memory: Memory
    """With that module's ports, of which there may be none."""
    stem: str
    """The start of its signals' names. No user's name is part of it."""
    client: int | None
    """Its number at the DMA."""
    slot: int | None

    @property
    def ports(self) -> list[RamPort | None]:
        """The core's ports, from the highest place in the vectors of a3d_banks to the lowest."""
        present = {2 * port.bank + port.port: port for port in self.memory.ports}
        return [present.get(number) for number in reversed(range(2 * self.memory.banks))]

    @property
    def in_line(self) -> int:
        """The bits of a word's address that stay within a cache line."""
        row_bytes = self.memory.banks * self.memory.lanes * self.plan.slot_bytes
        return ((self.plan.line_bytes or 0) // row_bytes).bit_length() - 1

    @property
    def ram_address_bits(self) -> int:
        """Of a word's address in a bank of its RAMs."""
        if self.plan.is_cached:
            return self.in_line + CACHE_LINES.bit_length() - 1
        return self.memory.address_bits

    @property
    def style(self) -> int:
        """As a3d_ram numbers them."""
        return get_args(Style).index(self.plan.style)

    def seen_by(self, memories: list[Memory]) -> "WiredArray":
        """The same array in a module that has these memories."""
        unused = self.memory.model_copy(update={"ports": []})
        memory = next((each for each in memories if each.name == self.plan.name), unused)
        return WiredArray(self.plan, memory, self.stem, self.client, self.slot)


@dataclass(frozen=True)
class WiredNetwork:
    """The network to one port of a shared array."""

    stem: str
    address_bits: int
    word_bits: int
    writes: bool
    adds: bool
    has_master: bool

    @property
    def request_bits(self) -> int:
        """The address, a bit that says that it writes, and as needed the word and a bit that says to add."""
        return self.address_bits + 1 + (self.word_bits if self.writes else 0) + self.adds

    @property
    def lane_bits(self) -> int:
        """The room of a request in a vector of all lanes."""
        return _whole_words(self.request_bits)

    @property
    def answer_bits(self) -> int:
        """The same for an answer."""
        return _whole_words(self.word_bits)

    def request(self, prefix: str, port: RamPort) -> str:
        """An expression of the signals of a core's port."""
        address = f"{self.address_bits}'({prefix}_addr)"
        fields = [address]
        if port.writes:
            fields += [f"{prefix}_we", f"{prefix}_wdata"]
        if port.adds:
            fields.append(f"{prefix}_add")
        return f"{self.request_bits}'({{{', '.join(reversed(fields))}}})"


def _whole_words(bits: int) -> int:
    """A simulator copies aligned words much faster, and synthesis drops the spare bits."""
    return -(-bits // 32) * 32


class TilePort(NamedTuple):
    """A port of the module around a worker."""

    name: str
    bits: int


@dataclass(frozen=True)
class WiredTeam:
    """The workers of a kernel with parallel loops."""

    core: Core
    parts: Parallelism
    name: str
    tile: str
    """The names of the module with all workers, and of the one that is repeated in it."""
    worker_arrays: list[WiredArray]
    master_arrays: list[WiredArray]
    """The shared ones that the master uses."""
    group = _GROUP
    latency = NETWORK_LATENCY

    @property
    def lanes(self) -> int:
        """Of each network."""
        return Network(self.core.workers).lanes

    @property
    def round_trip(self) -> int:
        """Of a request, in cycles."""
        return Network(self.core.workers).round_trip

    @property
    def shared(self) -> list[WiredArray]:
        """The arrays behind networks."""
        return [array for array in self.worker_arrays if array.plan.use == "shared"]

    @property
    def replicated(self) -> list[WiredArray]:
        """Those that the DMA copies to every worker."""
        return [array for array in self.worker_arrays if array.plan.use == "replicated"]

    def networks_of(self, array: WiredArray) -> list[WiredNetwork]:
        """One for each port of a shared array."""
        memory = array.plan.memory
        adds = memory.name in self.parts.summed
        is_master_too = any(each.plan is array.plan for each in self.master_arrays)
        return [
            WiredNetwork(
                stem=f"{array.stem}_n{port.port}",
                address_bits=max(memory.address_bits, self.lanes.bit_length()),
                word_bits=memory.bits,
                writes=port.writes,
                adds=adds,
                has_master=is_master_too and port.port == 0,
            )
            for port in (memory.ports[:1] if adds else memory.ports)
        ]

    def network(self, array: WiredArray, port: int) -> WiredNetwork:
        """The one of a port."""
        return self.networks_of(array)[port]

    @property
    def networks(self) -> list[WiredNetwork]:
        """Those of all shared arrays."""
        return [network for array in self.shared for network in self.networks_of(array)]

    @property
    def tile_inputs(self) -> list[TilePort]:
        """Without the clock."""
        ports = [
            ("rst", 1),
            ("start", 1),
            ("core", CORE_BITS),
            ("offered", self.parts.argument_bits),
        ]
        for array in self.replicated:
            widths = {"put": 1, "position": 32, "beat": 8 * array.plan.stride_bytes}
            ports += [(f"{array.stem}_{name}", bits) for name, bits in widths.items()]
        for network in self.networks:
            ports += [(f"{network.stem}_served", 1), (f"{network.stem}_answer", network.word_bits)]
        return [TilePort(*port) for port in ports]

    @property
    def tile_outputs(self) -> list[TilePort]:
        """All are registers."""
        ports = [("busy", 1), ("status", 8)]
        if self.parts.result_bits:
            ports.append(("results", self.parts.result_bits))
        for network in self.networks:
            ports += [(f"{network.stem}_valid", 1), (f"{network.stem}_sent", network.request_bits)]
        return [TilePort(*port) for port in ports]


@dataclass(frozen=True)
class WiredCore:
    """One kernel. Its arrays are as its only core sees them, or its master."""

    core: Core
    stem: str
    scalars: list[Scalar]
    """In the order of their slots."""
    arrays: list[WiredArray]
    team: WiredTeam | None

    @property
    def caches(self) -> list[WiredArray]:
        """The arrays that stay in the board's memory."""
        return [array for array in self.arrays if array.plan.is_cached]

    @property
    def stalls(self) -> list[str]:
        """The signals that make the core wait."""
        of_caches = [f"{array.stem}_stall" for array in self.caches]
        return [*of_caches, f"{self.stem}_team_stall"] if self.team else of_caches

    def moved_whole(self, back: bool) -> int:
        """A mask of the DMA's clients that are loaded before the core runs, or stored after."""
        clients = [
            array.client
            for array in self.arrays
            if array.client and not array.plan.is_cached and (array.plan.is_written or not back)
        ]
        if back and header.results(self.core):
            clients.append(1)
        return sum(1 << client for client in clients)


def wire(system: System) -> list[WiredCore]:
    """Each of a system's kernels."""
    in_buffer = sum(plan.is_in_buffer for core in system.cores for plan in core.arrays)
    clients = iter(range(FIRST_ARRAY_CLIENT, FIRST_ARRAY_CLIENT + in_buffer))
    return [_wired(core, f"k{number}", clients) for number, core in enumerate(system.cores)]


def _wired(core: Core, stem: str, clients: Iterator[int]) -> WiredCore:
    slots = header.slots(core)
    arrays = [
        WiredArray(
            plan,
            plan.memory,
            stem=f"{stem}_m{number}",
            client=next(clients) if plan.is_in_buffer else None,
            slot=slots.index(plan) if plan.is_in_buffer else None,
        )
        for number, plan in enumerate(core.arrays)
    ]
    team = None
    if parts := core.design.parallelism:
        of_workers = [each.seen_by(parts.worker.memories) for each in arrays]
        arrays = [each.seen_by(parts.master.memories) for each in arrays]
        team = WiredTeam(
            core,
            parts,
            name=f"a3d_team_{stem}",
            tile=f"a3d_tile_{stem}",
            worker_arrays=[each for each in of_workers if each.memory.ports],
            master_arrays=[
                each for each in arrays if each.plan.use == "shared" and each.memory.ports
            ],
        )
    scalars = [slot for slot in slots if isinstance(slot, Scalar)]
    return WiredCore(core, stem, scalars, arrays, team)
