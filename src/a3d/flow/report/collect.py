"""Gathers the summary from the records of the jobs that are up to date."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from a3d.agents.ledger import LEDGER
from a3d.application.comparison import model as comparison
from a3d.application.comparison import words
from a3d.application.profiling.findings import Selection
from a3d.application.profiling.model import KernelSite
from a3d.backends.interface import Hardware, KernelFolders
from a3d.dse.manifest import GRID, Grid, directive_file
from a3d.dse.measurement import SYNTHESIS, Front, Measurement, Verified
from a3d.dse.point import RESULT, Point, PointResult
from a3d.dse.search import BATCH, Batch
from a3d.flow.demand import rehearsal_of
from a3d.flow.job import Job, JobRecord
from a3d.flow.report import worth
from a3d.flow.report.card import card_summary
from a3d.flow.report.outlook import outlook_of
from a3d.flow.report.summary import (
    CheckSummary,
    CoverageSummary,
    KernelSummary,
    ParetoDesign,
    PassedOver,
    PointCounts,
    ShellCoverage,
    StageResult,
    Summary,
)
from a3d.flow.results import Results, State
from a3d.flow.stages import CARD_STAGES, KERNEL_STAGES, Stage
from a3d.flow.vivado import as_built
from a3d.system.model import SYSTEM, System
from a3d.verification import systemc
from a3d.verification.coverage.model import COVERAGE, REPRODUCER, Coverage
from a3d.verification.refmodel.record import HEADER, SPECIFICATION


def estimates(states: list[State]) -> dict[str, PointResult]:
    """The points that have run, by id."""
    done = (state.job for state in states if state.passed and state.job.step == "dse_point")
    return {job.item: PointResult.load(job.folder / RESULT) for job in done}


def batches(states: list[State]) -> list[Batch]:
    """The rounds of the search that have run."""
    return [
        Batch.load(state.job.folder / BATCH)
        for state in states
        if state.passed and state.job.step == "search"
    ]


def skipped(states: list[State]) -> list[tuple[Point, str, str]]:
    """The points that the search looked at and did not run, each with its status and the reason."""
    found = []
    for batch in batches(states):
        found += [(name, "dropped", reason) for name, reason in batch.dropped.items()]
        found += [
            (name, "merged", f"the same design as {same}") for name, same in batch.merged.items()
        ]
    folders = [state.job.folder for state in states if state.job.step == "gen_dse"]
    return [
        (Point.load(directive_file(folders[0], name)), status, reason)
        for name, status, reason in found
    ]


def measurements(states: list[State]) -> dict[str, Measurement]:
    """The designs that have been simulated and sent to full synthesis, by id."""
    done = (state.job for state in states if state.passed and state.job.step == "full_synthesis")
    return {job.item: Measurement.load(job.folder / SYNTHESIS) for job in done}


def summarise(results: Results, states: list[State]) -> Summary:
    """The summary of `states`, which are those of `results`."""
    until = results.plan.until
    whole = [state for state in states if not state.job.kernel]
    stages = _stages(results, whole, ["build", "profile", "numerics", *CARD_STAGES])
    profiled = "profile" in stages and stages["profile"].status == "passed"
    selection = results.selection() if profiled else Selection()
    together = next(
        (state.job for state in states if state.job.step == "application_check" and state.passed),
        None,
    )
    has_system = any(state.job.step == "system" and state.passed for state in states)
    system = System.load(results.job("system").folder / SYSTEM) if has_system else None
    system = system and as_built(results, system)
    kernels = [
        _kernel(
            results,
            kernel,
            [state for state in states if state.job.kernel == kernel.slug],
            together,
            system,
        )
        for kernel in selection.kernels
    ]
    for chosen, kernel in zip(selection.kernels, kernels, strict=True):
        kernel.chosen_because = selection.grounds.get(chosen.slug, "")
    ends = [
        result.status
        for each in (stages, *(kernel.stages for kernel in kernels))
        for result in each.values()
    ]
    status: Literal["passed", "failed"] = (
        "passed" if all(end == "passed" for end in ends) else "failed"
    )
    notes = results.profile().notes if profiled else []
    notes += _production_notes(results, selection.kernels, states)
    if until == "coverage" and not results.plan.wants("refmodel"):
        notes.append(f"The refmodel stage is left out, since it needs SystemC. {systemc.ADVICE}")
    card = card_summary(results, system) if system else None
    outlook = outlook_of(results, system, card, kernels) if system and card else None
    return Summary(
        workload=results.plan.name,
        status=status,
        until=until,
        speedup=outlook.speedup if outlook else worth.application_speedup(kernels),
        outlook=outlook,
        stages=stages,
        application_check=_check(results, together) if together else None,
        notes=notes,
        kernels=kernels,
        card=card,
        passed_over=[
            _passed_over(results, kernel, selection.reasons[kernel.slug])
            for kernel in selection.passed_over
        ],
    )


def _production_notes(
    results: Results, kernels: list[KernelSite], states: list[State]
) -> list[str]:
    """What the rehearsals of the `production` run have found against the kernels."""
    formatted = {
        state.job.kernel for state in states if state.job.step == "numerics" and state.passed
    }
    notes = []
    for kernel in kernels:
        rehearsal = rehearsal_of(results, kernel.slug) if kernel.slug in formatted else None
        if rehearsal and rehearsal.wanted_calls and not rehearsal.kept:
            notes.append(
                f"{kernel.name} keeps exact arithmetic: its calls in the `production` run are"
                " too large or too long for their ranges to be measured"
            )
        if rehearsal and (calls := rehearsal.calls).fallbacks:
            notes.append(
                f"In the `production` run, {calls.fallbacks:,} of {calls.total:,} calls of "
                f"{kernel.name} fall back: {'; '.join(calls.fallback_causes)}"
            )
    return notes


def _passed_over(results: Results, kernel: KernelSite, reason: str) -> PassedOver:
    states = results.trial(kernel.slug)
    end = next((state for state in reversed(states) if state.passed or state.refused), states[0])
    return PassedOver(
        **kernel.model_dump(include={"name", "file", "line", "share"}),
        stage=results.stage_of(end.job),
        reason=end.record.message if end.record and end.refused else reason,
        log=_relative(results, end.job.log),
    )


def _relative(results: Results, path: Path) -> str:
    return os.path.relpath(path, results.folder)


def _stages(
    results: Results, states: list[State], stages: Sequence[Stage]
) -> dict[Stage, StageResult]:
    """The stages that have been reached. Past `until`, only those that have a verdict to show."""
    found: dict[Stage, StageResult] = {}
    for stage in stages:
        own = [state for state in states if results.stage_of(state.job) == stage]
        is_reached = all(earlier.status == "passed" for earlier in found.values())
        if own and (result := _stage(results, own, is_reached and results.plan.wants(stage))):
            if any(state.record and (state.job.folder / LEDGER).exists() for state in own):
                result.by = "agent"
            found[stage] = result
    return found


def _stage(results: Results, states: list[State], is_due: bool) -> StageResult | None:
    seconds = round(sum(state.record.seconds for state in states if state.record), 2)
    if all(state.passed for state in states):
        return StageResult(status="passed", seconds=seconds)

    for state in states:
        job, record = state.job, state.record
        if record and (state.refused or (state.failed and _is_shown(results, job, record))):
            message = f"{job.step} {job.item}: {record.message}" if job.item else record.message
            log = _relative(results, job.log)
            return StageResult(status="failed", seconds=seconds, message=message, log=log)

    if not is_due:
        return None
    logs = [state.job.log for state in states if state.record and not state.passed]
    interrupted = _relative(results, logs[0]) if logs else None
    return StageResult(status="pending", seconds=seconds, log=interrupted)


def _is_shown(results: Results, job: Job, record: JobRecord) -> bool:
    """Whether a failure counts. Past `until`, it must have shown a design or an edit to be wrong."""
    if results.plan.wants(results.stage_of(job)) or (job.folder / REPRODUCER).exists():
        return True
    return any(source.edits() for source in results.sources(record))


def _check(results: Results, job: Job) -> CheckSummary:
    checked = results.application_check(job)
    return CheckSummary(
        evidence=checked.is_evidence,
        tightened=bool(checked.rejected),
        findings=words.findings(checked),
        report=_relative(results, job.folder / comparison.FILE),
    )


def _kernel(
    results: Results,
    kernel: KernelSite,
    states: list[State],
    together: Job | None,
    system: System | None,
) -> KernelSummary:
    """`together` is the check of all kernels, if it has passed. Its figures are the more recent."""
    numerics = results.job("numerics", kernel.slug)
    passed = {state.job.step for state in states if state.passed}
    points, searched, measured = estimates(states), batches(states), measurements(states)
    summary = KernelSummary(
        **kernel.model_dump(include={"name", "file", "line", "share", "amdahl"}),
        folder=_relative(results, results.kernel_folder(kernel.slug)),
        stages=_stages(results, states, KERNEL_STAGES),
        backend=results.plan.config.hls.backend,
        points=PointCounts(
            dropped=sum(len(batch.dropped) for batch in searched),
            merged=sum(len(batch.merged) for batch in searched),
            run=len(points),
            feasible=sum(point.estimate is not None for point in points.values()),
            unfinished=sum(point.unfinished for point in points.values()),
            verified=sum(each.figures is not None and each.simulated for each in measured.values()),
        ),
    )
    if "prepare" in passed:
        summary.prepared = _relative(
            results, results.job("prepare", kernel.slug).folder / "kernel.cpp"
        )
    if "numerics" in passed:
        summary.formats = _relative(results, numerics.folder / "formats.json")
        summary.application_check = _check(results, numerics)
    if "gen_dse" in passed:
        summary.points.enumerated = len(
            set(Grid.load(results.job("gen_dse", kernel.slug).folder / GRID).cells)
        )
    if "pareto" in passed:
        front = results.front(kernel.slug)
        summary.technology, summary.area_unit = front.technology, front.area_unit
        summary.pareto = [
            _design(results, kernel.slug, front, each, points[each.id], measured[each.id])
            for each in front.designs
        ]
        wrong = results.refuted(kernel.slug)
        summary.pareto = [design for design in summary.pareto if design.id != wrong]
        checked = results.application_check(together or numerics)
        calls = checked.calls[kernel.slug]
        if system:
            summary.speedup = worth.speedup_on_card(results, kernel.slug, summary, calls, system)
        elif not results.plan.config.target.board:
            summary.speedup = worth.speedup(results, kernel.slug, summary, calls)
    for design in summary.pareto if "refmodel" in passed else ():
        folder = results.job("refmodel", kernel.slug).folder / design.id
        design.specification, design.model = (
            _relative(results, folder / name) for name in (SPECIFICATION, HEADER)
        )
    if "coverage" in passed:
        summary.coverage = _coverage(results, kernel.slug, summary.pareto[0].id)
    return summary


def _coverage(results: Results, kernel: str, design: str) -> CoverageSummary:
    coverage = Coverage.load(file := results.job("coverage", kernel).folder / COVERAGE)
    mutation = coverage.mutation.score if coverage.mutation else None
    return CoverageSummary(
        design=design,
        mutation=mutation,
        report=_relative(results, file),
        shell=ShellCoverage(**coverage.shell.shares) if coverage.shell else None,
        **coverage.shares,
    )


def _hardware(results: Results, kernel: str, name: str) -> Hardware:
    numerics, baseline = (results.job(step, kernel).folder for step in ("numerics", "baseline"))
    design, simulated = (
        results.job(step, kernel, name).folder for step in ("dse_point", "cosimulation")
    )
    return results.plan.backend().hardware(KernelFolders(numerics, baseline), design, simulated)


def _design(
    results: Results,
    kernel: str,
    front: Front,
    verified: Verified,
    point: PointResult,
    measured: Measurement,
) -> ParetoDesign:
    hardware, figures = _hardware(results, kernel, verified.id), verified.figures
    return ParetoDesign(
        id=verified.id,
        **figures.flat(),
        area_um2=figures.area if front.area_unit == "um2" else None,
        energy_nj=verified.energy_nj,
        edp_nj_us=verified.energy_nj
        and float(f"{verified.energy_nj * figures.latency_ns / 1e3:.4g}"),
        limit=point.limit,
        settings=point.point.describe(),
        resources=figures.resources.amounts() if figures.resources else hardware.resources,
        top=hardware.top,
        verilog=[_relative(results, file) for file in hardware.verilog],
        cosim="passed" if measured.simulated else "not run",
        obtained=measured.obtained,
    )
