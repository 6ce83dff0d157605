"""One run of the application with its kernels replaced, for the user."""

import itertools
import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from a3d.application.app import Application
from a3d.application.comparison import words
from a3d.application.comparison.files import FileWatch, copy_files
from a3d.application.comparison.model import Calls
from a3d.application.profiling.model import KernelSite
from a3d.extraction.host.session import Session
from a3d.verification.offload.check import Checker
from a3d.verification.offload.hooks import Hooks
from a3d.verification.offload.on_card import CardHooks, CardHost

Replacement = tuple[KernelSite, Path, Path]
"""A kernel, its folder of results, and the library that runs its calls."""
_MOST_NAMES = 5


def offload(
    app: Application,
    kernels: Sequence[Replacement],
    command: str | None,
    stats: Path | None,
    keep: Path,
    card: CardHost | None = None,
) -> int:
    """Run the application on our own standard streams, and return its exit status.

    The files that it writes go to a new folder whose name is that of `keep` with a number. With a
    `card`, the calls go through its driver.
    """
    with tempfile.TemporaryDirectory(prefix="a3d-offload-") as scratch:
        hooks = _hooks(app, kernels, card, Path(scratch, "app"))
        session = _session(hooks, Path(scratch, "session"), kernels)
        watch = FileWatch(hooks.variant.root)
        try:
            done = hooks.variant.run(command, session.environment, attached=True, check=False)
        finally:  # A run that is interrupted may have written hours of results.
            _keep(watch.written(), hooks.variant.root, keep)
        calls = hooks.calls(session)
        totals = hooks.totals(session, done.processor_seconds)

    _tell_calls(kernels, calls)
    _write_stats(stats, calls, totals)
    return _as_shell_status(done.status)


def offload_and_compare(
    app: Application,
    kernels: Sequence[Replacement],
    command: str | None,
    stats: Path | None,
    keep: Path,
    rounding: float,
    card: CardHost | None = None,
) -> int:
    """The same after a run of the original, both with empty standard input.

    If they differ, the status is not 0.
    """
    with tempfile.TemporaryDirectory(prefix="a3d-offload-") as scratch:
        hooks = _hooks(app, kernels, card, Path(scratch, "hooked"))
        checker = Checker(app, hooks.kernels, Path(scratch), command, hooks)
        session = _session(hooks, Path(scratch, "session"), kernels)
        output = checker.run(session)
        totals = hooks.totals(session, output.processor_seconds)
        for stream, printed in ((sys.stdout, output.stdout), (sys.stderr, output.stderr)):
            stream.buffer.write(printed)
            stream.flush()
        inside = [name for name in output.files if not Path(name).is_absolute()]
        _keep(sorted(inside), checker.written, keep)
        calls = hooks.calls(session)
        comparison = checker.judge(output, rounding)

    _tell_calls(kernels, calls)
    for sentence in words.verdict(comparison, app.workload.tolerance, calls.values()):
        print(f"a3d: {sentence}", file=sys.stderr)
    _write_stats(stats, calls, {**totals, "agree": comparison.agrees})
    failure = 0 if output.status in app.workload.exit_status else _as_shell_status(output.status)
    return failure or int(not comparison.agrees)


def _hooks(
    app: Application, kernels: Sequence[Replacement], card: CardHost | None, folder: Path
) -> Hooks:
    if card:
        return CardHooks(app, card, folder)
    return Hooks(app, [(kernel, own) for kernel, own, _ in kernels], folder)


def _session(hooks: Hooks, folder: Path, kernels: Sequence[Replacement]) -> Session:
    return hooks.session(folder, {kernel.slug: library for kernel, _, library in kernels})


def _keep(names: list[str], root: Path, keep: Path) -> None:
    if not names:
        return
    folder = _new_folder(keep)
    copy_files(names, root, folder)
    listed = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        listed += f" and {len(names) - _MOST_NAMES:,} more"
    print(f"a3d: the files that the application wrote are in {folder}: {listed}", file=sys.stderr)


def _new_folder(stem: Path) -> Path:
    """Making the folder is what claims its name, so runs at the same time get one each."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count(1)
    while True:
        folder = stem.with_name(f"{stem.name}-{next(numbers)}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def _tell_calls(kernels: Sequence[Replacement], calls: Mapping[str, Calls]) -> None:
    for kernel, _, _ in kernels:
        own = calls[kernel.slug]
        print(
            f"a3d: {kernel.name}: {own.offloaded} of {own.total} calls offloaded", file=sys.stderr
        )
        for cause in own.fallback_causes:
            print(f"a3d:   fell back: {cause}", file=sys.stderr)


def _write_stats(stats: Path | None, calls: Mapping[str, Calls], more: Mapping[str, float]) -> None:
    totals = {
        "offloaded": sum(each.offloaded for each in calls.values()),
        "fallbacks": sum(each.fallbacks for each in calls.values()),
    }
    if stats:
        stats.write_text(json.dumps({**totals, **more}) + "\n", encoding="utf-8")


def _as_shell_status(status: int) -> int:
    return status if status >= 0 else 128 - status
