"""A package's `firmware/`: the hooked application and the driver, for the board's RISC-V core."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from a3d.application import debian
from a3d.application.app import Application
from a3d.application.model import TranslationUnit
from a3d.support import process
from a3d.support.cache import cached
from a3d.support.errors import A3dError
from a3d.support.templates import fill
from a3d.system.litex.model import HEADER, NATIVE
from a3d.system.litex.soc import soc_folder
from a3d.system.model import System

FIRMWARE = "firmware.bin"
_FILES = NATIVE / "firmware"
_PICOLIBC = "usr/lib/picolibc/riscv64-unknown-elf"
_PACKAGES = {
    "binutils-riscv64-unknown-elf": ["./usr/bin", "./usr/lib"],
    "gcc-riscv64-unknown-elf": ["./usr/bin", "./usr/lib"],
    # Its builds for all other processors would take a gigabyte.
    "picolibc-riscv64-unknown-elf": [f"./{_PICOLIBC}/include", f"./{_PICOLIBC}/lib/*rv32im/ilp32"],
}
_LINE_MARKER = re.compile(r'^# \d+ "([^<].*)"', re.MULTILINE)
_WITH_PATH = ("-I", "-iquote", "-isystem", "-include")
_WITH_TEXT = ("-D", "-U")
_MEANINGFUL = ("-std=", "-funsigned-char", "-fwrapv", "-fshort-enums", "-fno-strict-aliasing")


def write_firmware(
    app: Application, unit: str, hooked: Mapping[str, str], system: System, out: Path
) -> str:
    """Fill the new folder `out` for the program that has `unit`, whose `hooked` files are by path.

    Returns why it could not be built, or nothing.
    """
    programs = [link for link in app.build.links if unit in link.units and not link.shared]
    if not programs:
        return "The kernel is in a shared library, which the board cannot load."
    units = [app.unit(name) for name in programs[0].units]
    if not all(Path(each.source).is_relative_to(app.root) for each in units):
        return "The program has source files outside the application's folder."

    shutil.copytree(_FILES, out, ignore=shutil.ignore_patterns("*.j2"))
    shutil.copy(soc_folder(system.board, system.clock_mhz) / HEADER, out)
    for file in {file for each in units for file in _own_files(app, each)}:
        copy = out / "application" / file
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(
            hooked[file].encode() if file in hooked else (app.root / file).read_bytes()
        )
    values = {"units": [_as_recipe(_options(app, each)) for each in units], "picolibc": _PICOLIBC}
    (out / "Makefile").write_text(fill(_FILES / "Makefile.j2", values), encoding="utf-8")

    try:
        root = cached("riscv-compiler", [repr(_PACKAGES), debian.release()], _install)
        tools = {"CROSS": f"{root}/usr/bin/riscv64-unknown-elf-", "PICOLIBC": f"{root}/{_PICOLIBC}"}
        process.run(["make", "--silent"], cwd=out, env=tools, what="its build", timeout=1800)
    except A3dError as error:
        return str(error)
    finally:
        shutil.rmtree(out / "objects", ignore_errors=True)
    return ""


def _install(root: Path) -> None:
    for name, members in _PACKAGES.items():
        debian.unpack_binary(name, root, members)


def _own_files(app: Application, unit: TranslationUnit) -> Iterator[str]:
    """A unit's source and the headers that it includes, by their paths in the application."""
    for name in {unit.source, *_LINE_MARKER.findall(app.preprocessed(unit))}:
        path = _absolute(unit, name)
        if path.is_relative_to(app.root) and path.is_file():
            yield str(path.relative_to(app.root))


def _absolute(unit: TranslationUnit, name: str) -> Path:
    # A link keeps its own name, since the source includes it by that.
    return Path(os.path.normpath(Path(unit.directory, name)))


def _options(app: Application, unit: TranslationUnit) -> list[str]:
    """Those of a unit's options that bear on its meaning, and then its source."""

    def moved(name: str) -> str | None:
        path = _absolute(unit, name)
        return (
            f"application/{path.relative_to(app.root)}" if path.is_relative_to(app.root) else None
        )

    options = []
    words = iter(unit.arguments[1:])
    for word in words:
        option = next((each for each in _WITH_PATH + _WITH_TEXT if word.startswith(each)), None)
        if option:
            value = word.removeprefix(option) or next(words)
            kept = moved(value) if option in _WITH_PATH else value
            options += [option, kept] if kept else []
        elif word.startswith(_MEANINGFUL):
            options.append(word)
    is_cpp = unit.arguments[0].endswith("++") or not unit.source.endswith(".c")
    language = ["-x", "c++", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]
    return [*options, *(language if is_cpp else []), str(moved(unit.source))]


def _as_recipe(words: list[str]) -> str:
    """Words that reach a command unchanged through make and the shell."""
    return shlex.join(words).replace("$", "$$").replace("\n", " ")
