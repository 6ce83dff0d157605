"""The profile stage: run the workload under the sampler, rank its functions and choose the kernels."""

import itertools
import shutil
import sys
import time
from pathlib import Path

from a3d.application.app import Application
from a3d.errors import A3dError
from a3d.process import ToolFailed
from a3d.profiling import choice, names
from a3d.profiling.calls import count_calls
from a3d.profiling.frames import Frames
from a3d.profiling.model import Candidate, Function, Kernel, Profile
from a3d.profiling.samples import PERIOD, Samples, sample
from a3d.profiling.settings import ProfileSettings
from a3d.profiling.tally import Tally

_FINE_PERIODS = (97, 61, 139, 173, 79, 113)
"""Microseconds. They differ so that the samples of a very short run do not always fall in the same places."""
_FUNCTIONS = 100


def profile(app: Application, settings: ProfileSettings, out: Path) -> Profile:
    """Write out/profile.json, and the first run's output to out/run.log."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        result = _measure(app, settings, out)
    finally:
        shutil.rmtree(out / "copy", ignore_errors=True)
    result.save(out / "profile.json")
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    return result


def _measure(app: Application, settings: ProfileSettings, out: Path) -> Profile:
    variant = app.variant(out / "copy")
    start = time.monotonic()
    samples = sample(variant, PERIOD, out / "run.log")
    finished = time.monotonic()
    if not samples.notices.keys() & {link.id for link in app.build.links}:
        programs = ", ".join([name for link in app.build.links for name in link.files][:10])
        problem = f"`run` started none of the programs that the build made ({programs})"
        raise A3dError(f"{app.located.file}: {problem}\n{samples.output}".rstrip())
    meanings = choice.candidates(app, samples.notices)
    periods = itertools.cycle(_FINE_PERIODS if samples.stacks.total() < settings.samples else [PERIOD])
    frames, tally, notes = Frames(app), Tally(), []
    for runs in itertools.count(1):
        _count(samples, frames, tally)
        chosen = choice.named(meanings, tally) if meanings else choice.hottest(tally, settings)
        enough = chosen.clear and (tally.total >= settings.samples or runs >= settings.runs)
        if enough or (time.monotonic() - finished) + (finished - start) > settings.repeat_seconds:
            break
        try:
            # A fresh copy, since a run may behave differently when it finds its own output.
            samples = sample(app.variant(out / "copy"), next(periods), timeout=30 + 10 * (finished - start))
        except ToolFailed as error:
            notes.append(f"sampling ended early: when repeated, {str(error).splitlines()[0]}")
            break
    if chosen.unsampled:
        chosen = choice.named(meanings, tally, count_calls(app, chosen.unsampled, out / "copy"))
    if chosen.problem:
        raise A3dError(f"{app.located.file}: {chosen.problem}")
    candidates = _candidates(chosen, tally)
    return Profile(
        samples=tally.total,
        runs=runs,
        seconds=round(finished - start, 3),
        functions=_functions(tally),
        kernels=[Kernel(**each.model_dump()) for each in candidates[: len(chosen.kernels)]],
        candidates=candidates,
        named=bool(meanings),
        wanted=settings.kernels,
        notes=[*notes, *chosen.notes],
    )


def _count(samples: Samples, frames: Frames, tally: Tally) -> None:
    frames.learn(samples.stacks)
    for stack, count in samples.stacks.items():
        tally.add(frames.functions(stack), stack.foreign, count)


def _functions(tally: Tally) -> list[Function]:
    return [
        Function(
            name=names.full_name(function),
            symbol=function.symbol,
            file=function.file,
            line=function.line,
            own_share=round(tally.own[key] / tally.total, 4),
            share=round(tally.inclusive[key] / tally.total, 4),
        )
        for key in tally.ranked()[:_FUNCTIONS]
        for function in [tally.functions[key]]
    ]


def _candidates(chosen: choice.Choice, tally: Tally) -> list[Candidate]:
    kernels: list[Candidate] = []
    for key, (name, function) in (chosen.kernels | chosen.reserves).items():
        inside = tally.inclusive[key]
        kernels.append(
            Candidate(
                name=name,
                slug=names.slug(names.short_name(function), [kernel.slug for kernel in kernels]),
                symbol=function.symbol,
                unit=function.unit,
                file=function.file,
                line=function.line,
                share=round(inside / max(tally.total, 1), 4),
                amdahl=round(1 + inside / max(tally.total - inside, 1), 2),
            )
        )
    return kernels
