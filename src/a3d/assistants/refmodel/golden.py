"""The golden RTL: its ports, and how to recognise its text. Nothing here is shown to an agent."""

import contextlib
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from a3d.assistants.cover.pragmas import without_simulation_code
from a3d.assistants.refmodel.interface import Pin, Pinout
from a3d.assistants.refmodel.rtl_ports import UnpackedArray, read_ports
from a3d.assistants.specification import read_text
from a3d.rtl import verilate
from a3d.support import process
from a3d.support.errors import A3dError

_DECLARATION = re.compile(r"(input|output|module|parameter|//|/\*|\*)")
_TELLING_LENGTH = 16


@dataclass(frozen=True)
class Golden:
    """`files` are those given, and `sources` adds what they include."""

    files: Sequence[Path]
    sources: Sequence[Path]
    top: str
    ports: Sequence[Pin]
    arrays: Mapping[str, UnpackedArray]
    statements: Sequence[frozenset[str]]
    """Each source's longer lines, apart from comments and what a specification may declare."""
    synthesised_only: bool
    """Whether the simulation-only code of `files` must be left out."""

    def is_quoted_in(self, text: str) -> bool:
        """Whether a text holds most of one of the files, however it is spaced."""
        dense = "".join(text.split())
        return any(
            2 * sum(line in dense for line in lines) > len(lines)
            for lines in self.statements
            if len(lines) > 2
        )

    def check_specification(self, path: Path, text: str) -> None:
        """Refuse a specification that gives the RTL away or is about other ports."""
        if any(path.samefile(source) for source in self.sources) or self.is_quoted_in(text):
            raise A3dError(
                f"the specification {path} holds the golden RTL, which the agents must not see"
            )
        words = set(re.findall(r"\w+", text.replace("\\_", "_")))
        if missing := [port.name for port in self.ports if port.name not in words]:
            listing = "\n".join(f"- {self._described(port)}" for port in self.ports)
            raise A3dError(
                f"port mismatch: the specification never names these of {self.top}: {', '.join(missing)}\n"
                f"Add this list of the ports to it:\n{listing}"
            )

    def _described(self, port: Pin) -> str:
        if array := self.arrays.get(port.name):
            return f"{port}: elements of width {array.element_width}, with the lowest index in the lowest bits"
        return str(port)

    def check_interface(self, interface: Pinout) -> None:
        """Refuse ports that are not the RTL's."""
        ours, theirs = set(map(str, interface.ports)), set(map(str, self.ports))
        lines = [
            f"  only in the specification, as it was read: {port}" for port in sorted(ours - theirs)
        ]
        lines += [f"  only in the RTL: {port}" for port in sorted(theirs - ours)]
        if lines:
            raise A3dError(
                "\n".join([f"port mismatch between the specification and {self.top}:", *lines])
            )


def stage(files: Sequence[Path], folder: Path, synthesised_only: bool) -> list[str]:
    """Copy the RTL under names that any tool takes, and give Verilator's arguments for it."""
    words = []
    for number, file in enumerate(files):
        (folder / f"include{number}").symlink_to(file.absolute().parent)
        copy = folder / f"golden{number}{re.sub(r'[^.a-z]', '', file.suffix)}"
        text = read_text(file)
        if synthesised_only:
            text = without_simulation_code(text)
        copy.write_text(text, encoding="utf-8")
        words += [f"-Iinclude{number}", copy.name]
    return words


def require_compiled(done: process.Finished, files: Sequence[Path]) -> None:
    """Report Verilator's errors with the user's own file names."""
    if done.status:
        lines = [
            line
            for line in (done.stdout + done.stderr).splitlines()
            if not line.lstrip().startswith("... ")
        ]
        start = next((number for number, line in enumerate(lines) if line.startswith("%Error")), 0)
        text = re.sub(
            r"\bgolden(\d+)[.a-z]*",
            lambda found: str(files[int(found[1])]),
            "\n".join(lines[start:][:12]),
        )
        advice = "\n  Name the top module with --top." if "MULTITOP" in text else ""
        raise A3dError(f"the golden RTL does not compile:\n{text}{advice}")


def read_golden(files: Sequence[Path], top: str | None) -> Golden:
    """Elaborate the RTL. Without `top`, it must have one top module."""
    files = list({file.resolve(): file for file in files}.values())
    for file in files:
        if not file.is_file():
            raise A3dError(f"--rtl: there is no file {file}")
    try:
        return _elaborate(files, top, synthesised_only=False)
    except A3dError:
        if any(without_simulation_code(text) != text for text in map(read_text, files)):
            with contextlib.suppress(A3dError):
                return _elaborate(files, top, synthesised_only=True)
        raise


def _elaborate(files: Sequence[Path], top: str | None, synthesised_only: bool) -> Golden:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = stage(files, folder, synthesised_only)
        choice = ["--top-module", top] if top else ["-Werror-MULTITOP"]
        options = [
            "--json-only",
            "--prefix",
            "V",
            "--no-timing",
            "-Wno-lint",
            "-Wno-style",
            "-Wno-fatal",
            "--quiet",
        ]
        require_compiled(
            process.run(["verilator", *options, *choice, *words], cwd=folder, check=False), files
        )
        tree, about = (
            json.loads((folder / f"obj_dir/V.tree{kind}.json").read_bytes())
            for kind in ("", ".meta")
        )
        module = next(
            (each for each in tree["modulesp"] if each["type"] == "MODULE" and each["level"] == 1),
            None,
        )
        if module is None:
            raise A3dError("the golden RTL has no module")
        require_compiled(verilate.translate(folder, module["verilogName"], words), files)
        header = (folder / "model/Vbench.h").read_text(encoding="utf-8")
        read = [
            each["filename"]
            for each in about["files"].values()
            if each["filename"].startswith("include")
        ]
        sources = list(
            dict.fromkeys(path.resolve() for path in [*files, *(folder / each for each in read)])
        )
    ports, arrays = read_ports(tree, module, header)
    if not any(port.direction == "output" for port in ports):
        raise A3dError(
            f"{module['verilogName']} has no outputs to compare. Name the design's module with --top."
        )
    statements = [_statements(source) for source in sources]
    return Golden(
        files, sources, module["verilogName"], ports, arrays, statements, synthesised_only
    )


def _statements(file: Path) -> frozenset[str]:
    lines = ("".join(line.split()) for line in read_text(file).splitlines())
    return frozenset(
        line for line in lines if len(line) >= _TELLING_LENGTH and not _DECLARATION.match(line)
    )
