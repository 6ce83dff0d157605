"""`a3d package`: a run's card as a folder that needs nothing of a3d."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from a3d.application.app import Application
from a3d.application.redistribution import redistribute
from a3d.dse.measurement import COSIMULATION, Cosimulation
from a3d.extraction.deps.model import load_closure
from a3d.flow.card import system_folder
from a3d.flow.host import host_of
from a3d.flow.results import Results
from a3d.flow.routing import routed_folder
from a3d.flow.vivado import as_built, describe_as_built
from a3d.system.driver.sources import build_driver, write_driver
from a3d.system.hook.package import write_hook
from a3d.system.hook.site import HookSite
from a3d.system.litex.model import BITSTREAM, ROUTING, Routing
from a3d.system.model import RTL, SYSTEM, System
from a3d.system.package.description import write_description
from a3d.system.selftest import write_selftests
from a3d.system.vitis.project import write_project
from a3d.verification.offload.on_card import CardHost


def write_package(
    results: Results, app: Application, wanted: Sequence[str], scratch: Path, out: Path
) -> System:
    """Fill the new folder `out`. A kernel gets its design among `wanted`, or else the best."""
    folder = system_folder(results, wanted, scratch)
    system = System.load(folder / SYSTEM)
    shutil.copytree(folder / RTL, out / RTL)

    calls, cycles = {}, {}
    for core in system.cores:
        calls[core.kernel] = results.job("numerics", core.kernel).folder / "calls"
        simulated = results.job("cosimulation", core.kernel, core.design_id).folder
        cycles[core.kernel] = Cosimulation.load(simulated / COSIMULATION).cycles
    write_selftests(system, calls, cycles, out)

    host = host_of(results, system)
    kernels = host.sides()
    write_driver(system, kernels, out / "driver")
    programs = []
    if not system.board.shares_memory:  # Otherwise the host is the board's own processor.
        programs = _write_application(host, app, scratch, out)
    sites = [HookSite(each, load_closure(results.kernel_folder(each.slug))) for each in kernels]
    hook = write_hook(app, system, sites, out)
    routing = None
    if system.board.device.is_routed_by_open_tools:
        routed = routed_folder(results, system, folder / RTL, scratch)
        shutil.copy(routed / BITSTREAM, out)
        routing = Routing.load(routed / ROUTING)
    titles = {kernel.slug: kernel.title for kernel in kernels}
    write_description(system, results.plan.name, titles, programs, hook, routing, out)
    if not system.board.device.is_routed_by_open_tools:
        write_project(as_built(results, system), out)
        describe_as_built(results, system, out)
    return system


def _write_application(host: CardHost, app: Application, scratch: Path, out: Path) -> list[str]:
    """Link the application against the driver, and return the paths of its programs."""
    shutil.copytree(out / "driver", scratch / "driver")
    driver = build_driver(scratch / "driver", "simulator")
    return redistribute(app, host.link(app, driver, scratch / "application"), out)
