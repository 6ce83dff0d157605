"""In exact arithmetic without the C library's own bits, no decision turns on the last bit of an elementary function."""

import math
import shutil

import numpy as np
import pytest
from arithmetic.elementary import needs_followed_library
from hls.bench import Bench
from numerics.kernels import EACH, prepare, uniform

from a3d.abi.interface import Status
from a3d.abi.library import compile_kernel
from a3d.arithmetic.headers import ac_include_flags
from a3d.hls.directives import Directives
from a3d.numerics.c_library import distant_functions
from a3d.support.errors import CheckFailed

OTHER_LIBRARY = {"tolerance": 0, "same_library": False}
LEVELS = f"""{EACH} {{
  level[i] = a3d::to_int<int>(f_t(a3d::floor(q_t(l_t(a3d::log(x[i])) / base_t({math.log(3)!r})))));
  digits[i] = a3d::to_int<int>(d_t(a3d::log10(x[i]))) + a3d::to_int<int>(b_t(a3d::log2(x[i])));
}}"""


@pytest.mark.parametrize("native", ["float64", "float32"])
def test_exact_results_may_be_ties_and_others_may_not(tmp_path, native):
    x = np.append(np.floor(uniform(1, 30, 80)), [1, 8, 1000])
    prepared = prepare(
        tmp_path, "in x[], out int level[], out int digits[]", LEVELS, [{"x": x}], native
    )
    formats = prepared.choose(**OTHER_LIBRARY)
    assert not formats.fallbacks
    assert (
        formats.groups["x_t"].running_error is None
        and formats.groups["q_t"].running_error == "carried"
    )
    assert not prepared.offload(x=np.append(x, [100, 1024]))
    for power in (3, 243):
        assert prepared.offload(x=np.append(x, power)) is Status.PRECISION


def test_the_bound_follows_sums_and_memory(tmp_path):
    body = f"""s_t s = s_t(0.0);
    {EACH} {{ w[i] = a3d::exp(x[i]); s += c_t(a3d::cos(x[i])); }}
    {EACH} count += w[i] > level;
    count += s > total;"""
    ports = "in x[], in level, in total, inout w[], inout int count"
    prepared = prepare(tmp_path, ports, body, [{"x": uniform(1), "level": 1.1, "total": 3}])
    formats = prepared.choose(**OTHER_LIBRARY)
    assert formats.groups["w_t"].running_error.checked

    x = uniform(2)
    total, level = sum(map(math.cos, x)), math.exp(x[7])
    for shift, status in [(1e-15, Status.PRECISION), (1e-9, 0)]:
        values = prepared.run("formatted.so", {"x": x, "level": level * (1 + shift), "total": 3})
        assert values.status == status
        assert (
            prepared.run(
                "formatted.so", {"x": x, "level": 1.1, "total": total * (1 + shift)}
            ).status
            == status
        )

    flags = ["-O0", "-DA3D_AC_TYPES", *ac_include_flags()]
    compile_kernel(tmp_path / "numerics" / "kernel.cpp", "kernel", tmp_path / "ac.so", flags)
    assert prepared.run("ac.so", {"x": x, "level": level, "total": 3}).status is Status.PRECISION


MAGNIFIED = {
    "port": ("inout w[]", "", "w[i]"),
    "scalar port": ("inout w", "", "w"),
    "local array": ("in unused", "static w_t w[1000];", "w[i]"),
}


def magnifying(folder, storage):
    """Each round doubles the error of `exp` and leaves the value near 1, through memory."""
    port, local, w = MAGNIFIED[storage]
    body = f"""{local}
    {EACH} {{
      {w} = a3d::exp(x[i]);
      for (int round = 0; round < rounds; round++) {{ {w} += {w}; {w} -= first[i]; }}
      above[i] = {w} > level;
    }}"""
    ports = f"in int rounds, in x[], in first[], in level, {port}, out int above[]"
    x = uniform(1, -0.1, 0.1)
    inputs = {"x": x, "first": [math.exp(each) for each in x], "level": 1.0, "rounds": 3}
    return prepare(folder, ports, body, [inputs]), inputs


@pytest.mark.parametrize("storage", MAGNIFIED)
def test_the_bound_grows_with_each_pass_through_memory(tmp_path, storage):
    prepared, inputs = magnifying(tmp_path, storage)
    prepared.choose(**OTHER_LIBRARY)
    # After 30 rounds a last place has become 2e-7, and any fixed allowance has long been passed.
    near = inputs | {"level": inputs["first"][7] + 1e-8}
    assert not prepared.run("formatted.so", near).status
    assert prepared.run("formatted.so", near | {"rounds": 30}).status is Status.PRECISION
    # That is too much for a result, even where the decision is clear.
    status = prepared.run("formatted.so", inputs | {"rounds": 30}).status
    assert status == (0 if storage == "local array" else Status.PRECISION)


def test_a_bound_for_each_element_in_verilog_and_on_ac_types(tmp_path, technology):
    prepared, inputs = magnifying(tmp_path, "port")
    prepared.choose(**OTHER_LIBRARY)
    near = inputs | {"n": 8, "level": inputs["first"][7] + 1e-8}
    calls, statuses = [near, near | {"rounds": 30}], [0, Status.PRECISION]

    folder = tmp_path / "numerics"
    flags = ["-O0", "-DA3D_AC_TYPES", *ac_include_flags()]
    compile_kernel(folder / "kernel.cpp", "kernel", tmp_path / "ac.so", flags)
    assert [prepared.run("ac.so", call).status for call in calls] == statuses

    shutil.rmtree(folder / "calls")
    source = (folder / "kernel.cpp").read_text()
    bench = Bench(folder, source, prepared.interface, [prepared.image(call) for call in calls])
    assert [outcome.status for outcome in bench.expected] == statuses
    bench.analyse()
    bench.check_verilog(Directives(), technology)


def test_every_function_bounds_the_effect_of_its_arguments_last_bit(tmp_path):
    """A tie with what the C library gives for a neighbouring argument must be seen, and a clear gap must pass."""
    unary = "sin cos tan asin acos atan exp exp2 log log2 log10 sinh cosh tanh"
    unary += " expm1 log1p cbrt erf erfc asinh atanh sqrt"
    calls = {name: f"a3d::{name}(e)" for name in unary.split()}
    calls |= {name: f"a3d::{name}(e, y)" for name in ("pow", "atan2", "hypot")}
    cases = " ".join(f"if (op == {op}) r = {call};" for op, call in enumerate(calls.values()))
    body = f"e_t e = k_t(1024.0) * d_t(t_t(a3d::exp(x)) - one_t(1.0)); r_t r = e; {cases} above = r > limit;"
    prepared = prepare(
        tmp_path, "in int op, in x, in y, in limit, out int above", body, [{"x": 5e-4, "y": 0.7}]
    )
    prepared.choose(**OTHER_LIBRARY)
    for op, name in enumerate(calls):
        for x in uniform(op, 1e-4, 9e-4, 3):
            neighbour = 1024 * (math.nextafter(math.exp(x), 2) - 1)
            limit = getattr(math, name)(neighbour, *[0.7] * ("," in calls[name]))
            assert prepared.offload(op=op, x=x, y=0.7, limit=limit) is Status.PRECISION, name
            assert not prepared.offload(op=op, x=x, y=0.7, limit=limit + 1e-9), name


def test_a_test_for_a_nan_is_a_decision(tmp_path):
    body = "outside = a3d::is_nan(r_t(a3d::sqrt(d_t(limit - e_t(a3d::exp(x))))));"
    prepared = prepare(tmp_path, "in x, in limit, out int outside", body, [{"x": 0.3, "limit": 2}])
    prepared.choose(**OTHER_LIBRARY)
    assert not prepared.offload(x=0.3, limit=1.5)
    assert prepared.offload(x=0.3, limit=math.exp(0.3)) is Status.PRECISION


def test_a_kernel_whose_every_call_has_such_a_tie_is_refused(tmp_path):
    body = "same = a_t(a3d::exp(x)) == b_t(a3d::exp(y));"
    prepared = prepare(tmp_path, "in x, in y, out int same", body, [{"x": 0.3, "y": 0.3}])
    with pytest.raises(
        CheckFailed, match="a decision or a result turns on the last bit of an elementary function"
    ):
        prepared.choose(**OTHER_LIBRARY)


SINE_MAP = """p_t p = p_t(0.3);
  for (int step = 0; step < 200; step++) p = rate * s_t(a3d::sin(p)) + h_t(0.125);"""


@pytest.mark.parametrize(
    ("rate", "status"), [(0.3, Status.PRECISION), pytest.param(2, 0, marks=needs_followed_library)]
)
def test_a_recurrence_does_not_magnify_a_last_bit_unnoticed(tmp_path, rate, status):
    """The map is chaotic for a rate of 3. For 2 its bound grows too, so it gets the library's bits."""
    prepared = prepare(tmp_path, "in rate, out y", f"{SINE_MAP} y = p;", [{"rate": rate}])
    prepared.choose()
    assert not prepared.offload(rate=0.4)
    assert prepared.offload(rate=3) == status


@pytest.mark.parametrize(
    ("step", "is_watched"),
    [
        ("p = p * e_t(a3d::exp(r_t(a3d::sqrt(l_t(a3d::log(x[i]))))));", False),
        ("p = p * q_t(p * e_t(a3d::exp(x[i])));", True),
        ("p = x[i] / d_t(x[i] - c_t(a3d::cos(x[i])));", True),
    ],
)
def test_a_plain_product_needs_no_bound(tmp_path, step, is_watched):
    body = f"p_t p = p_t(0.01); for (int i = 0; i < 3; i++) {step} y = p;"
    prepared = prepare(tmp_path, "in x[], out y", body, [{"x": uniform(1, 2, 3)}])
    formats = prepared.choose(mode="exact")
    assert bool(formats.groups["y_t"].running_error) == is_watched


def test_a_float_result_may_use_the_tolerance_for_its_bound(tmp_path):
    body = f"p_t p = p_t(1.0); {EACH} {{ p = p * e_t(a3d::exp(x[i])); y[i] = p; }}"
    prepared = prepare(tmp_path, "in x[], out y[]", body, [{"x": uniform(1) / 9}], "float32")
    prepared.choose(tolerance=1e-3, same_library=False)
    assert not prepared.offload(x=uniform(2) / 9)


def test_a_result_that_is_added_to_has_that_guard_too(tmp_path):
    prepared = prepare(tmp_path, "in rate, inout y[]", f"{SINE_MAP} y[0] += p;", [{"rate": 0.3}])
    prepared.choose(same_library=False)
    assert not prepared.offload(rate=0.4)
    assert prepared.offload(rate=3) is Status.PRECISION


@needs_followed_library
def test_the_functions_that_are_far_from_the_librarys_are_known():
    assert distant_functions(["exp", "tanh"], ["float64"]) == ["tanh"]
