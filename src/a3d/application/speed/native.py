"""The time to beat: that of the original at its best, on one core, in the accelerator's run."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from a3d.application import openmp
from a3d.application.app import Application
from a3d.application.profiling.model import Profile
from a3d.application.speed import stopwatch
from a3d.application.speed.hot_units import hot_objects
from a3d.application.speed.plain_build import FLAGS, Compiler, installed_compilers, plain_build
from a3d.application.variant import BuildVariant, copy_tree
from a3d.support import process
from a3d.support.errors import A3dError, Disrupted
from a3d.support.records import Stored

NATIVE_TIME = "native.json"
_LONGEST_BUILD_SECONDS = 60
"""A longer build is not repeated for each compiler. Only its hot units are compiled again."""
_TIMING_SECONDS, _MOST_RUNS = 6, 50
"""On a shared processor a program can run at half its speed for seconds on end."""
_PATIENCE_SECONDS = 20
"""By the clock, which also counts the copying of a large tree for each run."""
_ONE_CORE = openmp.environment(asks_for_team=False)


class NativeTime(Stored):
    """`native.json`, beside the profile."""

    seconds: float
    """Processor time, as the least of the runs: other work on the machine only adds to it."""
    runs: int
    build: str
    """How the fastest program was built, in words."""


def time_native(app: Application, profile: Profile, scratch_home: Path) -> NativeTime:
    """Time the workload's `run` with each compiler that can build it, and take the fastest."""
    with tempfile.TemporaryDirectory(dir=scratch_home) as scratch:
        folder = Path(scratch).absolute()
        times = []
        if not app.has_cuda and app.build.seconds <= _LONGEST_BUILD_SECONDS:
            times = _with_each_compiler(lambda compiler: _time_plain_build(app, compiler, folder))
        if not times:
            times = _with_each_compiler(lambda each: _time_hot_units(app, profile, each, folder))
        if not times:
            times = [_time_variant(app.variant(folder / "own"), "a3d's build", folder)]
        return min(times, key=lambda each: each.seconds)


def _with_each_compiler(time: Callable[[Compiler], NativeTime]) -> list[NativeTime]:
    times = []
    for compiler in installed_compilers():
        try:
            times.append(time(compiler))
        except Disrupted:
            raise
        except A3dError as error:
            print(f"{compiler.name} gives no time for the original: {error}")
    return times


def _time_plain_build(app: Application, compiler: Compiler, scratch: Path) -> NativeTime:
    tree = plain_build(app.located, app.settings, compiler, scratch / compiler.name)
    return _time_tree(app, tree, f"{compiler.name} {FLAGS}")


def _time_tree(app: Application, tree: Path, build: str) -> NativeTime:
    # The programs may name their own tree, so they run there, and a copy puts it back in order.
    pristine = tree.with_name("pristine")
    copy_tree(tree, pristine, tree)

    def run() -> process.Finished:
        copy_tree(pristine, tree, tree)
        command = ["bash", "-c", app.workload.run]
        limit = app.settings.run_timeout
        done = process.run(command, cwd=tree, env=_ONE_CORE, timeout=limit, check=False)
        if done.status not in app.workload.exit_status:
            raise A3dError(f"its run ended with the status {done.status}\n{done.tail()}")
        return done

    return _time(run, build)


def _time_hot_units(
    app: Application, profile: Profile, compiler: Compiler, scratch: Path
) -> NativeTime:
    objects = hot_objects(app, profile, compiler, scratch / f"{compiler.name} units")
    if not objects:
        raise A3dError("no unit that it could compile takes any of the time")
    build = f"{compiler.name} {FLAGS} for the hot units"
    return _time_variant(app.variant(scratch / "own", objects), build, scratch)


def _time_variant(variant: BuildVariant, build: str, scratch: Path) -> NativeTime:
    def run() -> process.Finished:
        return variant.copy(scratch / "run").run(env=_ONE_CORE)

    return _time(run, build)


def _time(run: Callable[[], process.Finished], build: str) -> NativeTime:
    """Each `run` must start afresh, since a program may skip work when it finds its own files."""
    times: list[float] = []
    for finished in stopwatch.repeat(run, _PATIENCE_SECONDS, _MOST_RUNS):
        times.append(finished.processor_seconds)
        if sum(times) >= _TIMING_SECONDS:
            break
    seconds = max(min(times) - stopwatch.shell_seconds(), 1e-4)
    return NativeTime(seconds=round(seconds, 6), runs=len(times), build=build)
