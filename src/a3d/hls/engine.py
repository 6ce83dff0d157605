"""The built-in HLS engine: one analysis per kernel, then one quick call per design point."""

import difflib
from collections.abc import Collection, Iterable
from pathlib import Path

from a3d.abi.image import PRODUCTION_CALLS, list_calls
from a3d.abi.interface import Interface
from a3d.hls import codegen
from a3d.hls.analysis.survey import survey_arrays, survey_loops
from a3d.hls.counting.count import count_branches
from a3d.hls.design import Design, Infeasible
from a3d.hls.directives import Directives
from a3d.hls.frontend.compile import read_kernel
from a3d.hls.ir.model import Kernel
from a3d.hls.ir.storage import StoredKernel
from a3d.hls.kernel_info import ANALYSIS, KernelInfo
from a3d.hls.parallel.codegen import build_team
from a3d.hls.parallel.lowering import lower_team, master_directives, worker_directives
from a3d.hls.parallel.survey import mark_parallel_loops
from a3d.hls.passes.order import BEFORE_OUTLINING, DIRECTED, GENERAL, MEMORY, run_passes
from a3d.support.errors import A3dError
from a3d.technology.model import Technology

KERNEL = "kernel.json"


def analyse(
    source: Path, interface: Interface, calls: Path, out: Path, for_card: bool = False
) -> KernelInfo:
    """Compile a prepared kernel, check it against the recorded calls, and keep it in `out`.

    For a card, the calls of the `production` run count too, and the parallel loops are found.
    """
    kernel = read_kernel(source, interface)
    run_passes(GENERAL, kernel, Directives())
    production = list_calls(calls.with_name(PRODUCTION_CALLS)) if for_card else []
    long_inputs = [call.before for call in production]
    largest, share = count_branches(kernel, interface, calls, long_inputs)
    stored = StoredKernel.of(kernel)
    run_passes(MEMORY, kernel, Directives())  # the survey counts the accesses that these leave
    analysis = KernelInfo(
        top=kernel.name,
        largest_call=largest,
        recorded_share=share,
        loops=survey_loops(kernel),
        arrays=survey_arrays(kernel),
    )
    if for_card:
        kernel = stored.kernel()
        run_passes(BEFORE_OUTLINING, kernel, Directives())
        inputs = [call.before for call in list_calls(calls)]
        mark_parallel_loops(kernel, analysis.loops, interface, inputs + long_inputs)
    out.mkdir(parents=True, exist_ok=True)
    stored.save(out / KERNEL)
    analysis.save(out / ANALYSIS)
    return analysis


def lower(analysed: Path, directives: Directives) -> Kernel:
    """The IR that the scheduler gets for a design point without parallel loops."""
    kernel = _load(analysed, directives)
    run_passes(DIRECTED, kernel, directives)
    return kernel


def lower_modules(analysed: Path, directives: Directives) -> list[tuple[Kernel, Directives]]:
    """The same for any design point: one kernel, or a master and a worker, with the directives of each."""
    if not directives.parallel:
        return [(lower(analysed, directives), directives)]
    team = lower_team(_load(analysed, directives), directives)
    return [
        (team.master, master_directives(directives)),
        (team.worker, worker_directives(directives)),
    ]


def _load(analysed: Path, directives: Directives) -> Kernel:
    kernel = StoredKernel.load(analysed / KERNEL).kernel()
    labels = {block.label for block in kernel.blocks if block.label}
    arrays = {array.name for array in kernel.arrays if array.kind in ("port", "local")}
    named_loops = [*directives.unroll, *directives.pipeline, *directives.alternate]
    named_loops += [*directives.parallel, *directives.threads, *directives.slide]
    named_loops += directives.spread
    _require_known(kernel, "loop", named_loops, labels)
    named_arrays = [*directives.interleave, *directives.pack, *directives.replicate]
    _require_known(kernel, "array", named_arrays, arrays)
    for_cores = [*directives.threads, *directives.slide, *directives.spread, *directives.replicate]
    if for_cores and not directives.parallel:
        raise Infeasible(
            "threads, slide, spread and replicated arrays need a loop that runs in parallel"
        )
    return kernel


def schedule(analysed: Path, directives: Directives, technology: Technology, out: Path) -> Design:
    """Write one design point's Verilog and `design.json` to `out`, or raise `Infeasible`."""
    if directives.parallel:
        team = lower_team(_load(analysed, directives), directives)
        design = build_team(team, directives, technology, out)
    else:
        design = codegen.build(lower(analysed, directives), directives, technology, out)
    share = KernelInfo.load(analysed / ANALYSIS).recorded_share
    design.cycles = max(1, round(design.cycles * share))
    design.save(out / "design.json")
    return design


def _require_known(kernel: Kernel, what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"; did you mean `{near[0]}`?" if near else ""
            raise A3dError(f"{kernel.name} has no {what} `{name}`{hint}")
