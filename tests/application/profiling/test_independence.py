"""The estimate of whether a loop can be spread over cores, on clang's own IR."""

import re
from pathlib import Path

import pytest

from a3d.application.profiling.code import HotCode, Routine
from a3d.application.profiling.independence import Independence
from a3d.application.wrapper import PLAIN_IR
from a3d.llvm.module import Module
from a3d.support import process

SOURCE = Path(__file__).parent / "loops.cpp"


@pytest.fixture(scope="module")
def code():
    text = process.run(["clang++", *PLAIN_IR, "-w", SOURCE, "-o", "-"]).stdout
    return HotCode({"unit": Module(text)})


@pytest.mark.parametrize("name", re.findall(r" ((?:yes|no|tolerated)_\w+)\(", SOURCE.read_text()))
def test_the_outermost_loop(code, name):
    routine = Routine("unit", name)
    nest = next(iter(code.graph(routine).nests.values()))
    exact, tolerant = (
        Independence(code, has_tolerance).holds(routine, nest.header, nest.labels)
        for has_tolerance in (False, True)
    )
    assert (exact, tolerant) == (name.startswith("yes"), not name.startswith("no"))
