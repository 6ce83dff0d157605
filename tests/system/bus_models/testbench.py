"""The cocotb test of the file that SELFTEST names. It knows only the package's public interface."""

import json
import logging
import os
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, RisingEdge, Timer, with_timeout
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam, AxiResp
from cocotbext.axi.stream import StreamSource

PERIOD_NS, PAGE = 10, 4096
START, DONE = 1, 2
CHANCE_OF_STALL = 0.4
CYCLES_AFTER_DONE = 200


def span(piece, size):
    """The addresses of the pages that some bytes touch."""
    return range(piece["address"] // PAGE * PAGE, piece["address"] + size, PAGE)


class Stalls:
    """Holds one channel back at random. It sleeps while nothing waits there, which keeps long calls fast."""

    def __init__(self, channel, clock):
        self.channel, self.edge, self.count = channel, RisingEdge(clock), 0
        channel.pause = True  # So even a channel with one transfer stalls.
        cocotb.start_soon(self.run())

    async def run(self):
        channel = self.channel
        while True:
            if isinstance(channel, StreamSource):
                await channel.active_event.wait()
            elif not channel.valid.value:
                await RisingEdge(channel.valid)
            await self.edge
            if isinstance(channel, StreamSource):
                self.count += channel.pause and not channel.empty()
            else:
                self.count += bool(channel.valid.value and not channel.ready.value)
            channel.pause = random.random() < CHANCE_OF_STALL


def channels(model):
    write, read = model.write_if, model.read_if
    return write.aw_channel, write.w_channel, write.b_channel, read.ar_channel, read.r_channel


class Memory:
    """The RAM at one port, with noise around the test's data so that a stray write of zeros shows too."""

    def __init__(self, dut, port, test, folder):
        bus = AxiBus.from_prefix(dut, port)
        self.ram = AxiRam(bus, dut.ap_clk, dut.ap_rst_n, reset_active_level=False, size=2**62)
        self.given, self.expected = (
            [
                (each, (folder / each["file"]).read_bytes())
                for each in test[key]
                if each["port"] == port
            ]
            for key in ("memory", "expect_memory")
        )
        self.scratch = [each for each in test.get("scratch", []) if each["port"] == port]
        for piece, data in self.given + self.expected:
            for page in span(piece, len(data) + PAGE):
                self.ram.write(page, random.randbytes(PAGE))
        for piece, data in self.given:
            self.ram.write(piece["address"], data)
        self.before = self.pages()

    def pages(self):
        return {address: bytes(page) for address, page in self.ram.mem.segs.items()}

    def check(self):
        for piece, data in self.expected:
            found = self.ram.read(piece["address"], len(data))
            at = first_difference(found, data)
            assert at is None, f"byte {at} of {piece['file']} is {found[at]}, not {data[at]}"

        places = [(piece, len(data)) for piece, data in self.expected]
        places += [(piece, piece["bytes"]) for piece in self.scratch]
        for address, page in self.pages().items():
            allowed = bytearray(self.before.get(address, bytes(PAGE)))
            is_known = address in self.before
            for piece, size in places:
                if address in span(piece, size):
                    start = piece["address"] - address
                    inside = slice(max(start, 0), start + size)
                    allowed[inside], is_known = page[inside], True
            at = first_difference(page, allowed) if is_known else 0
            assert at is None, f"a stray write has changed the memory at {address + at:#x}"

    @property
    def straddling(self):
        return sum(len(span(piece, len(data))) > 1 for piece, data in self.given)


def first_difference(found, expected):
    if found == expected:
        return None
    return next(
        at for at, pair in enumerate(zip(found, expected, strict=True)) if pair[0] != pair[1]
    )


async def write(host, offset, value):
    response = await host.write(offset, value.to_bytes(4, "little"))
    assert response.resp == AxiResp.OKAY


async def read(host, offset):
    response = await host.read(offset, 4)
    assert response.resp == AxiResp.OKAY
    return int.from_bytes(response.data, "little")


async def call(host, test):
    """Returns the cycles until done was seen."""
    for offset, value in test["writes"]:
        await write(host, offset, value)
    await write(host, 0, START)
    began = get_sim_time("ns")
    while not await read(host, 0) & DONE:
        await Timer(PERIOD_NS * (1 + int(get_sim_time("ns") - began) // PERIOD_NS // 50), "ns")
    cycles = int(get_sim_time("ns") - began) // PERIOD_NS
    for offset, value in test["expect_registers"]:
        found = await read(host, offset)
        assert found == value, f"register {offset:#x} holds {found:#x}, not {value:#x}"
    return cycles


@cocotb.test()
async def selftest(dut):
    file = Path(os.environ["SELFTEST"])
    test = json.loads(file.read_text())
    assert test["format"] == 1
    assert test["expect_memory"]
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)

    dut.ap_rst_n.value = 0
    Clock(dut.ap_clk, PERIOD_NS, "ns").start()
    control = AxiLiteBus.from_prefix(dut, "s_axi_control")
    host = AxiLiteMaster(control, dut.ap_clk, dut.ap_rst_n, reset_active_level=False)
    ports = sorted({piece["port"] for piece in test["memory"] + test["expect_memory"]})
    memories = [Memory(dut, port, test, file.parent) for port in ports]
    await ClockCycles(dut.ap_clk, 4)
    dut.ap_rst_n.value = 1
    models = [host, *(memory.ram for memory in memories)]
    stalls = [Stalls(channel, dut.ap_clk) for model in models for channel in channels(model)]
    await RisingEdge(dut.ap_clk)

    limit_ns = PERIOD_NS * int(os.environ["MOST_CYCLES"])
    cycles = await with_timeout(call(host, test), limit_ns, "ns")
    for _ in range(2):  # A write that comes late is wrong too.
        for memory in memories:
            memory.check()
        await ClockCycles(dut.ap_clk, CYCLES_AFTER_DONE)
    assert not dut.interrupt.value, "it interrupts, though that was never allowed"

    counts = [each.count for each in stalls]
    assert all(counts), f"a channel never stalled: {counts}"
    straddling = sum(memory.straddling for memory in memories)
    Path(os.environ["FINDINGS"]).write_text(
        f"{cycles:,} cycles, {sum(counts):,} stalls on {len(counts)} channels, "
        f"{straddling} buffers across 4 KB"
    )
