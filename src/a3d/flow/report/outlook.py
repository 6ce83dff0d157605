"""With a target: the whole application's predicted time, and what follows from it."""

from collections.abc import Sequence

from a3d.application.speed.native import NATIVE_TIME, NativeTime
from a3d.extraction.deps.model import load_dependencies
from a3d.flow.demand import dry_run_of
from a3d.flow.report import advice
from a3d.flow.report.summary import CardSummary, KernelSummary, Outlook
from a3d.flow.results import Results
from a3d.llvm.nests import split_symbol
from a3d.system.model import System
from a3d.system.timing import HostWork, breakdown

_SHARE_ROUNDING = 1e-3


def native_time(results: Results) -> NativeTime:
    """The time to beat. Results of an earlier a3d have only the profile's."""
    file = results.job("profile").folder / NATIVE_TIME
    if file.exists():
        return NativeTime.load(file)
    seconds = results.profile().processor_seconds
    return NativeTime(seconds=seconds, runs=1, build="a3d's build, under the sampler")


def remainder_seconds(results: Results, share: float) -> float:
    """Of the code outside kernels with this share. It runs in a3d's build, which is no faster."""
    if dry_run := dry_run_of(results):
        # The card's other kernels, if the share leaves some out, count as they do in the original.
        candidates = results.candidates()
        left_out = sum(candidates[slug].share for slug in dry_run.calls) - share
        is_whole = left_out < _SHARE_ROUNDING or share >= 1
        others = 0 if is_whole else left_out * native_time(results).seconds
        return dry_run.application_seconds + others
    return (1 - share) * max(results.profile().processor_seconds, native_time(results).seconds)


def outlook_of(
    results: Results, system: System, card: CardSummary, kernels: Sequence[KernelSummary]
) -> Outlook | None:
    """There is none if no kernel's time could be measured."""
    on_card = {core.kernel for core in system.cores}
    held = [kernel for kernel in kernels if kernel.slug in on_card]
    gains = [kernel.speedup for kernel in held if kernel.speedup]
    if not gains:
        return None
    native, share = native_time(results), min(sum(kernel.share for kernel in held), 1)
    host = HostWork(
        remainder=remainder_seconds(results, share),
        copying=sum(gain.host_seconds or 0 for gain in gains),
        fallbacks=sum(gain.fallback_seconds or 0 for gain in gains),
    )
    time = breakdown(system, host)
    speedup = native.seconds / time.total
    facts = advice.Facts(
        time=time,
        original_seconds=native.seconds,
        share=share,
        calls=sum(gain.calls for gain in gains),
        moved_bytes=sum(gain.calls * gain.bytes_per_call for gain in gains),
        fallbacks=sum(gain.fallbacks or 0 for gain in gains),
        hottest_on_host=_hottest_on_host(results, held),
        design_limit=_design_limit(held, system),
        fullest=max(card.resources, key=lambda use: use.share),
        roomy_off_chip=() if results.plan.production else _off_chip(system),
    )
    return Outlook(
        speedup=float(f"{speedup:.4g}"),
        original_seconds=native.seconds,
        original_build=native.build,
        time=time,
        accelerated_share=round(share, 4),
        matching_cores=advice.matching_cores(share, speedup),
        limit=advice.limit(facts),
        remedies=advice.remedies(facts),
    )


def _off_chip(system: System) -> tuple[str, ...]:
    return tuple(each.name for core in system.cores for each in core.arrays if each.line_bytes)


def _hottest_on_host(results: Results, kernels: Sequence[KernelSummary]) -> str:
    """The name of the busiest function that no kernel contains, if one was sampled."""
    closures = (load_dependencies(results.kernel_folder(kernel.slug)) for kernel in kernels)
    taken = {split_symbol(each.symbol)[0] for closure in closures for each in closure.functions}
    others = (each for each in results.profile().functions if each.symbol not in taken)
    return next((each.name for each in others if each.own_share), "")


def _design_limit(kernels: Sequence[KernelSummary], system: System) -> str:
    """That of the design which takes the most time on the card."""
    timed = [(kernel, kernel.speedup) for kernel in kernels if kernel.speedup]
    kernel, gain = max(timed, key=lambda pair: pair[1].compute_seconds)
    limits = (design.limit for design in kernel.pareto if design.id == gain.design)
    workers = next(core.workers for core in system.cores if core.kernel == kernel.slug)
    cores = "one core" if workers == 1 else f"{workers} cores"
    return "; ".join(filter(None, [f"{kernel.name} runs on {cores}", next(limits, "")]))
