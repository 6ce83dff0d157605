"""Simulates and synthesises one design, from its Verilog files as they are on disk."""

from pathlib import Path

from a3d.abi.interface import Interface
from a3d.dse.measurement import COSIMULATION, SYNTHESIS, Cosimulation, Measurement
from a3d.dse.on_board import OBTAINED, Setting, board_figures
from a3d.dse.point import RESULT, Figures, PointResult
from a3d.hls.design import Design, Infeasible
from a3d.hls.kernel_info import KernelInfo
from a3d.rtl import simulate
from a3d.rtl.synthesise import map_core, synthesise
from a3d.support.process import ToolTimedOut
from a3d.technology.model import Technology
from a3d.technology.resources import Resources


def build_simulator(folder: Path, numerics: Path, out: Path) -> Path:
    """The design in `folder` as a library on hardware ports."""
    interface = Interface.load(numerics / "interface.json")
    return simulate.simulator(Design.load(folder / "design.json"), folder, interface, out)


def cosimulate(folder: Path, numerics: Path, analysis: KernelInfo, out: Path) -> None:
    """Run the design in `folder` on every recorded call, or raise `CheckFailed`."""
    library = build_simulator(folder, numerics, out)
    cycles = simulate.cosimulate(
        library, Interface.load(numerics / "interface.json"), numerics / "calls"
    )
    Cosimulation(cycles=cycles, largest_call=analysis.largest_call).save(out / COSIMULATION)


def measure(
    folder: Path,
    simulated: Path,
    numerics: Path,
    setting: Setting | None,
    technology: Technology,
    out: Path,
) -> None:
    """Synthesise the design in `folder` in full. With a board, `setting` says what it is for.

    One that takes too long, or does not fit its board, is left off the front with that reason.
    """
    simulation = Cosimulation.load(simulated / COSIMULATION)
    try:
        if setting:
            cycles = simulation.cycles[simulation.largest_call]
            measurement = _on_board(folder, cycles, setting, technology)
        else:
            measurement = _alone(folder, simulation, numerics, technology)
    except ToolTimedOut:
        limit = f"technology.synthesis_seconds={technology.synthesis_seconds:g}"
        measurement = Measurement(reason=f"full synthesis did not end within {limit}")
    except Infeasible as infeasible:
        measurement = Measurement(reason=infeasible.reason)
    measurement.save(out / SYNTHESIS)


def _alone(
    folder: Path, simulation: Cosimulation, numerics: Path, technology: Technology
) -> Measurement:
    cycles = simulation.cycles[simulation.largest_call]
    call = (
        Interface.load(numerics / "interface.json"),
        numerics / "calls" / f"{simulation.largest_call}.in",
        cycles,
    )
    mapped = synthesise(Design.load(folder / "design.json"), folder, technology, call)
    estimate = PointResult.load(folder / RESULT).estimate
    assert estimate, "only a feasible point is a candidate"
    figures = Figures(cycles=cycles, clock_ns=mapped.clock_ns, area=mapped.area, rams=estimate.rams)
    return Measurement(figures=figures, energy_nj=mapped.energy_nj)


def _on_board(folder: Path, cycles: int, setting: Setting, technology: Technology) -> Measurement:
    design = Design.load(folder / "design.json")
    parts = design.parallelism
    modules = [parts.master.name, parts.worker.name] if parts else [design.top]
    mapped = [map_core(design, folder, technology, module) for module in modules]
    for module, each in zip(modules, mapped, strict=True):
        print(f"The critical path of {module} has {each.delay_ns:.2f} ns of logic:")
        for signal, arrival_ns in each.path:
            print(f"  {arrival_ns:5.2f}  {signal}")
    critical_ns = round(max(each.delay_ns for each in mapped) + technology.register_ns, 2)
    logic = mapped[0].resources, mapped[1].resources if parts else Resources()
    return Measurement(
        figures=board_figures(setting, design, logic, critical_ns, cycles),
        obtained=OBTAINED,
        logic=logic[0],
        worker_logic=logic[1],
        critical_ns=critical_ns,
    )
