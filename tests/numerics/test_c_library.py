"""Elementary functions get the C library's own bits, where that library is the one that a3d can follow."""

import math

import numpy as np
import pytest
from arithmetic.elementary import needs_followed_library
from numerics.kernels import EACH, prepare, uniform

from a3d.abi.interface import Status
from a3d.support import process

pytestmark = needs_followed_library
LEVELS = f"""{EACH}
  level[i] = a3d::to_int<int>(f_t(a3d::floor(q_t(l_t(a3d::log(x[i])) / base_t({math.log(3)!r})))));"""
PORTS = "in x[], out int level[]"
POWERS = 3.0 ** np.arange(1, 13)


def followed(formats):
    """Beside `exp`, which is always there."""
    return [each.symbol for each in formats.library_functions[1:]]


@pytest.mark.parametrize(("native", "symbol"), [("float64", "log"), ("float32", "logf")])
def test_a_tie_is_decided_as_the_application_decides_it(tmp_path, native, symbol):
    prepared = prepare(tmp_path, PORTS, LEVELS, [{"x": uniform(1, 1, 80)}], native)
    formats = prepared.choose(tolerance=0)
    assert followed(formats) == [symbol]
    assert not any(group.running_error for group in formats.groups.values())
    assert not prepared.offload(x=np.append(uniform(2, 1, 80), POWERS))


def test_a_tolerance_takes_the_larger_functions_only_to_save_fallbacks(tmp_path):
    for name, extra, expected in [("plain", [], []), ("ties", POWERS, ["log"])]:
        x = np.append(uniform(1, 1, 80), extra)
        formats = prepare(tmp_path / name, PORTS, LEVELS, [{"x": x}]).choose(mode="exact")
        assert (followed(formats), formats.fallbacks) == (expected, {})


def test_only_what_depends_on_another_function_keeps_a_bound(tmp_path, other_library, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", other_library)
    body = "first = e_t(a3d::exp(x)) > limit; second = a_t(a3d::log(x)) > limit;"
    ports = "in x, in limit, out int first, out int second"
    prepared = prepare(tmp_path, ports, body, [{"x": 0.3, "limit": 2}])
    formats = prepared.choose(tolerance=0)
    assert [name for name, group in formats.groups.items() if group.running_error] == ["a_t"]
    assert not prepared.offload(x=0.3, limit=math.exp(0.3))
    assert prepared.offload(x=0.3, limit=math.log(0.3)) is Status.PRECISION


@pytest.fixture
def other_library(tmp_path):
    """A library whose `log` is nearly always correctly rounded, which glibc's is less often."""
    source = "#include <math.h>\ndouble log(double x) { return logl(x); }"
    command = ["clang", "-shared", "-fPIC", "-xc", "-", "-lm", "-o", tmp_path / "other.so"]
    process.run(command, stdin=source)
    return str(tmp_path / "other.so")


def test_another_library_is_not_followed(tmp_path, other_library, monkeypatch):
    prepared = prepare(tmp_path, PORTS, LEVELS, [{"x": uniform(1, 1, 80)}])
    prepared.choose(tolerance=0)
    assert not prepared.offload(x=uniform(2, 1, 80))

    monkeypatch.setenv("LD_PRELOAD", other_library)
    assert prepared.offload(x=uniform(2, 1, 80)) is Status.PRECISION
    formats = prepared.choose(tolerance=0)
    assert not followed(formats)
    assert formats.groups["q_t"].running_error
    assert not prepared.offload(x=uniform(2, 1, 80))


def test_a_library_that_runs_without_fused_operations_is_noticed(tmp_path, monkeypatch):
    """It changes only a handful of all the results of `logf`."""
    prepared = prepare(tmp_path, PORTS, LEVELS, [{"x": uniform(1, 1, 80)}], "float32")
    prepared.choose(tolerance=0)
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4")
    assert prepared.offload(x=uniform(2, 1, 80)) is Status.PRECISION
    assert not prepared.choose(tolerance=0).library_functions


def test_angles_beyond_the_librarys_first_reduction_get_the_other_functions(tmp_path):
    prepared = prepare(tmp_path, "in x, out y", "y = a3d::sin(x);", [{"x": 5e8}])
    formats = prepared.choose(tolerance=0)
    assert (formats.library_functions, formats.fallbacks) == ([], {})
