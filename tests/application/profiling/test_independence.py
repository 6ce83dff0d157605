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


@pytest.mark.parametrize("name", re.findall(r" ((?:yes|no)_\w+)\(", SOURCE.read_text()))
def test_the_outermost_loop(code, name):
    routine = Routine("unit", name)
    nest = next(iter(code.graph(routine).nests.values()))
    assert Independence(code).holds(routine, nest.header, nest.labels) == name.startswith("yes")
