"""A program that has LiteX write a board's system: `python -m THIS BOARD.json MHZ`.

It starts from the board's own target in `litex_boards`, and leaves out all that an application does
not need, since every LUT lengthens each route. The accelerator is an instance without a body.

    VexRiscv -- Wishbone --+-- boot ROM, UART, cycle counter
                           +-- AXI4-Lite -- accelerator -- AXI4 --+
                           +--------------------------------------+-- LiteDRAM -- SDRAM

There is no L2 cache, and the processor's own writes through, so the SDRAM is never stale.
"""

import importlib
import inspect
import shutil
import sys
from pathlib import Path
from typing import Any

from litedram.frontend.axi import LiteDRAMAXI2Native
from litedram.init import get_sdram_phy_init_sequence
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect.axi import AXIInterface, AXILiteInterface
from litex.soc.interconnect.csr import CSRStatus
from migen import ClockSignal, Instance, ResetSignal

from a3d.support.templates import fill
from a3d.system.litex.model import BAUD, BLACK_BOX, HEADER, NAME, NATIVE, ROM_BYTES, SOC, Soc
from a3d.system.model import TOP
from a3d.technology.board import Board

_CONTROL = 0x8000_0000
"""Where the processor finds the accelerator's registers."""
_ADDRESS = ("addr", "len", "size", "burst", "id")
_CONTROL_CHANNELS = {
    "aw": ("addr",),
    "w": ("data", "strb"),
    "b": ("resp",),
    "ar": ("addr",),
    "r": ("data", "resp"),
}
_MEMORY_CHANNELS = {
    "aw": _ADDRESS,
    "w": ("data", "strb", "last"),
    "b": ("resp", "id"),
    "ar": _ADDRESS,
    "r": ("data", "resp", "last", "id"),
}


def main() -> None:
    """Fill the working folder."""
    board, mhz = Board.load(Path(sys.argv[1])), int(sys.argv[2])
    soc = _base_system(board, mhz)
    _add_cycle_counter(soc)
    _add_accelerator(soc, board)
    soc.build(build_dir=".", build_name=NAME, run=False)

    sources = []
    for path, *_ in soc.platform.sources:
        sources.append(Path(path).name)
        if not Path(sources[-1]).exists():
            shutil.copy(path, ".")
    _write_header(soc, mhz)
    toolchain = soc.platform.toolchain
    family, size, speed, package = toolchain.nextpnr_ecp5_parse_device(soc.platform.device)
    architecture = toolchain.nextpnr_ecp5_architectures[f"{family}-{size}"]
    device = [f"--{architecture}", "--package", package, "--speed", speed]
    Soc(sources=sources, device=device).save(Path(SOC))


def _base_system(board: Board, mhz: int) -> Any:
    module = f"litex_boards.targets.{board.platform}"
    try:
        target = importlib.import_module(module).BaseSoC
    except ImportError as error:
        sys.exit(f"the `platform` of {board.name} is no target that LiteX can load: {error}")
    optional = {"device": board.part, "with_led_chaser": False}
    accepted = inspect.signature(target).parameters
    soc = target(
        sys_clk_freq=mhz * 1_000_000,
        cpu_type="vexriscv",
        cpu_variant="standard",
        integrated_rom_size=ROM_BYTES,
        integrated_rom_init=[0],  # This makes LiteX read a file, into which the boot code goes.
        integrated_sram_size=0,
        l2_size=0,
        uart_baudrate=BAUD,
        with_timer=False,
        with_ctrl=False,
        **{name: value for name, value in optional.items() if name in accepted},
    )
    if not soc.platform.device.startswith(board.part):
        sys.exit(f"{module} is for the part {soc.platform.device}, not for {board.part}")
    kind = soc.sdram.controller.settings.phy.memtype if hasattr(soc, "sdram") else "no"
    if kind != "SDR" or hasattr(soc, "l2_cache"):
        sys.exit(
            f"{module} has {kind} SDRAM. a3d's boot code sets up only SDR SDRAM, with no L2 cache."
        )
    return soc


def _add_cycle_counter(soc: Any) -> None:
    counter = LiteXModule()
    counter.count = CSRStatus(64, name="count")
    counter.sync += counter.count.status.eq(counter.count.status + 1)
    soc.add_module(name="cycles", module=counter)


def _add_accelerator(soc: Any, board: Board) -> None:
    control = AXILiteInterface(data_width=32, address_width=32)
    region = SoCRegion(origin=_CONTROL, size=0x1000, cached=False)
    soc.bus.add_slave("accelerator", control, region)

    memory = AXIInterface(data_width=board.memory.bus_bits, address_width=32)
    port = soc.sdram.crossbar.get_port(data_width=board.memory.bus_bits)
    origin = soc.bus.regions["main_ram"].origin
    soc.submodules += LiteDRAMAXI2Native(memory, port, base_address=origin)

    ports = {
        "i_ap_clk": ClockSignal(),
        "i_ap_rst_n": ~ResetSignal(),
        **_ports("s_axi_control", control, _CONTROL_CHANNELS, is_master=False),
        **_ports("m_axi_gmem0", memory, _MEMORY_CHANNELS, is_master=True),
    }
    soc.specials += Instance(TOP, name="accelerator", **ports)
    declarations = ",\n".join(
        f"    {'input' if name[0] == 'i' else 'output'} [{len(signal) - 1}:0] {name[2:]}"
        for name, signal in ports.items()
    )
    stub = f"(* blackbox *) module {TOP} (\n{declarations}\n);\nendmodule\n"
    Path(BLACK_BOX).write_text(stub, encoding="utf-8")


def _ports(
    prefix: str, bus: Any, channels: dict[str, tuple[str, ...]], is_master: bool
) -> dict[str, Any]:
    """The accelerator's side of a bus, with each direction as Migen's `Instance` spells it."""
    ports = {}
    for name, payload in channels.items():
        channel = getattr(bus, name)
        sends = is_master == (name not in ("b", "r"))
        forward, backward = "oi" if sends else "io"
        for signal in ("valid", *payload):
            ports[f"{forward}_{prefix}_{name}{signal}"] = getattr(channel, signal)
        ports[f"{backward}_{prefix}_{name}ready"] = channel.ready
    return ports


def _write_header(soc: Any, mhz: int) -> None:
    registers = {}
    for block, region in soc.csr_regions.items():
        address = region.origin
        for register in region.obj if isinstance(region.obj, list) else ():
            registers[f"{block}_{register.name}".upper()] = address
            address += 4 * -(-register.size // 32)
    settings = soc.sdram.controller.settings
    steps, _ = get_sdram_phy_init_sequence(settings.phy, settings.timing)
    values = {
        "mhz": mhz,
        "ram": soc.bus.regions["main_ram"],
        "control": _CONTROL,
        "registers": registers,
        "steps": steps,
    }
    Path(HEADER).write_text(fill(NATIVE / f"{HEADER}.j2", values), encoding="utf-8")


if __name__ == "__main__":
    main()
