"""Verilog to native code.

Verilator's runtime and headers are compiled once, so that a model builds in seconds.
"""

from collections.abc import Sequence
from pathlib import Path

from a3d.support import process
from a3d.support.cache import PRECOMPILE, cached

_COMPILER = (
    "clang++",
    "-std=c++20",
    "-O1",
    "-w",
    "-pthread",
    "-fPIC",
    "-fvisibility=hidden",
    "-fbracket-depth=4096",
)
_RUNTIME = ("verilated.cpp", "verilated_threads.cpp", "verilated_dpi.cpp")
_COMPILE_RUNTIME = ("-c", "runtime.cpp")
"""It is optimised too, since it holds the loop that evaluates a model."""
_HEADERS = ("verilated.h", "verilated_dpi.h", "mutex", "random")
_VERILATOR = (
    *("verilator", "--cc", "--Mdir", "model"),
    *("-O3", "--no-timing", "--no-assert"),
    "-fno-ico-change-detect",  # Comparing every input takes longer than the little logic behind them.
    *("--x-assign", "unique", "--x-initial", "unique"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--quiet"),
)


def translate(
    folder: Path, top: str, files: Sequence[str], options: Sequence[str] = (), name: str = "Vbench"
) -> process.Finished:
    """Turn Verilog files in `folder` into the class `name`.

    The caller decides what a failure means.
    """
    return process.run(
        [*_VERILATOR, *options, "--prefix", name, "--top-module", top, *files],
        cwd=folder,
        check=False,
    )


def link(
    folder: Path, driver: Path, output: Path, flags: Sequence[str] = (), parts: Sequence[str] = ()
) -> Path:
    """Compile the model in `folder` and its driver as one unit, so that each inlines the other.

    `parts` names further parts of the runtime, such as `cov` and `timing`.
    """
    headers = [*_HEADERS, *(f"verilated_{part}.h" for part in parts)]
    root = process.run(["verilator", "--getenv", "VERILATOR_ROOT"]).stdout.strip()
    include = Path(root, "include")
    compiler = [*_COMPILER, f"-I{include}", f"-I{include / 'vltstd'}", "-DVL_TIME_CONTEXT"]

    def prebuild(runtime: Path) -> None:
        (runtime / "headers.h").write_text(_includes(headers), encoding="utf-8")
        files = [*_RUNTIME, *(f"verilated_{part}.cpp" for part in parts)]
        (runtime / "runtime.cpp").write_text(_includes(files), encoding="utf-8")
        process.run([*compiler, *PRECOMPILE, "headers.h", "-o", "headers.pch"], cwd=runtime)
        process.run([*compiler, *_COMPILE_RUNTIME], cwd=runtime)

    key: list[str | Path] = [
        *compiler,
        *headers,
        *_COMPILE_RUNTIME,
        include / "verilated_config.h",
        process.identity("clang++"),
    ]
    runtime = cached("verilator", key, prebuild)
    # The headers of two classes exclude one another, so each has a unit. The driver joins `Vbench`.
    classes = sorted(path.name.removesuffix("__pch.h") for path in folder.glob("model/*__pch.h"))
    for name in classes:
        unit = _unit(folder, name, [driver.name] if name == "Vbench" else [])
        (folder / f"{name}_all.cpp").write_text(unit, encoding="utf-8")
    sources: list[str | Path] = [
        "-include-pch",
        runtime / "headers.pch",
        *(f"{name}_all.cpp" for name in classes),
        runtime / "runtime.o",
    ]
    search = ["-I.", "-Imodel", f"-I{driver.parent}"]
    command = [*compiler, *search, *flags, *sources, "-o", output.absolute()]
    process.run(command, cwd=folder, what="compiling the simulator", timeout=3600)
    return output


def _unit(folder: Path, name: str, first: Sequence[str]) -> str:
    """All the code of one class."""
    files = [f"{name}.cpp", *sorted(path.name for path in folder.glob(f"model/{name}_*.cpp"))]
    fast = [file for file in files if "Slow" not in file]
    slow = [file for file in files if "Slow" in file]  # these run once, and can be most of the code
    return _includes([*first, *fast]) + "#pragma clang optimize off\n" + _includes(slow)


def _includes(names: Sequence[str]) -> str:
    return "".join(f"#include <{name}>\n" for name in names)
