"""The last lines that a run prints."""

import os
import textwrap
from pathlib import Path

from a3d.flow.report.card import card_lines
from a3d.flow.report.opening import opening_lines
from a3d.flow.report.summary import CoverageSummary, KernelSummary, ShellCoverage, Summary
from a3d.flow.report.worth import answer, shown_outlook
from a3d.flow.results import PAGE


def _indented(sentences: list[str]) -> list[str]:
    return textwrap.indent("\n".join(sentences), "  ").splitlines()


def _kernel(kernel: KernelSummary) -> list[str]:
    lines = [
        f"{kernel.name} ({kernel.file}:{kernel.line}) takes {kernel.share:.0%} of the sampled time"
    ]
    if kernel.chosen_because:
        lines.append(f"  {kernel.chosen_because}")
    if kernel.application_check:
        lines += _indented(kernel.application_check.findings)
    if kernel.speedup and kernel.speedup.fallbacks:
        lines.append(
            f"  {kernel.speedup.fallbacks:,} of its {kernel.speedup.calls:,} calls fall back to the processor"
        )
    if kernel.pareto and kernel.backend != "builtin":
        lines += [
            f"  {kernel.backend}: {how}"
            for how in sorted({each.obtained for each in kernel.pareto})
        ]
    if kernel.points.unfinished:
        lines.append(
            f"  {kernel.backend} left {kernel.points.unfinished} of the points unfinished: see points.csv"
        )
    if kernel.pareto:
        counts, area = kernel.points, f"area ({kernel.area_unit})"
        width = max(12, len(area))
        has_cores = any(each.workers > 1 for each in kernel.pareto)
        lines += [
            f"  {counts.enumerated} points, {counts.run} run, {counts.feasible} feasible, {counts.verified} verified; "
            f"on the front in {kernel.technology}:",
            f"  {'design':8} {'cycles':>12} {'clock (ns)':>11} {'latency (us)':>13} {area:>{width}} {'RAM cost':>10}"
            f"{'  cores' if has_cores else ''}  limit",
        ]
    for each in kernel.pareto:
        note = "; ".join(
            filter(None, ["" if each.cosim == "passed" else "NOT SIMULATED", each.limit])
        )
        cores = f" {each.workers:6}" if has_cores else ""
        lines.append(
            f"  {each.id:8} {each.cycles:12,} {each.clock_ns:11.2f} {each.latency_ns / 1e3:13,.2f}"
            f" {each.area:{width},.0f} {each.ram_cost:10,.0f}{cores}  {note}".rstrip()
        )
    if tested := kernel.coverage:
        caught = (
            "" if tested.mutation is None else f"; {tested.mutation:.0%} of injected faults caught"
        )
        lines.append(f"  design {tested.design} has {_shares(tested)} coverage{caught}")
        if tested.shell:
            lines.append(f"  its shell has {_shares(tested.shell)} coverage")
    return lines


def _shares(tested: CoverageSummary | ShellCoverage) -> str:
    return f"{tested.line:.1%} line, {tested.branch:.1%} branch and {tested.toggle:.1%} toggle"


def _findings(summary: Summary) -> list[str]:
    verdict = f"Is an accelerator worth it? {answer(summary)}"
    lines = (
        [verdict, *_indented(opening_lines(outlook))] if (outlook := shown_outlook(summary)) else []
    )
    lines += summary.notes
    for other in summary.passed_over:
        lines.append(
            f"{other.name} ({other.share:.0%} of the sampled time) was passed over at {other.stage}:"
        )
        lines += textwrap.indent(other.reason, "  ").splitlines()
    lines += [line for kernel in summary.kernels for line in _kernel(kernel)]
    if summary.card:
        lines += card_lines(summary.card)
    if summary.application_check:
        lines += [
            "The application as it is now, with every kernel:",
            *_indented(summary.application_check.findings),
        ]
    # The last lines are those that stay on the screen.
    if any(kernel.pareto for kernel in summary.kernels):
        lines.append(verdict)
    return lines


def overview(summary: Summary, folder: Path) -> str:
    """What was passed over, each kernel's designs, then the cause of each failure. `folder` holds `summary.json`."""
    lines = _findings(summary)
    ending = "failed" if summary.status == "failed" else f"passed every stage up to {summary.until}"
    lines.append(f"{summary.workload} {ending}. The report is {folder / PAGE}")
    for name, stages in [
        (summary.workload, summary.stages),
        *((each.name, each.stages) for each in summary.kernels),
    ]:
        for stage, result in stages.items():
            if result.status != "passed":
                log = f" (log: {os.path.normpath(folder / result.log)})" if result.log else ""
                lines.append(
                    f"{name}: {stage} {'failed' if result.status == 'failed' else 'did not finish'}{log}"
                )
                lines += textwrap.indent(result.message, "  ").splitlines()
    return "\n".join(lines)


def standing(summary: Summary, folder: Path, running: bool) -> str:
    """Each stage that has been reached, with its time or the cause of its failure."""
    lines, waiting = [], "running" if running else "not finished; `a3d run` goes on from here"
    for name, stages in [
        (summary.workload, summary.stages),
        *((each.name, each.stages) for each in summary.kernels),
    ]:
        lines.append(name)
        for stage, end in stages.items():
            state = waiting if end.status == "pending" else f"{end.status} in {end.seconds:.0f} s"
            log = f" (log: {os.path.normpath(folder / end.log)})" if end.log else ""
            lines.append(f"  {stage:10} {state}{', with agents' * (end.by == 'agent')}{log}")
            lines += textwrap.indent(end.message, "    ").splitlines()
    return "\n".join([*lines, *_findings(summary)])
