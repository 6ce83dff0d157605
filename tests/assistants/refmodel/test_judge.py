"""The judge by itself, and the examples' RTL against their specifications."""

from types import SimpleNamespace

import pytest
from assistants.refmodel import readings
from assistants.refmodel.driver import EXAMPLES, FIFO, HERE, interface_of

from a3d.assistants.refmodel.artefacts import Model
from a3d.assistants.refmodel.golden import read_golden
from a3d.assistants.refmodel.interface import Pinout
from a3d.assistants.refmodel.judge import Judge
from a3d.assistants.refmodel.stimuli import random_stimuli
from a3d.assistants.refmodel.waves import Waves
from a3d.assistants.refmodel.workshop import SharedSetup
from a3d.support import process
from a3d.verification import systemc

NAMES = ["fifo", "arbiter", "divider", "uart", "spi", "dma"]


def follow(reading, interface, stimuli):
    names, outputs = [port.name for port in interface.driven], []
    show = next(machine := reading())
    for row in stimuli:
        inputs = SimpleNamespace(**dict(zip(names, row, strict=True)))
        outputs.append(tuple(map(int, show(inputs))))
        show = next(machine := reading()) if inputs.rst else machine.send(inputs)
    return Waves(interface, stimuli, outputs)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_an_example_does_what_its_specification_says(tmp_path, name):
    rtl, interface = EXAMPLES / name / f"{name}.sv", interface_of(name)
    process.run(["verilator", "--lint-only", "-Wall", rtl], cwd=tmp_path)
    process.run(["yosys", "-q", "-p", f"prep -top {name}; check -assert", rtl], cwd=tmp_path)
    golden = read_golden([rtl], None)
    golden.check_interface(interface)
    waves = follow(getattr(readings, name), interface, random_stimuli(interface, 100_000, 1))
    comparison = Judge(golden, interface, tmp_path).compare("random", waves)
    assert (comparison.cycles, comparison.first) == (100_000, None)
    assert comparison.output_bits - comparison.toggled_bits == (
        2 if name == "dma" else 0
    )  # Its addresses are aligned.


@pytest.mark.ci
def test_wide_ports_without_a_clock(tmp_path):
    golden = read_golden([HERE / "wide/wide.sv"], "wide")
    interface = Pinout(ports=golden.ports, clock=None, reset=None)
    model = Model(
        SharedSetup(tmp_path / "scratch", systemc.require(), sandboxed=False), interface, {}, []
    )
    model.workspace.put("model.h", (HERE / "wide/model.h").read_text())
    waves, judge = (
        model.respond(random_stimuli(interface, 2000, 1)),
        Judge(golden, interface, tmp_path),
    )
    comparison = judge.compare("random", waves)
    assert (comparison.cycles, comparison.toggled_bits, comparison.first) == (2000, 194, None)
    waves.outputs[-1] = (waves.outputs[-1][0] ^ 1 << 129, waves.outputs[-1][1])
    comparison = judge.compare("random", waves)
    assert (comparison.differing_cycles, comparison.first.cycle, comparison.first.port) == (
        1,
        1999,
        "y",
    )


ARRAYS = """
typedef enum logic [3:0] { NONE, ALL = 15 } mask_t;
typedef bit signed [69:0] row_t [2];
module arrays (input mask_t x [3:1], input row_t w [-1:0], output logic y [2], output logic [3:0] z);
  assign y[0] = x[1][0];
  assign y[1] = w[-1][1][69];
  assign z = x[3];
endmodule
"""


def test_an_unpacked_array_is_one_vector_from_its_lowest_index(tmp_path):
    (rtl := tmp_path / "arrays.sv").write_text(ARRAYS)
    golden = read_golden([rtl], None)
    assert {port.name: port.width for port in golden.ports} == {"x": 12, "w": 280, "y": 2, "z": 4}
    interface = Pinout(ports=golden.ports, clock=None, reset=None)
    stimuli = random_stimuli(interface, 500, 1)
    outputs = [(x & 1 | (w >> 139 & 1) << 1, x >> 8) for x, w in stimuli]
    judge = Judge(golden, interface, tmp_path)
    comparison = judge.compare("random", Waves(interface, stimuli, outputs))
    assert (comparison.toggled_bits, comparison.first) == (6, None)

    outputs[7] = (outputs[7][0], outputs[7][1] ^ 1)
    outputs[9] = (outputs[9][0] ^ 2, outputs[9][1] ^ 8)
    comparison = judge.compare("random", Waves(interface, stimuli, outputs))
    assert (comparison.first.cycle, comparison.first.port) == (7, "z")
    assert comparison.differing_cycles_by_output == {"y": 1, "z": 2}


@pytest.mark.parametrize(("signal", "left_out"), [("x", False), ("test.u0.x", True)])
def test_simulation_only_code_is_left_out_only_if_it_does_not_compile(tmp_path, signal, left_out):
    debug = f"// synopsys translate_off\nwire spy = {signal};\n// synopsys translate_on\n"
    rtl = tmp_path / "debugged.v"
    rtl.write_text(
        f"module debugged (input x, output y);\n{debug}assign y = !x;\n{debug.replace('spy', 'spy2')}endmodule"
    )
    golden = read_golden([rtl], None)
    assert golden.synthesised_only == left_out
    interface = Pinout(ports=golden.ports, clock=None, reset=None)
    waves = Waves(interface, [(0,), (1,)], [(1,), (0,)])
    assert Judge(golden, interface, tmp_path).compare("random", waves).first is None


def test_random_stimuli_depend_on_their_seed_alone():
    assert (
        random_stimuli(FIFO, 500, 1) == random_stimuli(FIFO, 500, 1) != random_stimuli(FIFO, 500, 2)
    )


def test_a_reset_of_the_wrong_level_does_not_blind_the_judge():
    stimuli = random_stimuli(FIFO.model_copy(update={"reset_level": 0}), 30_000, 1)
    assert any(full for _, _, _, full, *_ in follow(readings.fifo, FIFO, stimuli).outputs)
