"""Builds that were written for another machine's compilers and CMake."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from application.projects import SETTINGS, built, project

from a3d.application import compilers, extent
from a3d.application.commandline import CommandLine
from a3d.application.rejected import rejected_options
from a3d.application.speed.plain_build import installed_compilers, plain_build
from a3d.support import process
from a3d.support.errors import A3dError

MAIN = '#include <stdio.h>\nint main(void) { printf("%d\\n", ANSWER); }\n'
CLANG = Path(sys.prefix, "bin/clang")
MAKEFILE = """app: main.o
\tgcc-9 -o $@ $^
main.o: main.c
\t/opt/gone/bin/x86_64-pc-linux-gnu-gcc-9.3 -DANSWER=7 -c $<
"""


def answer(tmp_path, build, files=()):
    located = project(tmp_path / "my app", {"main.c": MAIN, **dict(files)}, build=build)
    app = built(located, tmp_path / "my results")
    return [Path(unit.source).name for unit in app.units], app.variant(
        tmp_path / "copy"
    ).run().stdout


@pytest.mark.parametrize(
    "build",
    [
        "make",
        "/opt/gone/bin/g++ -x c -DANSWER=7 main.c -o app",
        f"env {CLANG} -DANSWER=7 main.c -o app",
        "echo '-DANSWER=7 -fipa-pta -mtune=intel' > more && cc @more main.c -o app",
    ],
    ids=["missing, in make", "missing, in a shell", "present", "gcc's options in a file"],
)
def test_another_compilers_command_is_ours(tmp_path, build):
    assert answer(tmp_path, build, {"Makefile": MAKEFILE}) == (["main.c"], "7\n")


def test_the_build_that_is_timed_takes_them_too(tmp_path):
    located = project(tmp_path / "w", {"main.c": MAIN, "Makefile": MAKEFILE}, build="make")
    for compiler in installed_compilers():
        tree = plain_build(located, SETTINGS, compiler, tmp_path / compiler.name)
        assert process.run([tree / "app"]).stdout == "7\n"


def test_a_sites_wrapper_keeps_its_options_and_a_program_of_the_build_its_name(tmp_path):
    site = tmp_path / "bin/cc"
    site.parent.mkdir()
    site.write_text(f'#!/bin/sh\nexec {CLANG} -DANSWER=7 "$@"\n')
    site.chmod(0o755)
    build = f'{site} main.c -o gcc && "$PWD/gcc" > printed && grep 7 printed && mv gcc app'
    assert answer(tmp_path, build) == (["main.c"], "7\n")


def test_the_preloaded_library_may_lie_in_a_folder_with_a_space(tmp_path, monkeypatch):
    (tmp_path / "my cache").mkdir()
    moved = Path(shutil.copy(extent.stand_ins_library(), tmp_path / "my cache"))
    monkeypatch.setattr(extent, "stand_ins_library", lambda: moved)
    env = compilers.install(tmp_path, "", 1)
    finished = process.run(["bash", "-c", "/opt/gone/bin/gcc --version"], env=env)
    assert "clang version" in finished.stdout and not finished.stderr


def test_a_stand_in_that_waits_long_for_a_tool_prints_no_traceback(tmp_path):
    env = compilers.install(tmp_path, "", 1)
    slow = tmp_path / "slow-clang"
    slow.write_text('#!/bin/sh\ncase "$*" in *empty.o) sleep 0.7;; *) exit 1;; esac\n')
    slow.chmod(0o755)
    setup = tmp_path / "compilers/setup.json"
    setup.write_text(json.dumps({**json.loads(setup.read_text()), "clang": str(slow)}))
    finished = process.run(["bash", "-c", "cc -E -fipa-pta -"], env=env, check=False)
    assert (finished.status, finished.stderr) == (1, "")


def test_only_the_options_that_clang_rejects_are_taken_out():
    rejected = [
        *("-fno-tree-pre", "-mtune=intel", "-mfpmath=both", "-march=nano-x2", "-mcpu=i486"),
        *("-fcf-protection=check", "-Wa,-mbranches-within-32B-boundaries"),
    ]
    kept = ["-fdiagnostics-color=always", "-mavx2", "-DMODE=intel"]
    lists = ["-Wa,-mfence-as-lock-add=no,--noexecstack", "-Xassembler", "-momit-lock-prefix=no"]
    options = CommandLine([*kept, *rejected, *lists, "main.c"]).options
    assert rejected_options("clang", options) == {
        **{(word,): () for word in rejected},
        (lists[0],): ("-Wa,--noexecstack",),
        tuple(lists[1:]): (),
    }
    assert not rejected_options("clang", [("-fexec-charset=IBM1047",)])


def test_an_old_cmake_project_with_ninja_and_cpp20(tmp_path):
    lists = """cmake_minimum_required(VERSION 2.8)
    project(p CXX)
    add_executable(app main.cpp)
    set_target_properties(app PROPERTIES CXX_STANDARD 20 CXX_SCAN_FOR_MODULES ON)
    target_compile_definitions(app PRIVATE ANSWER=7)
    """
    files = {"CMakeLists.txt": lists, "main.cpp": MAIN}
    build = "cmake -B b -GNinja && cmake --build b && cp b/app ."
    assert answer(tmp_path, build, files) == (["main.cpp"], "7\n")


@pytest.mark.slow
def test_cmake_builds_modules_in_their_order(tmp_path):
    lists = """cmake_minimum_required(VERSION 3.28)
    project(p CXX)
    set(CMAKE_CXX_STANDARD 20)
    add_executable(app main.cpp rest.cpp)
    target_sources(app PRIVATE FILE_SET CXX_MODULES FILES all.cpp part.cpp)
    """
    files = {
        "CMakeLists.txt": lists,
        "all.cpp": "export module sums;\nexport import :part;\n#if 0\nimport missing;\n#endif\n",
        "part.cpp": "export module sums:part;\nexport int seven();\n",
        "rest.cpp": "module sums;\nint seven() { return 7; }\n",
        "main.cpp": "#define ANSWER seven()\n" + MAIN.replace("int main", "import sums;\nint main"),
    }
    assert answer(tmp_path, "cmake -B b -GNinja && ninja -C b && cp b/app .", files)[1] == "7\n"


def test_a_run_must_end_with_the_status_that_the_workload_states(tmp_path):
    def variant(**keys):
        files = {"main.c": "int main(int count, char **words) { return count; }"}
        return built(project(tmp_path / "w", files, **keys), tmp_path).variant(tmp_path / "copy")

    with pytest.raises(A3dError, match="If that is how it should end, state `exit_status: 1`"):
        variant().run()
    assert variant(exit_status=1).run().status == 1
    either = variant(exit_status=[1, 2])
    assert either.run("./app more").status == 2
    with pytest.raises(A3dError, match="ended with 0, and `exit_status` is 1 or 2"):
        either.run("true")
    with pytest.raises(A3dError, match="`exit_status`: Input should be less than or equal to 125"):
        variant(exit_status=139)
