import argparse
import shutil

import pytest

from a3d.application.workload import locate
from a3d.cli.main import main, parser

MAIN = "int main(void) { return 0; }"
CMAKE = "project(Solver C)\n# add_executable(old a.c)\nadd_subdirectory(src)\nadd_executable(unit_tests t.c)"
LINK = "sim: a.o\n\tcc -o $@ $^\n"
WITH_MPI = """USE_MPI = yes
CC = mpicc
ifeq ($(USE_MPI), yes)
KIND = spread
else
KIND = alone
endif
NAME = sim-$(KIND)
PROGRAM = ../bin/${NAME}
$(PROGRAM): a.o
\t$(CC) -o $(PROGRAM) a.o
"""
WITH_CHOICES = """option(WITH_MPI "Use MPI" ON)
if (NOT DEFINED KIND)
  message(FATAL_ERROR "Set KIND to serial or gpu")
endif ()
add_executable(${KIND}-sim a.c)
"""


@pytest.mark.parametrize(
    ("files", "build", "run"),
    [
        (
            {
                "CMakeLists.txt": CMAKE,
                "src/CMakeLists.txt": "add_executable(${PROJECT_NAME}\r\n a.c)",
            },
            "cmake -S . ",
            "./build/src/Solver",
        ),
        (
            {"configure": "", "Makefile.am": "bin_PROGRAMS = one two"},
            "bash ./configure && make",
            "./one",
        ),
        (
            {
                "Makefile": "\ufeffP = sim\nall: $(P)\n%.o: %.c\n\tcc -c $< -o $@\n$(P): a.o\n\tcc -o $@ $^\n"
            },
            "make",
            "./sim",
        ),
        (
            {
                "doc/Makefile": "all:",
                "gpu-hip/Makefile": LINK,
                "mpi-openmp/Makefile": LINK,
                "threads-openmp/Makefile": LINK,
                "tests/Makefile": LINK,
            },
            "cd threads-openmp && make",
            "./threads-openmp/sim",
        ),
        (
            {"src/Makefile.cray": LINK, "src/Makefile.linux": WITH_MPI, "src/Makefile.inc": ""},
            'cd src && cp Makefile.linux Makefile && make -j"$JOBS" USE_MPI=no CC=cc',
            "./bin/sim-alone",
        ),
        (
            {"code/c/CMakeLists.txt": WITH_CHOICES, "code/fortran/CMakeLists.txt": "project(f)"},
            "cmake -S code/c -B build -DCMAKE_BUILD_TYPE=Release -DWITH_MPI=OFF -DKIND=serial &&",
            "./build/serial-sim",
        ),
        (
            {
                "CMakeLists.txt": "add_executable(sim a.c)",
                "a.c": "#include <mpi.h>\n#include <resolv.h>\n#if A\n#include <m.h>\n#endif\n",
            },
            "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=mpicc"
            " -DCMAKE_C_STANDARD_LIBRARIES=-lresolv &&",
            "./build/sim",
        ),
        ({"Makefile": "all: tool\n", "tool.c": MAIN}, "make", "./tool"),
        (
            {"it's: $x.c": MAIN, "b.cpp": ""},
            "$CXX $CXXFLAGS -o app ./b.cpp './it'\"'\"'s: $x.c' ",
            "./app",
        ),
    ],
)
def test_init_finds_the_build_and_the_program(files, build, run, tmp_path, capsys):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert main(["init", str(tmp_path)]) == 0
    workload = locate(tmp_path).workload
    assert (workload.build[: len(build)], workload.run) == (build, run)
    assert main(["init", str(tmp_path)]) == 1
    assert "exists already" in capsys.readouterr().err


def test_init_says_what_it_cannot_find(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 1
    assert "has no CMakeLists.txt" in capsys.readouterr().err
    (tmp_path / "Makefile").touch()
    assert main(["init", str(tmp_path)]) == 0
    assert "Fill in its `run` line" in capsys.readouterr().out
    assert main(["run", str(tmp_path)]) == 1
    assert "`run` is missing" in capsys.readouterr().err


def test_doctor_names_each_fix(tmp_path, monkeypatch, capsys):
    assert main(["doctor"]) == 0
    assert "optional key: ANTHROPIC_API_KEY is not set. Only for agents." in capsys.readouterr().out
    (tmp_path / "yosys").symlink_to(shutil.which("clang++"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["doctor"]) == 1
    printed = capsys.readouterr().out
    assert (
        "MISSING  verilator: verilator is not on the path.\n         Run `a3d install-tools`"
        in printed
    )
    assert "and a3d needs 0.69" in printed


def test_each_command_has_an_example():
    (commands,) = (
        action for action in parser()._actions if isinstance(action, argparse._SubParsersAction)
    )
    assert [
        name
        for name, each in commands.choices.items()
        if f"Example: a3d {name}" not in each.format_help()
    ] == []
