"""A build sees this machine's headers and libraries, and not those that a3d's own tools came with."""

import sys
from pathlib import Path

from application.projects import built, project
from extraction.extraction import Extraction

from a3d.application import binaries
from a3d.support import process

HEADERS = ["jconfig.h", "unicode/uversion.h", "llvm/Config/llvm-config.h"]
CMAKE = """cmake_minimum_required(VERSION 3.20)
project(p C)
find_path(HEADER llvm/Config/llvm-config.h)
find_library(LIBRARY LLVM)
find_package(LLVM QUIET CONFIG)
file(WRITE found "${HEADER} ${LIBRARY} ${LLVM_DIR}")
"""


def test_nothing_of_the_environment_is_found(tmp_path):
    environment = Path(sys.prefix)
    assert all((environment / "include" / name).exists() for name in HEADERS)
    includes = "".join(
        f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in HEADERS
    )
    files = {
        "main.cpp": includes + '#include <iostream>\nint main() { std::cout << "ran"; }',
        "CMakeLists.txt": CMAKE,
    }
    app = built(
        project(tmp_path / "w", files, build="c++ -MD -MF read main.cpp -o app && cmake -B b"),
        tmp_path,
    )

    assert str(environment) not in (app.root / "found").read_text()
    read = [Path(word).resolve() for word in (app.root / "read").read_text().split()]
    assert not [file for file in read if file.is_relative_to(environment / "include")]
    searched = [
        Path(folder) for path in binaries.run_paths(app.root / "app") for folder in path.split(":")
    ]
    assert searched and not [folder for folder in searched if (folder / "libjpeg.so").exists()]
    assert app.variant(tmp_path / "copy").run().stdout == "ran"


def test_a_cmake_project_sees_no_toolchain_file(tmp_path):
    """Projects take one as a sign that the user has chosen the compiler's options."""
    cmake = """cmake_minimum_required(VERSION 3.20)
    project(p C)
    if(NOT CMAKE_TOOLCHAIN_FILE AND NOT CMAKE_CROSSCOMPILING)
      add_compile_definitions(OWN_OPTIONS=1)
    endif()
    add_executable(app main.c)"""
    main = '#include <stdio.h>\nint main(void) { printf("%d", OWN_OPTIONS); }'
    build = "cmake -B b && cmake --build b && cp b/app ."
    workload = project(tmp_path / "w", {"main.c": main, "CMakeLists.txt": cmake}, build=build)
    assert built(workload, tmp_path).variant(tmp_path / "copy").run().stdout == "1"


def test_a_library_of_the_machine_does_not_choose_the_cpp_library(tmp_path):
    """The library stands for one that would find an older libstdc++ than our host code needs."""
    (tmp_path / "empty.c").write_text("")
    shared = ["clang", "--no-default-config", "--sysroot=/", "-shared", tmp_path / "empty.c"]
    process.run([*shared, "-Wl,-soname,libstdc++.so.6", "-o", tmp_path / "libstdc++.so.6"])
    needs = [
        "-Wl,--no-as-needed,--enable-new-dtags",
        tmp_path / "libstdc++.so.6",
        f"-Wl,-rpath,{tmp_path}",
    ]
    process.run([*shared, *needs, "-o", tmp_path / "libother.so"])
    main = """int x[9];
    void kernel(void) { for (int i = 0; i < 9; i++) x[i] += i; }
    int main(void) { kernel(); }"""
    extraction = Extraction(
        tmp_path, {"main.c": main}, f"-Wl,--no-as-needed {tmp_path}/libother.so"
    )
    assert list((extraction.run("deps", "snapshot").folder / "snapshot").glob("*.snap"))
