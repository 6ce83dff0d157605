"""What one run of the application leaves, and whether two runs have the same results.

A difference does not count if further runs of the original, its *repeats*, differ from the first in
the same place.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from a3d.abi.tolerance import Tolerance
from a3d.application.comparison import text
from a3d.application.comparison.model import Comparison

STDOUT, STDERR = "standard output", "standard error"
_ENOUGH_DIFFERENCES = 10_000
"""To judge how far off a text is. A large file could otherwise fill the memory with them."""
_MOST_EXAMPLES = 12
_SHOWN_CHARACTERS = 160


@dataclass(frozen=True)
class RunOutput:
    """The results of one run."""

    stdout: bytes
    stderr: bytes = b""
    status: int = 0
    files: dict[str, Path] = field(default_factory=dict)
    """Copies of the files that it wrote, by their paths in its folder or else their absolute ones."""
    seconds: float = 0
    processor_seconds: float = 0


def compare(
    original: RunOutput, other: RunOutput, repeats: Sequence[RunOutput], tolerance: Tolerance
) -> Comparison:
    """Compare the exit status, both streams and the files."""
    found = Comparison(files=sorted(original.files))
    if other.status != original.status:
        _differs(found, f"the exit status is {other.status} in place of {original.status}")
    _compare_file_names(original, other, repeats, found)

    for name, (was, now, *again) in _contents(original, [other, *repeats]):
        if was is None or now is None:
            continue
        repeated = [each for each in again if each is not None]
        if _is_binary(was):
            _compare_bytes(name, was, now, repeated, found)
        else:
            _compare_text(name, was, now, repeated, tolerance, found)
    return found


def _differs(found: Comparison, difference: str) -> None:
    found.difference = found.difference or difference


def _pair_files(original: RunOutput, other: RunOutput) -> dict[str, str]:
    """The other run's name for each file.

    Those that are named after a time or a process are paired in order, among those of one place.
    """
    lost = sorted(original.files.keys() - other.files.keys())
    new = sorted(other.files.keys() - original.files.keys())
    pairs = {name: name for name in original.files if name in other.files}
    for place in set(map(_place, lost)):
        there = ([name for name in names if _place(name) == place] for names in (lost, new))
        pairs.update(zip(*there, strict=False))
    return pairs


def _place(name: str) -> str:
    """The run's own folder is one place. So is each folder outside it, whatever its digits are."""
    path = Path(name)
    return re.sub(r"\d", "", str(path.parent)) if path.is_absolute() else ""


def _compare_file_names(
    original: RunOutput, other: RunOutput, repeats: Sequence[RunOutput], found: Comparison
) -> None:
    for name in sorted(original.files.keys() - other.files.keys()):
        if all(name in repeat.files for repeat in repeats):
            _differs(found, f"the file {name} is not written")

    surplus = other.files.keys() - _pair_files(original, other).values()
    if surplus and all(len(repeat.files) <= len(original.files) for repeat in repeats):
        _differs(found, f"the file {min(surplus)} is written, and the original writes no such file")


def _contents(
    original: RunOutput, others: Sequence[RunOutput]
) -> Iterator[tuple[str, list[bytes | None]]]:
    """Each stream and file by name, with its bytes in every run that has it."""
    runs = [original, *others]
    yield STDOUT, [run.stdout for run in runs]

    pairings = [_pair_files(original, run) for run in runs]
    for name in sorted(original.files):
        paths = [
            run.files[names[name]] if name in names else None
            for run, names in zip(runs, pairings, strict=True)
        ]
        yield name, [_read(path) if path else None for path in paths]

    yield STDERR, [run.stderr for run in runs]


def _read(path: Path) -> bytes:
    return os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()


def _is_binary(data: bytes) -> bool:
    """Whether there is a NUL, as git decides it. Text may be in any 8-bit encoding."""
    return b"\0" in data


def _compare_bytes(
    name: str, was: bytes, now: bytes, repeats: Sequence[bytes], found: Comparison
) -> None:
    if len(now) != len(was) and all(len(repeat) == len(was) for repeat in repeats):
        _differs(found, f"{name} is binary, and has {len(now):,} bytes in place of {len(was):,}")

    unequal = _unequal_bytes(was, now)
    wrong = unequal.copy()
    for repeat in repeats:
        wrong &= ~_unequal_bytes(was, repeat)
    if wrong.any():
        _differs(found, f"{name} is binary, and differs at byte {int(wrong.argmax()):,}")

    left_out = int(unequal.sum() - wrong.sum())
    found.left_out += left_out
    found.compared += len(was) - left_out


def _unequal_bytes(was: bytes, now: bytes) -> NDArray[np.bool_]:
    """For each byte of `was`, whether `now` has another or none."""
    common = min(len(was), len(now))
    unequal = np.ones(len(was), np.bool_)
    unequal[:common] = np.frombuffer(was, np.uint8, common) != np.frombuffer(now, np.uint8, common)
    return unequal


def _lines(data: bytes) -> list[str]:
    return [line.decode(errors="backslashreplace") for line in data.splitlines()]


def _compare_text(
    name: str,
    was: bytes,
    now: bytes,
    repeats: Sequence[bytes],
    tolerance: Tolerance,
    found: Comparison,
) -> None:
    lines = _lines(was)
    found.lines += len(lines)
    found.compared += sum(map(text.count_values, lines))
    if now == was:
        return

    noise = [text.changes(lines, _lines(repeat), tolerance) for repeat in repeats if repeat != was]
    varying = {place for each in noise for place in each.at}
    changes = text.changes(lines, _lines(now), tolerance, most=len(varying) + _ENOUGH_DIFFERENCES)

    for place, change in changes.at.items():
        if place not in varying:
            found.difference = found.difference or _describe(name, lines[place.line], place, change)
            found.excess = max(found.excess or 0, change.excess or 0) or None
    for shape, line in changes.added.items():
        if not any(shape in each.added for each in noise):
            _differs(
                found, f"{name} has the line `{_excerpt(line)}`, which the original does not print"
            )

    found.largest_error = max(found.largest_error, changes.largest_error)

    left_out = changes.at.keys() & varying
    rows = sorted({place.line for place in left_out})
    found.left_out += len(left_out)
    found.compared = max(found.compared - len(left_out), 0)
    found.lines_left_out += len(rows)
    room = _MOST_EXAMPLES - len(found.examples_left_out)
    found.examples_left_out += [_excerpt(lines[row]) for row in rows[:room]]


def _describe(name: str, line: str, place: text.TokenPosition, change: text.TextChange) -> str:
    where = f"line {place.line + 1} of {name}"
    if place.token == text.MISSING:
        return f"{where}, `{_excerpt(line)}`, is missing"
    was, now = _excerpt(line, place.token), _excerpt(change.line, place.token)
    return f"{where} is `{now}` in place of `{was}`"


def _excerpt(line: str, token: int = 0) -> str:
    """A line, or if it is long, the part around one of its tokens."""
    if len(line) > _SHOWN_CHARACTERS:
        nearby = text.tokens(line)[max(token - 3, 0) :]
        line = "... " + " ".join(nearby)[:_SHOWN_CHARACTERS] + " ..."
    return "".join(character if character.isprintable() else " " for character in line)
