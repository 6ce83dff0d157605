"""The profile stage: run the workload under the sampler, rank its functions and choose kernels."""

import itertools
import shutil
import sys
import time
from collections import Counter
from pathlib import Path

from a3d.application.app import Application
from a3d.application.profiling import choice, names
from a3d.application.profiling.calls import count_calls
from a3d.application.profiling.candidates import Candidates
from a3d.application.profiling.findings import Findings
from a3d.application.profiling.forecast import Card
from a3d.application.profiling.frames import Symboliser
from a3d.application.profiling.model import KernelSite, Profile, SampledFunction
from a3d.application.profiling.samples import PERIOD, sample
from a3d.application.profiling.selection import select
from a3d.application.profiling.settings import ProfileSettings
from a3d.application.profiling.tally import Identity, SampleCounts, Trace
from a3d.application.profiling.work import count_work
from a3d.support.errors import A3dError
from a3d.support.process import ToolFailed

_FINE_PERIODS = (97, 61, 139, 173, 79, 113)
"""Microseconds. They differ so that the samples of a very short run do not always fall in the same
places."""
_FUNCTIONS = 100


def profile(
    app: Application, settings: ProfileSettings, out: Path, card: Card | None = None
) -> Profile:
    """Write out/profile.json, and the first run's output to out/run.log."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        result = _measure(app, settings, out, card)
    finally:
        shutil.rmtree(out / "copy", ignore_errors=True)
    result.save(out / "profile.json")
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    return result


def _measure(app: Application, settings: ProfileSettings, out: Path, card: Card | None) -> Profile:
    variant = app.variant(out / "copy")
    start = time.monotonic()
    samples = sample(variant, PERIOD, out / "run.log")
    seconds = time.monotonic() - start
    if not samples.notices.keys() & {link.id for link in app.build.links}:
        programs = ", ".join([name for link in app.build.links for name in link.files][:10])
        problem = f"`run` started none of the programs that the build made ({programs})"
        raise A3dError(f"{app.located.file}: {problem}\n{samples.output}".rstrip())
    meanings = choice.candidates(app, samples.notices)
    periods = itertools.cycle(
        _FINE_PERIODS if samples.stacks.total() < settings.samples else [PERIOD]
    )
    frames = Symboliser(app)
    traces: Counter[Trace] = Counter()
    notes = []
    # The finer timers of the repetitions interrupt the program so often that they slow it down.
    processor_seconds = samples.processor_seconds
    for runs in itertools.count(1):
        frames.learn(samples.stacks)
        for stack, count in samples.stacks.items():
            traces[frames.trace(stack)] += count
        tally = SampleCounts(traces)
        chosen = choice.named(meanings, tally) if meanings else choice.hottest(tally, settings)
        enough = chosen.clear and (tally.total >= settings.samples or runs >= settings.runs)
        # The first run's time stands in for that of the next repetition.
        if enough or time.monotonic() - start > settings.repeat_seconds:
            break
        try:
            # A fresh copy, since a run may behave differently when it finds its own output.
            variant = app.variant(out / "copy")
            samples = sample(variant, next(periods), timeout=30 + 10 * seconds)
        except ToolFailed as error:
            notes.append(f"sampling ended early: when repeated, {str(error).splitlines()[0]}")
            break
    if chosen.to_count:
        chosen = choice.named(meanings, tally, count_calls(app, chosen.to_count, out / "copy"))
    if chosen.problem:
        raise A3dError(f"{app.located.file}: {chosen.problem}")
    for_card = card is not None and not meanings
    found = Candidates(app, tally, for_card)
    order = _add_candidates(found, app, chosen)
    if for_card:
        try:
            count_work(app, found, tally, out / "copy")
        except A3dError as error:
            cause = str(error).splitlines()[0]
            notes.append(f"the choice is by time alone: when its calls were counted, {cause}")
    result = Profile(
        samples=tally.total,
        runs=runs,
        seconds=round(seconds, 3),
        processor_seconds=processor_seconds,
        functions=[_sampled(tally, key) for key in tally.ranked()[:_FUNCTIONS]],
        kernels=[],
        candidates=found.everything(),
        named=bool(meanings),
        order=order,
        notes=[*notes, *chosen.notes],
    )
    first = select(result, settings, lambda _: Findings(), card).kernels
    result.kernels = [
        KernelSite(**each.model_dump(include=set(KernelSite.model_fields))) for each in first
    ]
    return result


def _sampled(tally: SampleCounts, key: Identity) -> SampledFunction:
    function = tally.functions[key]
    return SampledFunction(
        name=names.full_name(function),
        symbol=function.symbol,
        file=function.file,
        line=function.line,
        own_share=round(tally.own[key] / tally.total, 4),
        share=round(tally.inclusive[key] / tally.total, 4),
    )


def _add_candidates(found: Candidates, app: Application, chosen: choice.KernelChoice) -> list[str]:
    """Gather all of them, and return the slugs of those to start from."""
    functions = chosen.kernels | chosen.reserves
    starts = {key: found.add(key, function, name) for key, (name, function) in functions.items()}
    if not app.workload.kernels:
        for key in starts:
            found.add_callers(key)
    order = [each.slug for each in starts.values() if each.symbol != "main" or each.nests]
    if not order or (app.workload.kernels and len(order) < len(starts)):
        advice = "Give the run more work, or name a function under `kernels`."
        raise A3dError(
            f"{app.located.file}: `main` cannot be a kernel, and no loop in it is hot\n  {advice}"
        )
    return order
