"""Gathers the summary from the records of the jobs that are up to date."""

import os
from pathlib import Path
from typing import Literal

from a3d.agents.ledger import LEDGER
from a3d.dse.measurement import SYNTHESIS, Front, Measurement, Verified
from a3d.dse.point import RESULT, PointResult
from a3d.hls.design import Design
from a3d.profiling.model import Kernel
from a3d.report.summary import KernelSummary, ParetoDesign, PointCounts, StageResult, Summary
from a3d.workflow.results import Results, State
from a3d.workflow.steps import STAGES, Stage, within


def estimates(states: list[State]) -> dict[str, PointResult]:
    """The points that have run, by id."""
    done = (state.job for state in states if state.passed and state.job.step == "dse_point")
    return {job.item: PointResult.load(job.folder / RESULT) for job in done}


def measurements(states: list[State]) -> dict[str, Measurement]:
    """The designs that have been simulated and sent to full synthesis, by id."""
    done = (state.job for state in states if state.passed and state.job.step == "full_synthesis")
    return {job.item: Measurement.load(job.folder / SYNTHESIS) for job in done}


def summarise(results: Results, states: list[State]) -> Summary:
    """The summary of `states`, which are those of `results`."""
    until = results.plan.until
    stages = _stages(results, [state for state in states if not state.job.kernel])
    profiled = "profile" in stages and stages["profile"].status == "passed"
    kernels = [
        _kernel(results, kernel, [state for state in states if state.job.kernel == kernel.slug])
        for kernel in (results.kernels() if profiled else [])
    ]
    ends = [result.status for each in (stages, *(kernel.stages for kernel in kernels)) for result in each.values()]
    status: Literal["passed", "failed"] = "passed" if all(end == "passed" for end in ends) else "failed"
    notes = results.profile().notes if profiled else []
    return Summary(workload=results.plan.name, status=status, until=until, stages=stages, notes=notes, kernels=kernels)


def _relative(results: Results, path: Path) -> str:
    return os.path.relpath(path, results.folder)


def _stages(results: Results, states: list[State]) -> dict[Stage, StageResult]:
    """The stages that were asked for, and later ones that have passed or have rejected an edited file."""
    found: dict[Stage, StageResult] = {}
    for stage in STAGES:
        own = [state for state in states if state.job.stage == stage]
        records = [(state.job, state.record) for state in own if state.record]
        seconds = round(sum(record.seconds for _, record in records), 2)
        failed = [(job, record) for job, record in records if record.status == "failed"]
        wanted = within(stage, results.plan.until)
        if failed and (wanted or any(earlier.edits() for earlier in results.upstream(failed[0][0]))):
            job, record = failed[0]
            message = (f"{job.step} {job.item}: " if job.item else "") + record.message
            log = _relative(results, job.log)
            found[stage] = StageResult(status="failed", seconds=seconds, message=message, log=log)
        elif own and all(state.passed for state in own):
            found[stage] = StageResult(status="passed", seconds=seconds)
        elif own and wanted:
            logs = (_relative(results, state.job.log) for state in own if not state.passed and state.job.log.exists())
            found[stage] = StageResult(status="pending", seconds=seconds, log=next(logs, None))
        if stage in found and any((job.folder / LEDGER).exists() for job, _ in records):
            found[stage].by = "agent"
    return found


def _kernel(results: Results, kernel: Kernel, states: list[State]) -> KernelSummary:
    passed = {state.job.step for state in states if state.passed}
    points = estimates(states)
    summary = KernelSummary(
        **kernel.model_dump(include={"name", "file", "line", "share", "amdahl"}),
        folder=_relative(results, results.kernel_folder(kernel.slug)),
        stages=_stages(results, states),
        points=PointCounts(
            enumerated=sum(state.job.step == "dse_point" for state in states),
            run=len(points),
            feasible=sum(point.estimate is not None for point in points.values()),
            verified=sum(each.figures is not None for each in measurements(states).values()),
        ),
    )
    if "prepare" in passed:
        summary.prepared = _relative(results, results.job("prepare", kernel.slug).folder / "kernel.cpp")
    if "numerics" in passed:
        summary.formats = _relative(results, results.job("numerics", kernel.slug).folder / "formats.json")
    if "pareto" in passed:
        front = results.front(kernel.slug)
        summary.technology, summary.area_unit = front.technology, front.area_unit
        summary.pareto = [_design(results, kernel.slug, front, each, points[each.id]) for each in front.designs]
    return summary


def _design(results: Results, kernel: str, front: Front, verified: Verified, point: PointResult) -> ParetoDesign:
    folder, figures = results.job("dse_point", kernel, verified.id).folder, verified.figures
    design = Design.load(folder / "design.json")
    rams = [memory for memory in design.memories if memory.ports]
    return ParetoDesign(
        id=verified.id,
        **figures.model_dump(),
        latency_ns=round(figures.latency_ns, 2),
        area_um2=figures.area if front.area_unit == "um2" else None,
        ram_bits=sum(memory.banks * memory.words * memory.bits for memory in rams),
        ram_banks=sum(memory.banks for memory in rams),
        settings=point.point.describe(),
        top=design.top,
        verilog=[_relative(results, folder / name) for name in design.verilog],
    )
