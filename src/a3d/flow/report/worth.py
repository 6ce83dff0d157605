"""Whether an accelerator is worth it: its time for a run's calls, with their transfers, against the processor's."""

from a3d.abi.interface import Interface
from a3d.application.comparison.model import Calls
from a3d.dse.on_board import OBTAINED
from a3d.flow.demand import dry_run_of, recorded_elements, rehearsal_of
from a3d.flow.report.advice import WORTHWHILE
from a3d.flow.report.outlook import native_time, remainder_seconds
from a3d.flow.report.summary import KernelSummary, Outlook, Speedup, Summary
from a3d.flow.results import Results
from a3d.snapshot import model as snapshot
from a3d.system.model import System


def port_bytes(results: Results, slug: str) -> dict[str, float]:
    """What crosses the link for each port in one call, as the mean of the recorded ones."""
    interface = Interface.load(results.job("numerics", slug).folder / "interface.json")
    elements = recorded_elements(results, slug)
    return {
        port.name: (2 if port.direction == "inout" else 1) * port.bits / 8 * elements[port.name]
        for port in interface.ports
    }


def speedup(results: Results, slug: str, kernel: KernelSummary, measured: Calls) -> Speedup | None:
    """For the fastest design, with the calls as the application check `measured` them.

    A kernel that no sample fell in has no measured time, and so no speed-up.
    """
    seconds, link = results.profile().processor_seconds, results.plan.config.report
    if not (kernel.pareto and kernel.share and seconds):
        return None
    recorded = snapshot.Snapshots.load(results.job("snapshot", slug).folder / snapshot.FILE)
    calls, moved = recorded.total_calls, sum(port_bytes(results, slug).values())
    typical = (
        min(1, recorded.operations / recorded.busiest_operations)
        if recorded.busiest_operations
        else 1
    )
    processor, compute = kernel.share * seconds, calls * typical * kernel.pareto[0].latency_ns / 1e9
    transfer = calls * (link.link_us / 1e6 + moved / link.link_gb_s / 1e9)
    # Every call is counted as an attempt, so one that falls back costs that and the original.
    on_host = _time_on_host(measured, processor)
    costs = {**on_host, "compute_seconds": compute, "transfer_seconds": transfer}
    figures = _figures(seconds, kernel.share, seconds - processor, costs, moved)
    return Speedup(design=kernel.pareto[0].id, calls=calls, fallbacks=measured.fallbacks, **figures)


def speedup_on_card(
    results: Results, slug: str, kernel: KernelSummary, measured: Calls, system: System
) -> Speedup | None:
    """The same for the card's design, in the `production` run if there is one."""
    seconds = results.profile().processor_seconds
    core = next((core for core in system.cores if core.kernel == slug), None)
    if not (core and core.prediction and kernel.share and seconds):
        return None
    prediction, processor = core.prediction, kernel.share * seconds
    on_host, fallbacks = _time_on_host(measured, processor), measured.fallbacks
    if dry_run := dry_run_of(results):
        calls = dry_run.calls[slug]
        on_host = {"host_seconds": calls.host_seconds, "fallback_seconds": calls.fallback_seconds}
        fallbacks = calls.fallbacks
    elif rehearsal := rehearsal_of(results, slug):
        # The host's work grows with the data. The formats' guards are known only from the short run.
        short = measured.total * sum(recorded_elements(results, slug).values())
        growth = prediction.calls * sum(rehearsal.elements.values()) / max(short, 1)
        share = max(calls.fallbacks / max(calls.total, 1) for calls in (measured, rehearsal.calls))
        on_host = {
            "host_seconds": measured.host_seconds * growth,
            "fallback_seconds": share * processor,
        }
        fallbacks = round(share * prediction.calls)
    costs = {
        **on_host,
        "compute_seconds": prediction.compute_seconds,
        "transfer_seconds": prediction.link_seconds,
    }
    original, rest = native_time(results).seconds, remainder_seconds(results, kernel.share)
    figures = _figures(original, kernel.share, rest, costs, prediction.bytes_per_call)
    return Speedup(design=core.design_id, calls=prediction.calls, fallbacks=fallbacks, **figures)


def _figures(
    whole_seconds: float, share: float, rest_seconds: float, costs: dict[str, float], moved: float
) -> dict[str, float]:
    """The real-valued fields of `Speedup`. `costs` are those that replace the processor's time."""
    processor_seconds, offloaded = share * whole_seconds, sum(costs.values())
    figures = {
        **costs,
        "processor_seconds": processor_seconds,
        "bytes_per_call": moved,
        "kernel": processor_seconds / offloaded,
        "application": whole_seconds / (rest_seconds + offloaded),
    }
    return {name: float(f"{value:.4g}") for name, value in figures.items()}


def _time_on_host(measured: Calls, processor_seconds: float) -> dict[str, float]:
    """The fields of `Speedup` for the work that stays with the processor."""
    # The profile and the check are different runs, but the calls that fall back are a part of all calls.
    fallback = (
        min(measured.fallback_seconds, processor_seconds)
        if measured.offloaded
        else processor_seconds
    )
    return {"fallback_seconds": fallback, "host_seconds": measured.host_seconds}


def application_speedup(kernels: list[KernelSummary]) -> float | None:
    """With every accelerator that gains. If none does, it is that with the one which loses least."""
    ratios = [kernel.speedup.application for kernel in kernels if kernel.speedup]
    saved = sum(1 - 1 / ratio for ratio in ratios if ratio > 1)
    return float(f"{1 / (1 - saved):.4g}") if 0 < saved < 1 else max(ratios, default=None)


def answer(summary: Summary) -> str:
    """The verdict in a sentence."""
    if (ratio := summary.speedup) is None:
        timed = any(kernel.pareto for kernel in summary.kernels)
        has_target = any(
            design.obtained == OBTAINED for each in summary.kernels for design in each.pareto
        )
        if has_target and not summary.card:
            return "Not known: the designs have not been put on the card yet."
        return "Not known: " + (
            "the kernel's time is too short to measure." if timed else "there is no design yet."
        )
    technology = next(kernel.technology for kernel in summary.kernels if kernel.speedup)
    if not _is_checked(summary):
        return (
            "Not known: the application has not passed its check with all kernels in their formats."
        )
    verdict = "Yes" if ratio >= WORTHWHILE else "No"
    if summary.card and summary.outlook:
        return f"{verdict}: on {summary.card.board}, the whole application is predicted to {times(ratio)}."
    falls_back = any(kernel.speedup and kernel.speedup.fallbacks for kernel in summary.kernels)
    counted = "transfers and fallbacks" if falls_back else "transfers"
    place = f"on {technology}" if summary.card else f"in {technology}"
    return f"{verdict}: {place}, with {counted}, the application would {times(ratio)}."


def shown_outlook(summary: Summary) -> Outlook | None:
    """A report opens with it only if it has a verdict."""
    return summary.outlook if _is_checked(summary) else None


def _is_checked(summary: Summary) -> bool:
    """Whether the application's results were right with all its kernels at once."""
    alone = [kernel for kernel in summary.kernels if kernel.speedup and kernel.application_check]
    needs_more = len(alone) > 1 or "numerics" in summary.stages
    return summary.application_check is not None or not needs_more


def times(ratio: float) -> str:
    """A speed-up in words."""
    return (
        f"run {ratio:,.2f} times as fast" if ratio >= 1 else f"take {1 / ratio:,.2f} times as long"
    )
