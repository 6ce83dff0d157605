"""A force loop with a half neighbour list runs on many cores, and stays right or falls back."""

from pathlib import Path

import numpy as np
import pytest
from extraction.extraction import Extraction
from flow.answers.trial import wrong_words
from hls.bench import Bench
from numerics.kernels import EACH, kinds, prepare
from numerics.test_sums import loaded
from system import rig

from a3d.abi.image import write_image
from a3d.abi.interface import Interface, Status
from a3d.abi.library import compile_kernel, run_library
from a3d.abi.tolerance import Tolerance
from a3d.arithmetic.headers import ac_include_flags
from a3d.hls import engine
from a3d.numerics import convert, stage
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.sums.loops import element_sum_loops
from a3d.numerics.sums.scatters import scatter_loops
from a3d.technology.board import load_board
from a3d.technology.model import of_board
from a3d.technology.settings import TechnologySettings
from a3d.verification.offload.check import Checker

ATOMS, NEIGHBOURS = 200, 5
PORTS = (
    "in int tally, in int f_index[], in int first[], in int neighbour[], in x[], in charge,"
    " inout f[], inout flat[], inout energy, inout coulomb, inout virial[]"
)
FORCES = """
    using a3d::at;
    e_t e = e_t(0.0);
    ATOMS: EACH {
      for (int k = first[i]; k < first[i + 1]; k++) {
        int j = neighbour[k];
        push_t push = x[i] * x[j];
        f[at(f_index[i], n)] += push;
        f[at(f_index[j], n)] -= push;
        flat[at(f_index[j], n)] -= charge * push;
        if (tally != 0) e = push * push;
        if (tally > 0) {
          energy += e;
          coulomb += charge;
        }
      }
    }
    if (tally != 0) {
      VIRIAL: EACH {
        virial[0] += f[at(f_index[i], n)] * x[i];
        virial[1] -= x[i] * x[i];
      }
    }
""".replace("EACH", EACH)


def padded(values):
    return np.pad(values, (0, ATOMS * NEIGHBOURS - len(values)))


def system(seed, **changes):
    random = np.random.default_rng(seed)
    return {
        "n": ATOMS,
        "tally": 1,
        "f_index": padded(np.arange(ATOMS)),
        "first": padded(np.arange(ATOMS + 1) * NEIGHBOURS),
        "neighbour": random.integers(ATOMS, size=ATOMS * NEIGHBOURS),
        "x": padded(random.uniform(0.5, 1, ATOMS)),
        "f": padded(random.uniform(0.5, 1, ATOMS)),
    } | changes


def changed(values, index, value):
    values = values.copy()
    values[index] = value
    return values


def wrapping():
    """Every pair pushes atom 0 up and atom 1 down, so the sum of all elements shows nothing."""
    rows = padded(changed(np.zeros(ATOMS), 1, 1))
    return system(2, tally=0, f_index=rows, neighbour=1, x=padded(np.ones(ATOMS)))


def forces(folder, **options):
    prepared = prepare(folder, PORTS, FORCES, [system(1)])
    options = {"tolerance": Tolerance(relative=1e-4, absolute=1e-5), "has_target": True} | options
    return prepared, prepared.choose(narrow_floats="never", **options)


def serial_reasons(folder):
    interface = Interface.load(folder / "interface.json")
    analysis = engine.analyse(
        folder / "kernel.cpp", interface, folder / "calls", folder / "analysis", for_card=True
    )
    return {loop.label: loop.serial_because for loop in analysis.loops}


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    return forces(tmp_path_factory.mktemp("forces"))


def test_the_engine_can_share_the_loops(chosen):
    prepared, formats = chosen
    assert [each.array for each in formats.scatters] == ["f", "flat"]
    assert kinds(formats)["coulomb"] == kinds(formats)["flat"] == "zero"
    reasons = serial_reasons(prepared.folder / "numerics")
    assert (reasons["ATOMS"], reasons["VIRIAL"]) == ("", "")


def test_unseen_systems_are_right(chosen):
    prepared, _ = chosen
    for seed in (2, 3):
        assert not prepared.offload(**system(seed))
    assert not prepared.offload(**system(4, energy=3.0, virial=padded([2.0, -7.0])))


def test_elements_that_wrap_in_opposite_directions_raise_the_status(chosen):
    prepared, formats = chosen
    assert 2 * formats.groups["f_t"].limit < ATOMS * NEIGHBOURS
    assert prepared.offload(**wrapping()) is Status.OVERFLOW


def test_an_elements_start_counts(chosen):
    prepared, formats = chosen
    call = system(2, tally=0)
    for start in (formats.groups["f_t"].limit - 0.01, np.nan, 1e30, -0.0):
        assert prepared.offload(**call | {"f": changed(call["f"], 7, start)}) is Status.OVERFLOW


def test_what_gets_no_term_may_hold_anything(chosen):
    prepared, _ = chosen
    call = system(2, tally=0, energy=1e30, coulomb=5.0)
    call["f"][7], call["f_index"][7] = 1e30, 8
    assert not prepared.offload(**call)
    assert prepared.offload(**call | {"tally": 1, "coulomb": 0}) is Status.OVERFLOW
    assert prepared.offload(**call | {"tally": 1, "energy": 0}) is Status.PRECISION


def test_terms_keep_their_guards(chosen):
    prepared, _ = chosen
    call = system(2)
    assert prepared.offload(**call | {"x": changed(call["x"], 7, 1e-7)}) is Status.PRECISION
    assert prepared.offload(**call | {"charge": 1.0, "tally": 0}) is Status.PRECISION
    assert prepared.offload(**call | {"flat": 1.0}) is Status.PRECISION


def test_a_tiny_term_is_taken_only_where_every_element_is_far_above_it(tmp_path):
    random = np.random.default_rng(1)
    call = {"to": random.integers(50, size=1000), "x": random.uniform(0.5, 1, 1000)}
    body = f"{EACH} bins[to[i]] += x[i] * x[i] * x[i];"
    prepared = prepare(tmp_path, "in int to[], in x[], inout bins[]", body, [call])
    formats = prepared.choose(has_target=True, narrow_floats="never")
    tiny = 2.0 ** (formats.groups["bins_t"].least / 3 - 1)
    assert formats.scatters

    call["x"][0] = tiny
    assert not prepared.offload(**call)
    call["to"][0] = 60  # Now it is that element's only term.
    assert prepared.offload(**call) is Status.PRECISION


def test_a_later_loop_answers_for_an_earlier_loops_tiny_term(tmp_path):
    random = np.random.default_rng(1)
    call = {name: random.integers(50, size=1000) for name in ("to", "later")}
    call["x"], call["y"] = random.uniform(0.5, 1, (2, 1000))
    body = f"""
        {EACH} bins[to[i]] += x[i] * x[i] * x[i];
        {EACH} bins[later[i]] += y[i] * y[i] * y[i];"""
    ports = "in int to[], in int later[], in x[], in y[], inout bins[]"
    prepared = prepare(tmp_path, ports, body, [call])
    formats = prepared.choose(has_target=True, narrow_floats="never")
    least_factor = 2.0 ** (formats.groups["bins_t"].least / 3)
    assert len({each.loop for each in formats.scatters}) == 2

    # An element whose only term is small, but not tiny, is right until there is a tiny one.
    call["later"][0], call["y"][0] = 60, 2 * least_factor
    assert not prepared.offload(**call)
    call["x"][0] = least_factor / 2
    assert prepared.offload(**call) is Status.PRECISION


@pytest.mark.ci
def test_ac_types_give_the_same_bits_and_statuses(chosen, tmp_path):
    prepared, formats = chosen
    folder = prepared.folder / "numerics"
    interface = Interface.load(folder / "interface.json")
    inputs = [tmp_path / "usual.in", tmp_path / "wrapping.in"]
    for path, call in zip(inputs, [system(2), wrapping()], strict=True):
        write_image(
            path, interface, formats.hardware_image(prepared.interface, prepared.image(call))
        )
    flags = ["-DA3D_AC_TYPES", *ac_include_flags()]
    library = compile_kernel(folder / "kernel.cpp", "kernel", tmp_path / "ac.so", flags)
    usual, wrapped = run_library(library, interface, inputs)
    (expected,) = run_library(prepared.folder / convert.FORMATTED, interface, inputs[:1])
    assert (usual.status, wrapped.status) == (0, Status.OVERFLOW)
    np.testing.assert_equal(usual.image, expected.image)


@pytest.mark.ci
def test_workers_on_a_card_give_the_same_bits_and_statuses(chosen, tmp_path):
    prepared, formats = chosen
    folder = prepared.folder / "numerics"
    calls = [system(2), system(3, tally=0), wrapping(), system(4)]
    images = [formats.hardware_image(prepared.interface, prepared.image(each)) for each in calls]
    # The bench keeps its own copy of the kernel, so the formats go into the text.
    source = (folder / "kernel.cpp").read_text().replace('#define A3D_FORMATS "formats.h"', "")
    source = source.replace("#include A3D_FORMATS", formats.header()).replace(
        "#ifdef A3D_FORMATS", "#if 1"
    )
    bench = Bench(tmp_path, source, Interface.load(folder / "interface.json"), images)
    bench.info = bench.analyse(for_card=True)
    technology = of_board(load_board("u250"), TechnologySettings())
    loops = ["OPEN_LEDGER", "ATOMS", "CLOSE_LEDGER", "VIRIAL"]
    part = rig.part_of(bench, technology, tmp_path / "design", 3, parallel=loops)
    card = rig.simulated(technology.board, [part], tmp_path)
    assert rig.statuses(card, bench) == [0, 0, Status.OVERFLOW, 0]


@pytest.mark.ci
def test_a_whole_application_is_right_on_unseen_seeds(tmp_path):
    text = Path(__file__).with_name("molecules.c").read_text()
    extraction = Extraction(tmp_path, {"main.c": text}).prepare()
    kernel, folder = extraction.kernel, extraction.folder / "numerics"
    tolerance = Tolerance(relative=1e-4, absolute=1e-6)
    prepared = extraction.folder / "prepare"
    formats = stage.run(prepared, tolerance, NumericsSettings(), folder, has_target=True)
    assert len(formats.scatters) == 2
    reasons = serial_reasons(folder)
    assert (reasons["LOOP_I"], reasons["LOOP_I_2"]) == ("", "")

    hooks = Checker(extraction.app, [(kernel, extraction.folder)], tmp_path / "check").hooks
    library = convert.native_library(folder, None, tmp_path)
    original = extraction.app.variant(tmp_path / "original")
    for command in ("./app 2", "./app 3"):
        session = hooks.session(tmp_path / "unseen", {kernel.slug: library})
        printed = hooks.variant.run(command, session.environment).stdout
        assert not wrong_words(printed, original.run(command).stdout, 1e-4)
        counters = session.counters(kernel.slug)
        assert counters.offloaded == counters.calls == 8


@pytest.mark.ci
def test_a_zero_that_rounding_may_have_made_raises_the_status(tmp_path):
    random = np.random.default_rng(1)
    call = {"to": random.integers(50, size=1000), "x": random.uniform(0.5, 1, 1000)}
    body = f"{EACH} bins[to[i]] += x[i] * x[i] * x[i];"
    prepared = prepare(tmp_path, "in int to[], in x[], inout bins[]", body, [call])
    formats = prepared.choose(has_target=True, narrow_floats="never")
    assert formats.scatters and "TRUE_ZERO" in formats.groups["bins_t"].traits

    call["to"][:2] = 60
    assert not prepared.offload(**call)
    call["x"][:2] = 0
    assert not prepared.offload(**call)
    assert prepared.offload(**call, bins=changed(np.zeros(1000), 60, -0.0)) is Status.OVERFLOW
    call["x"][:2] = 0.7, -0.7 - 1e-15
    assert prepared.offload(**call) is Status.PRECISION


@pytest.mark.ci
@pytest.mark.parametrize("options", [{"has_target": False}, {"long_sum": 0}])
def test_other_runs_keep_the_loops_text(tmp_path, options):
    prepared, formats = forces(tmp_path, **options)
    assert not formats.scatters and not formats.sums
    assert "ledger" not in (prepared.folder / "numerics" / "kernel.cpp").read_text()


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (f"{EACH} a[to[i]] += x[i];", [(0, "9")]),
        (f"{EACH} {{ int j; j = to[i] & 7; a[at(a_index[j], n)] -= x[i]; }}", [(0, "n")]),
        (f"{EACH} a[a3d::to_int<int>(total)] += x[i];", [(0, "9")]),
        (f"{EACH} {{ int m = i + 1; a[at(to[i], m)] += x[i]; }}", [(0, "9")]),
        (f"while (n) {{ {EACH} a[to[i]] += x[i]; total = a[0]; }}", [(1, "9")]),
        (f"{EACH} a[a_index[i] + 1] += x[to[i]];", []),
        (f"{EACH} a[to[i]] += a[i];", []),
        (f"{EACH} total = a[to[i]] += x[i];", []),
        (f"{EACH} a[to[i]] *= x[i];", []),
        (f"{EACH} a[to[i++]] += x[i];", []),
        (f"{EACH} {{ if (i) return; a[to[i]] += x[i]; }}", []),
    ],
)
def test_a_scatter_only_adds_at_places_that_data_decide(tmp_path, body, found):
    loops = scatter_loops(loaded(tmp_path, f"a_t a[9]; {body}"))
    assert [(each.loop, each.count) for each in loops] == found


@pytest.mark.parametrize(
    ("statements", "found"),
    [
        ("a[0] += x[i]; a[2] -= x[i]; a[0] += x[0];", ["a[0]", "a[2]"]),
        ("a[0] += x[i]; a[i] += x[i];", []),
        ("a[8] += x[i]; a[010] += x[i];", []),
        ("a[0] += a[1];", []),
    ],
)
def test_elements_are_scalars_if_all_indices_are_literals(tmp_path, statements, found):
    loops = element_sum_loops(loaded(tmp_path, f"a_t a[9]; {EACH} {{ {statements} }}"))
    assert [each.variable for each in loops] == found
