"""Which macros from outside a unit's watched files the source hook compares."""

import pytest

from a3d.system.hook.macros import OuterMacros, outer_macros
from a3d.system.hook.site import Unhookable

CODE = """
const char *pattern = "data/*.txt", *folder = FOLDER, *alphabet = ALPHABET;
#if defined _SINGLE || defined __clang__ || HAS_FMA
int size = SIZE * _N + STEP;  /* HIDDEN */
#endif
"""


def outer(header="", *options):
    return outer_macros([CODE], [header], options, lambda text: text == "ACGT")


def test_tested_and_used_names_count_and_idle_strings_do_not():
    options = ["-D_N=3", "-D", "STEP=0.1", "-DHIDDEN", '-DFOLDER="/a"', '-DALPHABET="ACGT"']
    header = "#define SIZE (2 * HALF)\n#define HALF 4\n#define UNUSED(x) x\n/* #undef HAS_FMA */"
    assert outer(header, *options) == OuterMacros(
        at_start=["ALPHABET", "HAS_FMA", "STEP", "_N", "_SINGLE"],
        at_end=["HALF", "HAS_FMA", "SIZE"],
    )


@pytest.mark.parametrize(
    ("header", "option", "reason"),
    [("", "-DSTEP(x)=x", "has parameters"), ("#define SIZE INT_MAX", "", "defined by INT_MAX")],
)
def test_a_macro_that_cannot_be_compared_leaves_no_hook(header, option, reason):
    with pytest.raises(Unhookable, match=reason):
        outer(header, option)
