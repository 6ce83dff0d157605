"""Measures the coverage of the shell's modules, with one design as the only core."""

from collections.abc import Sequence
from pathlib import Path

from a3d.abi import library
from a3d.rtl import verilate
from a3d.support import process
from a3d.support.errors import CheckFailed
from a3d.system.assembly import Part, assemble
from a3d.system.driver import tables
from a3d.system.model import RTL, TOP, System
from a3d.system.shell.generate import VERILOG, write_rtl
from a3d.system.simulation import card as simulation
from a3d.technology.board import Board
from a3d.verification.coverage import points
from a3d.verification.coverage.accelerator.export import image_of
from a3d.verification.coverage.accelerator.suite import Kept
from a3d.verification.coverage.holes import Holes
from a3d.verification.coverage.model import Coverage
from a3d.verification.coverage.shell.trials import ShellTrials
from a3d.verification.coverage.verilog import Verilog

NATIVE = Path(__file__).parent / "native"
_WIDEST = 1024
"""The bits of a signal that still has toggle points. A beat has them, and most RAMs have none."""


def cover_shell(
    board: Board, part: Part, tests: Sequence[Kept], calls: Path, scratch: Path, seconds: float
) -> Coverage:
    """`calls` has the images of `tests`, and `scratch` is a new folder."""
    rtl, counters = scratch / RTL, scratch / "counters"
    counters.mkdir(parents=True)
    system = write_rtl(assemble(board, [part]), [part.folder], rtl)
    own_names = {file.name.removesuffix(".j2") for file in VERILOG.iterdir()}
    files = sorted(file.name for file in rtl.iterdir())
    shell_files = [name for name in files if name in own_names]

    simulator = _build_simulator(system, rtl, set(files) - own_names, scratch / "model")
    card = simulation.connect(system, simulator, scratch / "driver")
    trials = ShellTrials(card, {"A3D_COUNTERS": str(counters)}, seconds)
    try:
        _test_calls(trials, tests, calls)
        _test_registers(trials, scratch)
    except (CheckFailed, process.ToolFailed) as error:
        raise CheckFailed(f"design {part.design_id} fails in its shell: {error}") from None

    merged = scratch / "merged"
    process.run(["verilator_coverage", "--write", merged, *counters.iterdir()], timeout=seconds)
    hits = points.read_points(merged, shell_files, TOP)
    coverage = Holes(Verilog(rtl, files, TOP), TOP, seconds).record(hits)
    recorded = sum(not test.ports for test in tests)
    coverage.notes.append(
        f"On {board.name}, through the driver: {recorded} recorded and {len(tests) - recorded} "
        f"generated calls, {trials.bus_errors} bus errors and {trials.time_outs} time-outs. "
        "The registers, and calls for another build, were tested directly."
    )
    return coverage


def _build_simulator(system: System, rtl: Path, core_files: set[str], folder: Path) -> Path:
    folder.mkdir()
    waivers = [f'coverage_off -file "{name}"' for name in sorted(core_files)]
    (folder / "cores.vlt").write_text("\n".join(["`verilator_config", *waivers, ""]), "utf-8")
    options = [*points.OPTIONS, "--coverage-max-width", str(_WIDEST), "cores.vlt"]
    simulation.verilate_system(system, rtl, folder, options)
    flags = ["-shared", f"-I{tables.NATIVE}", f"-I{simulation.NATIVE}"]
    out = folder / simulation.SIMULATOR
    return verilate.link(folder, NATIVE / "covered_card.cpp", out, flags, ["cov"])


def _test_calls(trials: ShellTrials, tests: Sequence[Kept], folder: Path) -> None:
    by_image = {image_of(folder, number): test for number, test in enumerate(tests)}
    clean = [call for call, test in by_image.items() if not test.status]
    trials.clean([call for call in clean if not by_image[call].ports], stalls=False)
    trials.clean([call for call in clean if by_image[call].ports], stalls=True)
    trials.failing([call for call, test in by_image.items() if test.status])

    def drawbacks(call: Path) -> tuple[bool, int]:
        """Trouble takes many runs, so it gets a short call, but one that has results to lose."""
        data = call.read_bytes()
        return data == call.with_suffix(".out").read_bytes(), by_image[call].cycles + len(data)

    short = min(clean, key=drawbacks)
    trials.clean([short], stalls=True)
    trials.with_bus_errors(short)
    trials.with_time_outs(short)


def _test_registers(trials: ShellTrials, scratch: Path) -> None:
    program = scratch / "register_test"
    includes = [f"-I{tables.NATIVE}", f"-I{library.NATIVE}"]
    process.run([*library.COMPILER, *includes, NATIVE / "register_test.cpp", "-ldl", "-o", program])
    process.run(
        [program, trials.card.simulator, trials.card.system.build],
        what="the test of the registers",
        env=trials.environment,
        timeout=trials.seconds,
    )
