"""Energy on a netlist small enough to work out by arithmetic, and the Liberty syntax behind it."""

import pytest

from a3d.hls.design import Design
from a3d.hls.directives import Directives
from a3d.rtl.energy.cells import Cells
from a3d.rtl.energy.estimate import energy
from a3d.rtl.energy.liberty import evaluate, read_library
from a3d.support.errors import A3dError, CheckFailed

LIBRARY = """library ("tiny") { /* cell (commented) { */
  capacitive_load_unit (1, ff); leakage_power_unit : "1uW"; nom_voltage : 2
  power_lut_template (by_slope_and_load) {
    variable_1 : input_transition_time; variable_2 : total_output_net_capacitance;
    index_1 ("0.1, 0.2"); index_2 ("0, 10");
  }
  cell ("FLOP") {
    cell_leakage_power : 0.5;
    ff (IQ, IQN) { next_state : "D"; clocked_on : "CK"; }
    pin (CK) { capacitance : 1; internal_power () { power (scalar) { values ("3"); } } }
    pin (D) { capacitance : 5; }
    pin (Q) {
      function : "IQN'";
      internal_power () {
        rise_power (by_slope_and_load) { values ("10, 30", \\
                                                 "99, 99"); }
        fall_power (by_slope_and_load) { values ("0, 0", "99, 99"); }
      }
    }
  }
}"""
GATES = (
    ".subckt FLOP CK=clk D=start Q=middle\n.subckt FLOP CK=clk D=middle Q=last\n.conn last done\n"
)


@pytest.fixture
def two_flops(tmp_path):
    (tmp_path / "tiny.lib").write_text(LIBRARY, newline="\r\n")
    (tmp_path / "gates.blif").write_text(GATES)
    figures = {"cycles": 2, "clock_ns": 3, "area": 1}
    design = Design(
        top="delay", verilog=[], directives=Directives(), scalars=[], memories=[], **figures
    )
    return lambda cycles: energy(
        tmp_path / "gates.blif", tmp_path / "tiny.lib", design, {}, cycles, 3
    )


def test_every_transition_and_the_leakage_are_counted(two_flops):
    clock, start, middle, last = 4 * 2 * (2 + 3), 2 * 10, 2 * (10 + 10), 1 * 5
    leakage = 2 * 0.5 * 2 * 3
    assert two_flops(2).nanojoules == pytest.approx(
        (clock + start + middle + last + leakage) * 1e-6
    )


@pytest.mark.parametrize("cycles", [1, 3])
def test_gates_that_disagree_with_the_verilog_are_refused(two_flops, cycles):
    with pytest.raises(CheckFailed, match=f"do not take the {cycles} cycles"):
        two_flops(cycles)


def test_figures_for_each_supply_are_added_up():
    text = """library (two_supplies) { capacitive_load_unit (1, ff); cell (GATE) {
      leakage_power () { value : 2; when : "A"; related_pg_pin : VDD; }
      leakage_power () { value : 4; when : "!A"; related_pg_pin : VDD; }
      leakage_power () { value : 1; related_pg_pin : VSS; }
      pin (A) {
        internal_power () { related_pg_pin : VDD; power (scalar) { values ("3"); } }
        internal_power () { related_pg_pin : VSS; power (scalar) { values ("5"); } }
      } } }"""
    gate = Cells(read_library(text))["GATE"]
    assert gate.leakage_watts * 1e9 == pytest.approx(4)
    assert gate.pins["A"].inside(0) * 1e15 == pytest.approx(8)


A, B, C = 0xAA, 0xCC, 0xF0


@pytest.mark.parametrize(
    ("function", "table"),
    [
        ("(!((A B)+C))", ~(A & B | C)),
        ("A+B*C", A | B & C),
        ("A&B^C", A & (B ^ C)),
        ("A'B + !C|0", ~A & B | ~C),
        ("(A|B)' 1", ~(A | B)),
    ],
)
def test_functions_follow_libertys_precedence(function, table):
    assert evaluate(function, {"A": A, "B": B, "C": C}) == table


def test_an_unknown_pin_is_named():
    with pytest.raises(A3dError, match="`A \\+ Z` cannot be read at `Z`"):
        evaluate("A + Z", {"A": A})
