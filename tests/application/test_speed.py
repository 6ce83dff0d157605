"""The original at its best: how it is built for timing, and that tuning keeps its results."""

import re

import pytest
from application.projects import built, project

from a3d.application.profiling.model import Profile, SampledFunction
from a3d.application.speed import native
from a3d.application.speed.hot_units import hot_objects, hot_units
from a3d.application.speed.native import time_native
from a3d.application.speed.plain_build import installed_compilers
from a3d.application.speed.tuning import has_level
from a3d.support import process

# It fails where it finds its own file.
PROGRAM = r"""
#include <stdio.h>
double a[999], b[999];
__attribute__((noinline)) void blend(double k) { for (int i = 0; i < 999; i++) a[i] = a[i] * k + b[i]; }
int main(int count, char **words) {
  for (int i = 0; i < 999; i++) a[i] = 1.0 / (i + count), b[i] = -0.1 * a[i];
  blend(0.1 * count);
  for (int i = 0; i < 999; i++) printf("%a\n", a[i]);
  return !fopen("result", "wx");
}
"""
BLEND = SampledFunction(name="blend", symbol="blend", file="main.c", line=4, own_share=1, share=1)
PROFILE = Profile(samples=1, runs=1, seconds=1, functions=[BLEND], kernels=[])


@pytest.fixture(autouse=True)
def two_runs(monkeypatch):
    monkeypatch.setattr(native, "_MOST_RUNS", 2)


def application(home, build, run="./app"):
    return built(project(home / "my app", {"main.c": PROGRAM}, build=build, run=run), home / "out")


def test_the_original_is_timed_without_a3d_and_afresh_in_each_run(tmp_path):
    app = application(tmp_path, "cc -O1 main.c -o app", "! grep -q liba3d app && ./app")
    native = time_native(app, PROFILE, tmp_path)
    assert re.fullmatch("(gcc|clang) -O3 -march=native", native.build)
    assert native.seconds > 0


def test_of_a_build_that_cannot_be_repeated_the_hot_units_are_compiled_at_their_best(tmp_path):
    main = "#if SIZE != 999\n#error\n#endif\n" + PROGRAM
    build = "cc -O1 -D SIZE=999 main.c -o app && grep -q liba3d app"
    app = built(project(tmp_path / "w", {"main.c": main}, build=build), tmp_path / "out")
    timed = time_native(app, PROFILE, tmp_path).build
    assert re.fullmatch("(gcc|clang) -O3 -march=native for the hot units", timed)

    for compiler in installed_compilers():
        (blend,) = hot_objects(app, PROFILE, compiler, tmp_path / compiler.name).values()
        code = process.run(["llvm-objdump", "--disassemble-symbols=blend", blend]).stdout
        assert "vfmadd" in code or not has_level()


def test_a_tuned_build_keeps_its_results(tmp_path):
    app = application(tmp_path, "cc -O1 main.c -o app")
    tuned = app.variant(tmp_path / "tuned", hot_units(app, PROFILE, tmp_path / "hot"), tuned=True)
    assert tuned.run().stdout == app.variant(tmp_path / "plain").run().stdout
    code = process.run(["llvm-objdump", "--disassemble-symbols=blend", tuned.root / "app"]).stdout
    assert ("ymm" in code) == has_level()
