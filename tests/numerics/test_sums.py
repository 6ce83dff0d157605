"""Long sums become integer reductions for a target, and stay right or fall back on other inputs."""

import numpy as np
import pytest
from numerics.kernels import EACH, kinds, port, prepare, uniform

from a3d.abi.interface import Interface, Status
from a3d.abi.tolerance import Tolerance
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.hls.analysis.reductions import find_users, reduction
from a3d.hls.directives import Directives
from a3d.hls.frontend.compile import read_kernel
from a3d.hls.ir.edit import add_preheaders
from a3d.hls.passes.order import GENERAL, run_passes
from a3d.numerics.expression import Expression
from a3d.numerics.flow import DataFlowGraph, Site, StatementKind
from a3d.numerics.sums.drift import compared_groups
from a3d.numerics.sums.extremes import with_extremes
from a3d.numerics.sums.loops import sum_loops, with_accumulators
from a3d.numerics.sums.scalars import is_plain
from a3d.numerics.sums.spelling import with_compound_assignments
from a3d.verification.offload.rounding import is_ieee

LONG = 400
START = "s_t s = s_t(0.0);"
ROUNDS = "for (int round = 0; round < 3; round++)"
# The recurrence keeps every group IEEE.
SHRINKING = f"""
    p_t p = p_t(1.0);
    do {{
      {START}
      SUM: {EACH} s += q_t(p * x[i]) * x[i];
      p = p * r_t(0.001);
      total = s;
    }} while (total > goal);
"""


def loaded(folder, body, ports="in x[], out total"):
    """A kernel of which only the text matters."""
    declared = "const int &n, const x_t x[9], total_t &total"
    groups = "".join(f"typedef a3d::float64 {name}_t;" for name in ("s", "x", "total", "a", "b"))
    text = f'{groups}\nextern "C" void kernel({declared}) {{\n{body}\n}}\n'
    interface = Interface(top="kernel", ports=[port(each, "float64") for each in ports.split(", ")])
    natives = dict.fromkeys(["s_t", "x_t", "total_t", "a_t", "b_t"], "float64")
    return PreparedKernel(folder, interface, natives, [], text=text)


def carried(prepared, label):
    """How the engine sees each value that a loop carries, but for its index."""
    folder = prepared.folder / "numerics"
    kernel = read_kernel(folder / "kernel.cpp", Interface.load(folder / "interface.json"))
    run_passes(GENERAL, kernel, Directives())
    (loop,) = (each for each in add_preheaders(kernel).loops if each.header.label == label)
    users = find_users(kernel)
    found = [reduction(loop, number, users) for number in range(len(loop.header.params))]
    assert found.count(None) == 1
    return {kind.op for kind in found if kind}


def test_a_shrinking_ieee_sum_becomes_integer_reductions(tmp_path):
    x = uniform(1, length=LONG)
    prepared = prepare(tmp_path, "in x[], in goal, out total", SHRINKING, [{"x": x, "goal": 1e-20}])
    formats = prepared.choose(has_target=True)
    assert formats.reordered == {"s_t"} and not is_ieee(formats)
    assert carried(prepared, "SUM") == {"add", "or", "ult"}

    for seed in range(2, 6):
        assert not prepared.offload(x=seed * uniform(seed, length=1000), goal=1e-18)
    assert prepared.offload(x=x, goal=1e-40) is Status.PRECISION
    assert prepared.offload(x=x * 1e4, goal=1) is Status.PRECISION
    assert prepared.offload(x=np.append(x, np.nan), goal=1) is Status.PRECISION
    # The application's sum and the hardware's may lie on either side of this.
    assert prepared.offload(x=x, goal=x @ x) is Status.PRECISION


def test_a_fixed_point_sum_is_checked_after_its_loop(tmp_path):
    body = f"{START} SUM: {EACH} s += x[i] * x[i] * x[i]; total = s * half_t(0.5);"
    x = uniform(1, 0.5, 1, LONG) * np.resize([1, -1], LONG)
    prepared = prepare(tmp_path, "in x[], out total", body, [{"x": x}])
    formats = prepared.choose(has_target=True, narrow_floats="never")
    assert kinds(formats)["s"] == "fixed" and len(formats.sums) == 1
    assert carried(prepared, "SUM") == {"add"}
    # Sorted terms take the partial sums far outside the group's range.
    assert not prepared.offload(x=np.sort(np.concatenate([2 * x, -2 * x, [1.5]])))
    assert prepared.offload(x=np.full(1000, 1.5)) is Status.OVERFLOW


@pytest.mark.ci
@pytest.mark.parametrize(
    ("native", "length", "options"),
    [
        ("float64", LONG, {"has_target": False}),
        ("float64", LONG, {"tolerance": Tolerance()}),
        ("float64", LONG, {"mode": "exact"}),
        ("float64", LONG, {"long_sum": 0}),
        ("float64", LONG, {"tolerance": 1e-13}),
        ("float64", 100, {}),
        ("float32", LONG, {}),
    ],
)
def test_other_sums_keep_the_applications_bits(tmp_path, native, length, options):
    call = {"x": uniform(1, length=length), "goal": 1e-9}
    prepared = prepare(tmp_path, "in x[], in goal, out total", SHRINKING, [call], native)
    assert is_ieee(prepared.choose(**{"has_target": True} | options))
    prepared.tolerance = Tolerance()
    assert not prepared.offload(x=uniform(2, length=LONG), goal=1e-9)


def logistic_map(residual):
    """It settles for a rate below 3, and is chaotic for 3.9."""
    return f"""
        for (int step = 0; step < steps; step++) {{
          {START} {EACH} s += x[i] * y[i];
          next_t next = q_t(rate * s) * d_t(one_t(1.0) - s);
          {residual}
          {EACH} y[i] = next;
        }}
    """


CHANGE = f"c_t c = c_t(0.0); {EACH} c += x[i] * a_t(a3d::fabs(e_t(next - y[i])));"


def settling(tmp_path, ports, residual, steps=48, before=""):
    x = uniform(1, 1, 2, LONG)
    call = {"x": x / x.sum(), "y": 0.3, "rate": 2.5, "steps": steps}
    ports = ", ".join(["in x[], in rate, in int steps, inout y[]", *ports])
    return prepare(tmp_path, ports, f"{before} {{ {logistic_map(residual)} }}", [call]), call


def test_a_sum_that_feeds_back_needs_a_residual_that_falls_in_every_call(tmp_path):
    prepared, call = settling(tmp_path, [], CHANGE)
    formats = prepared.choose(has_target=True)
    assert formats.reordered == {"s_t", "c_t"}
    assert [each.variable for each in formats.sums if each.convergence] == ["c"]

    assert not prepared.offload(**call | {"rate": 2.52, "steps": 50})
    # These have gained six digits, which is too few if the terms are squares.
    assert prepared.offload(**call | {"steps": 20}) is Status.PRECISION
    # Nine digits would do after a few steps, but not after a hundred.
    assert prepared.offload(**call | {"rate": 2.8, "steps": 100}) is Status.PRECISION
    assert prepared.offload(**call | {"rate": 3.9, "steps": 150}) is Status.PRECISION


@pytest.mark.ci
@pytest.mark.parametrize(
    ("result", "code"),
    [
        ("out change", "change = r_t(a3d::sqrt(c));"),
        ("out history[]", "history[step] = r_t(c * c) + h_t(1.0);"),
        ("inout count", "count += u_t(1.0); if (c < g_t(1e-30)) break;"),
    ],
)
def test_a_solver_that_shows_when_it_stopped_keeps_its_order(tmp_path, result, code):
    prepared, call = settling(tmp_path, [result], CHANGE + code, steps=42)
    assert "s_t" not in prepared.choose(has_target=True).reordered
    prepared.offload(**call | {"steps": 50})


@pytest.mark.ci
@pytest.mark.parametrize("before", ["for (int k = 0; k < 2; k++)", logistic_map(CHANGE)])
def test_several_solves_in_a_call_keep_their_order(tmp_path, before):
    prepared, _ = settling(tmp_path, [], CHANGE, before=before)
    assert "s_t" not in prepared.choose(has_target=True).reordered


@pytest.mark.ci
def test_a_sum_that_feeds_back_keeps_its_order_without_a_residual(tmp_path):
    x = uniform(1, 1, 2, LONG)
    call = {"x": x / x.sum(), "y": 0.3, "rate": 2.8, "steps": 60}
    prepared = prepare(
        tmp_path, "in x[], in rate, in int steps, inout y[]", logistic_map(""), [call]
    )
    assert is_ieee(prepared.choose(has_target=True))
    assert not prepared.offload(**call | {"rate": 3.9, "steps": 200})


@pytest.mark.parametrize(
    ("body", "loops"),
    [
        (f"{START} {ROUNDS} {EACH} s += x[i];", [0]),
        (f"{ROUNDS} {{ {START} {EACH} s -= x[i]; }}", [1]),
        (f"{START} {ROUNDS} {{ {EACH} s += x[i]; total = s; }}", [1]),
        (f"{START} {EACH} s += x[i]; {EACH} if (i) s += x[i]; else break;", [0, 1]),
        (f"{EACH} {{ if (i) goto next; total += x[i]; next:; }}", [0]),
        (f"{START} {EACH} {{ if (i) {{ a3d::fail(a3d::INDEX); return; }} s += x[i]; }}", [0]),
        (f"{EACH} {{ if (i) return; total += x[i]; }}", []),
        (f"{START} {EACH} {{ if (i) goto out; s += x[i]; }} out: total = s;", []),
        (f"{START} if (n) goto SUM; s = x[0]; SUM: {EACH} s += x[i];", []),
        (f"{START} {EACH} s += s * x[i];", []),
        (f"{START} {EACH} total = s += x[i];", []),
        (f"{START} for (int i = 0; s < x[0]; i++) s += x[i];", []),
        (f"{START} s_t &other = s; {EACH} s += other;", []),
        (f"int s = 0; {EACH} s += i;", []),
    ],
)
def test_a_sums_loop_is_the_outermost_that_never_reads_it(tmp_path, body, loops):
    kernel = loaded(tmp_path, body)
    assert ([each.loop for each in sum_loops(kernel)] if is_plain(kernel) else []) == loops


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("s = x[0] * x[1] + s;", "s += x[0] * x[1];"),
        ("if (n) s = s + x[0] - (x[1] - x[2]);", "if (n) { s += x[0]; s -= (x[1] - x[2]); }"),
        ("s = x[0] - x[1] + s + x[2];", "s += x[0] - x[1]; s += x[2];"),
        ("s = x[0] - s;", None),
        ("s = s + x[0] + s;", None),
        ("s = s * x[0] + x[1];", None),
        ("s = s + x[n++] + x[n];", None),
        ("s = s;", None),
    ],
)
def test_sums_get_one_spelling(tmp_path, before, after):
    kernel = loaded(tmp_path, f"{START} {before}")
    edited = with_compound_assignments(kernel.text.encode(), "kernel", kernel.groups)
    assert edited.decode() == kernel.text.replace(before, after or before)


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("s = a3d::fmax(s, x[i]);", "Largest"),
        ("s = a3d::fmin(x[i], s);", "Least"),
        ("if (x[i] > s) s = x[i];", "Largest"),
        ("if (s >= x[i]) { s = x[i]; }", "Least"),
        ("if (!(s > x[i])) { x_t value = x[i]; s = value; }", "Largest"),
        ("if (!(x[i] > s)) s = x[i];", "Least"),
        ("if (x[i] > s) s = x[0];", None),
        ("if (x[i] != s) s = x[i];", None),
        ("if (x[i] > s) s = x[i]; else total = x[i];", None),
        ("if (x[i] > s) { total = x[i]; s = x[i]; }", None),
        ("if (x[i] > s) { float value = x[i]; s = value; }", None),
        ("if (x[i++] > s) s = x[i++];", None),
        ("s = a3d::fmax(s, s * x[i]);", None),
        ("{ s = a3d::fmax(s, x[i]); s = a3d::fmin(s, x[0]); }", None),
    ],
)
def test_a_loop_that_only_keeps_an_extreme_is_recognised(tmp_path, statement, kind):
    kernel = loaded(tmp_path, f"{START} {EACH} {statement}")
    edited = with_extremes(kernel.text.encode(), "kernel", kernel.groups, ["s"]).decode()
    if kind:
        assert f"a3d::{kind}<s_t>" in edited and f"{EACH} s_{kind.lower()}.offer(x[i]);" in edited
    else:
        assert edited == kernel.text


@pytest.mark.parametrize("native", ["float32", pytest.param("float64", marks=pytest.mark.ci)])
def test_extremes_are_integer_reductions_with_the_applications_bits(tmp_path, native):
    body = f"""
        low = x[0]; high = x[0];
        SUM: {EACH} {{ low = a3d::fmin(low, x[i]); if (x[i] > high) high = x[i]; }}
    """
    prepared = prepare(tmp_path, "in x[], out low, out high", body, [{"x": uniform(1)}], native)
    formats = prepared.choose(has_target=True)
    assert sorted(formats.extremes) == ["high", "low"] and is_ieee(formats)
    assert carried(prepared, "SUM") == {"or", "ult"}

    prepared.tolerance = Tolerance()
    draw = np.random.default_rng(1)
    for _ in range(12):
        x = (uniform(draw) + draw.integers(-2, 3)) * 2 ** draw.uniform(-140, 120)
        assert not prepared.offload(x=np.append(x, draw.choice([0, np.inf, -np.inf, x[0]])))
    assert prepared.offload(x=np.append(uniform(2), np.nan)) is Status.PRECISION
    assert prepared.offload(x=np.resize([-0.0, 0.0], 100)) is Status.PRECISION


def test_accumulators_nest_as_their_loops_do(tmp_path):
    body = "s_t s; for(;;){s+=x[0];}for(;;)for(;;){total=s;a_t a,b;for(;;){a+=s;b+=s;}}"
    kernel = loaded(tmp_path, body)
    edited = with_accumulators(
        kernel.text.encode(), "kernel", dict.fromkeys(sum_loops(kernel), "T")
    )
    assert "".join(edited.decode().split()).endswith(
        "{Ts_sum(s);for(;;){s_sum+=x[0];}s_sum.store(s);}"
        "for(;;)for(;;){total=s;a_ta,b;{Ta_sum(a);{Tb_sum(b);"
        "for(;;){a_sum+=s;b_sum+=s;}b_sum.store(b);}a_sum.store(a);}}}"
    )


def site(kind, target, code):
    groups = ["s_t", "x_t", "a_t"]
    items = [groups.index(f"{word}_t") if len(word) == 1 else word for word in code.split()]
    return Site(
        StatementKind[kind], target and f"{target}_t", Expression.from_postfix(items, groups)
    )


@pytest.mark.parametrize(
    ("term", "a", "decision", "more", "port", "compared"),
    [
        ("x", "s sqrt", "a x compare", "", "out int k", {"a_t"}),
        ("x", "s x sub", "x x compare", "", "out int k", set()),
        ("x", "s x sub", "a x compare", "", "out total", None),
        ("x", "s sqrt", "a floor", "", "out total", None),
        ("x", "s sqrt", "a x compare", "s -= x[0];", "out total", None),
        ("x a mul", "s sqrt", "a x compare", "", "out total", {"a_t"}),
        ("x a mul", "s sqrt", "a x compare", "", "out int k", None),
        ("x a mul", "s sqrt", "a x compare", "", "out count", None),
    ],
)
def test_only_comparisons_of_steady_values_may_drift(
    tmp_path, term, a, decision, more, port, compared
):
    kernel = loaded(tmp_path, f"{START} {EACH} s += x[i]; {more}", f"in x[], {port}")
    sites = [site("ACCUMULATE", "s", term), site("ASSIGN", "a", a), site("DECIDE", "", decision)]
    sites.append(site("ASSIGN", "total", "s"))
    assert compared_groups(kernel, DataFlowGraph(sites), sum_loops(kernel)) == compared


@pytest.mark.ci
def test_a_sum_beside_a_decision_on_an_elementary_function_is_order_free(tmp_path):
    body = f"""
        {START}
        {EACH} {{
          p_t p = one_t(1.0);
          {ROUNDS} p = p * e_t(a3d::exp(x[i]));
          if (p > goal) s += p;
        }}
        total = s;
    """
    call = {"x": uniform(1, length=1000), "goal": 1.1}
    prepared = prepare(tmp_path, "in x[], in goal, out total", body, [call])
    formats = prepared.choose(has_target=True)
    assert formats.groups["p_t"].running_error and formats.reordered == {"s_t"}
    assert not prepared.offload(x=uniform(2, length=700), goal=0.5)
    assert not prepared.offload(x=uniform(2, length=700), goal=100)
