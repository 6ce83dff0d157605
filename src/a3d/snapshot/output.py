"""Checking that recording leaves the application's output as it was."""

import re
from collections.abc import Callable
from itertools import zip_longest

from a3d.errors import Mismatch

_TIMING = re.compile(r"(?i)tim(e|ing)|\bsec|\b[mun]?s\b|cpu|elapsed|wall|clock|flop|\d:\d\d:\d\d|memory")
_MAX_REPEATS = 3


def compare_output(recorded: str, run_original: Callable[[], str], cause: str = "recording") -> tuple[int, int]:
    """How many lines are the same, and how many were passed over.

    Passed over are lines that differ between runs of the original, and those that speak of time or memory use.
    """
    lines, original = recorded.splitlines(), run_original().splitlines()
    different = _differences(original, lines)
    suspects = {row for row in different if row >= len(original) or not _TIMING.search(original[row])}
    for _ in range(_MAX_REPEATS):
        if suspects:
            suspects -= _differences(original, run_original().splitlines())
    if suspects:
        row = min(suspects)
        was, now = (repr(text[row]) if row < len(text) else "nothing" for text in (original, lines))
        raise Mismatch(f"{cause} changed line {row + 1} of the application's output from {was} to {now}")
    return max(len(lines), len(original)) - len(different), len(different)


def _differences(one: list[str], other: list[str]) -> set[int]:
    return {row for row, (left, right) in enumerate(zip_longest(one, other)) if left != right}
