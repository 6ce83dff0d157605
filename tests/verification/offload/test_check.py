"""The application check of one real kernel, which falls back in some calls and uses an elementary function."""

import shutil

import pytest
from arithmetic.elementary import needs_followed_library
from extraction.extraction import Extraction

from a3d.abi.tolerance import Tolerance
from a3d.numerics import stage as numerics
from a3d.numerics.settings import NumericsSettings
from a3d.verification.offload.check import Checker

PROGRAM = r"""
#include <math.h>
#include <stdio.h>

double kernel(double x, int verbose) {
  if (verbose && puts("working") < 0) return 0;
  return exp(x) * 0.25;
}

int main(void) {
  double x = 1;
  for (int call = 0; call < 30 || x > 0.5; call++) x = kernel(x, call == 5 || call == 6);
  printf("%.17g\n", x);
}
"""


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    done = Extraction(tmp_path_factory.mktemp("check"), {"main.c": PROGRAM})
    done.run("deps", "snapshot", "harness", "prepare")
    choose_formats(done.folder, same_library=False)
    return done


def choose_formats(folder, same_library):
    numerics.run(
        folder / "prepare",
        Tolerance(),
        NumericsSettings(),
        folder / "numerics",
        same_library=same_library,
    )


def checked(exact, scratch, factor="0.25", same_library=False):
    """The check of a kernel whose factor has been changed behind the back of the numerics stage."""
    folder = shutil.copytree(exact.folder, scratch / "kernel")
    if same_library:
        choose_formats(folder, same_library)
    source = folder / "numerics/kernel.cpp"
    assert source.read_text().count("0.25") == 1
    source.write_text(source.read_text().replace("0.25", factor))
    return Checker(exact.app, [(exact.kernel, folder)], scratch).check_formats()


def test_fallbacks_and_the_time_of_the_host_are_measured(exact, tmp_path):
    found = checked(exact, tmp_path)
    (calls,) = found.calls.values()
    assert found.comparison.agrees
    assert (calls.total, calls.fallbacks) == (30, 2)
    assert calls.fallback_causes == ["the call takes a path that only the original code has"]
    assert min(calls.host_seconds, calls.fallback_seconds) > 0


@pytest.mark.parametrize(
    ("factor", "agrees"), [("0.2500000000000001", True), ("0.250000000001", False)]
)
def test_elementary_functions_excuse_a_difference_at_rounding_level_only(
    exact, tmp_path, factor, agrees
):
    comparison = checked(exact, tmp_path, factor).comparison
    assert (comparison.agrees, comparison.rounding) == (agrees, 2**-40)


@needs_followed_library
def test_functions_with_the_librarys_bits_excuse_nothing(exact, tmp_path):
    comparison = checked(exact, tmp_path, "0.2500000000000001", same_library=True).comparison
    assert (comparison.agrees, comparison.rounding) == (False, None)


def test_an_iteration_that_no_longer_converges_is_stopped(exact, tmp_path):
    assert (
        "does not end after 1,300 calls of kernel"
        in checked(exact, tmp_path, "0.35").comparison.difference
    )
