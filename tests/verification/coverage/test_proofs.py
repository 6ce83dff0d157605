"""Proofs and faults, against what Verilator really does."""

import random
from pathlib import Path

import pytest

from a3d.assistants.cover.design import read_rtl
from a3d.assistants.cover.simulation import CompiledBench, SimulationFailed
from a3d.support.process import ToolFailed
from a3d.verification.coverage.faults import inject, possible_faults
from a3d.verification.coverage.points import read_points
from a3d.verification.coverage.proofs import prove_unreachable

BENCH = """module a3d_tb;
  logic clk = 0, rst = 1; logic [3:0] a, b; logic [3:0] y; int sum = 0, r = 1;
  tangle dut (.*);
  always #1 clk = !clk;
  always @(negedge clk) {sum, r, a, b, rst} <= {32'(31 * sum + y), 32'(69069 * r + 1), r[31:24], !r[23:16]};
  initial begin #40000 $finish; end
endmodule"""


def tangle(seed):
    """A state machine of random statements, many of which can never run."""
    chance = random.Random(seed)

    def value(depth=2):
        if not depth or chance.random() < 0.3:
            return chance.choice(
                ["a", "b", "r0", "r1", "r2", "r3", "(a & 4'd5)", f"4'd{chance.randrange(16)}"]
            )
        if chance.random() < 0.25:
            return f"({condition(depth - 1)} ? {value(depth - 1)} : {value(depth - 1)})"
        return f"({value(depth - 1)} {chance.choice('&&|^+')} {value(depth - 1)})"

    def condition(depth=1):
        return f"{value(depth)} {chance.choice(['==', '>'])} 4'd{chance.randrange(15)}"

    def statement(depth):
        match chance.randrange(4) if depth else 0:
            case 0:
                return f"r{chance.randrange(4)} <= {value()} & 4'd{chance.choice([3, 6, 11])};"
            case 1:
                return f"if ({condition()}) {statement(depth - 1)}"
            case 2:
                return f"if ({condition()}) {statement(depth - 1)}\nelse {statement(depth - 1)}"
        arms = "\n".join(
            f"{label}: {statement(depth - 1)}" for label in ("0, 1", "2", "12", "default")
        )
        return f"case (r{chance.randrange(4)})\n{arms}\nendcase"

    edge = chance.choice(["", " or posedge rst"])
    return f"""module tangle (input clk, rst, input [3:0] a, b, output [3:0] y);
  logic [3:0] r0, r1, r2, r3;
  logic [0:3] rising;
  assign y = {value()} ^ r0 ^ r1 ^ r2 ^ r3, rising = r0 & 4'd3;
  always @(posedge clk{edge}) if (rst) {{r0, r1, r2, r3}} <= 0; else begin
{"\n".join(statement(2) for _ in range(6))}
  end
endmodule"""


def design(text, tmp_path):
    (tmp_path / "design.sv").write_text(text)
    (tmp_path / "rtl").mkdir()
    return read_rtl([tmp_path / "design.sv"], None, tmp_path / "rtl")


def simulated(text, tmp_path):
    rtl = design(text, tmp_path)
    CompiledBench.build(BENCH, rtl.verilog.folder, ["design.sv"], tmp_path / "b", False, True).run(
        1, tmp_path / "c"
    )
    return rtl, read_points(tmp_path / "c", rtl.origins, "a3d_tb.dut")


@pytest.mark.parametrize("seed", range(1, 15))
def test_nothing_that_a_simulation_hits_is_proved_unreachable(seed, tmp_path):
    rtl, hits = simulated(tangle(seed), tmp_path)
    proved = prove_unreachable(rtl.verilog, rtl.top, hits, 60)
    assert {point.kind for point in proved} > {"toggle"}
    assert [point for point in proved if hits[point]] == []


@pytest.mark.parametrize("only_inner", [False, True])
def test_proofs_hold_around_asynchronous_resets(only_inner, tmp_path):
    text = """module tangle (input clk, rst, input [3:0] a, b, output logic [3:0] y);
  localparam WIDE = 1;
  logic [3:0] r, s;
  wire set = a == 4'd9;
  always @(posedge clk or posedge rst) begin
    if (rst) begin
      if (WIDE) r <= 4'd1; // inner
      else r <= 4'd0;
    end else if (r[3]) r <= 4'd2; // never
    else r <= a & 4'd7;
  end
  always_ff @(posedge clk, posedge rst, posedge set)
    if (rst) s <= 4'd0;
    else if (set) s <= b[0] ? 4'd3 : 4'd1; // inner
    else if (r[3]) s <= 4'd2; // never
    else s <= b;
  assign y = r ^ s;
endmodule"""
    rtl, hits = simulated(text, tmp_path)
    remarks = {
        point: text.split("\n")[point.line - 1].partition("// ")[2]
        for point in hits
        if point.kind != "toggle"
    }
    inner = [
        point
        for point, remark in remarks.items()
        if remark and (remark == "never" or point.what != "elsif")
    ]
    proved = prove_unreachable(rtl.verilog, rtl.top, inner if only_inner else list(remarks), 60)
    assert [point for point in proved if hits[point]] == []
    assert len({point.line for point in proved if remarks[point] == "never"}) == 2


def test_constant_variables_are_proved_in_systemverilog_that_yosys_cannot_parse(tmp_path):
    text = """package kinds;
  typedef struct packed {logic [1:0] high, low;} pair;
  parameter pair START = '{high: 2'd0, low: 2'd1};
endpackage
module tangle (input clk, rst, input [3:0] a, b, output logic [3:0] y);
  logic [3:0] idle, counted;
  logic [3:0] rising [0:1], falling [1:0];
  always_ff @(posedge clk) begin
    idle <= rst ? 4'd0 : idle & a;
    counted <= rst ? kinds::START : counted + b;
  end
  assign rising[0] = 4'd0, rising[1] = a, falling[0] = 4'd0, falling[1] = b;
  assign y = idle ^ counted ^ rising[0] ^ rising[1] ^ falling[0] ^ falling[1];
endmodule"""
    rtl, hits = simulated(text, tmp_path)
    proved = prove_unreachable(rtl.verilog, rtl.top, hits, 60)
    assert {point.bit for point in proved} == {("idle", index) for index in range(4)}
    assert [point for point in proved if hits[point]] == []


def toggles_proved(statements, tmp_path):
    rtl, hits = simulated(
        f"""`define SET(name, value) name <= value;
module tangle (input clk, rst, input [3:0] a, b, output logic [3:0] y);
  logic [3:0] r;
  always @(posedge clk{statements} end
endmodule""",
        tmp_path,
    )
    proved = prove_unreachable(rtl.verilog, rtl.top, hits, 60)
    return {point.bit[1] for point in proved if point.kind == "toggle" and point.bit[0] == "y"}


@pytest.mark.parametrize(
    "statements",
    [
        ") if (!rst) begin if (a[0]) y <= 0; else y <= 4'd8; y <= b & 4'd3;",
        ") if (rst) `SET(y, 0) else begin if (a[0]) `SET(y, 0) else `SET(y, 4'd8) y <= b & 4'd3;",
        ") if (rst) begin `SET(y, 0) `SET(r, 0) end else begin `SET(r, b) `SET(y, r & 4'd3)",
        " or posedge rst) if (rst) y <= 0; else begin if (a[0]) y <= 0; else y <= 4'd8; {r, y} <= {a, b & 4'd3};",
    ],
)
def test_the_last_assignment_wins(statements, tmp_path):
    assert toggles_proved(statements, tmp_path) == {2, 3}


def test_an_order_that_cannot_be_kept_gives_no_proofs(tmp_path):
    with pytest.raises(ToolFailed, match="repeated assignment to y in a macro"):
        toggles_proved(") if (!rst) begin if (a[0]) y <= 0; `SET({r, y}, {a, b})", tmp_path)


def test_a_design_with_all_its_faults_switched_off_is_unchanged(tmp_path):
    rtl = design(tangle(1), tmp_path)
    (tmp_path / "faulty").mkdir()
    injected = inject(rtl.verilog, 1000, 1, tmp_path / "faulty")
    assert len(injected.faults) == injected.possible > 100
    bench = BENCH.replace("$finish;", '$fatal(1, "sum %0d.", sum);')

    def outcome(simulation, switch=""):
        with pytest.raises(SimulationFailed, match=r"sum -?\d+\.") as failure:
            simulation.run(1, plusarg=switch)
        return str(failure.value).partition("sum ")[2].partition(".")[0]

    plain = CompiledBench.build(
        bench, rtl.verilog.folder, ["design.sv"], tmp_path / "a", False, False
    )
    faulty = CompiledBench.build(
        bench, tmp_path / "faulty", injected.files, tmp_path / "b", False, False
    )
    assert outcome(faulty) == outcome(plain)
    assert len({outcome(faulty, switch) for switch in injected.switches[:20]}) > 5


def test_faults_go_only_where_hardware_is(tmp_path):
    rtl = design(
        (Path(__file__).parents[2] / "assistants/cover/lock/lock.sv").read_text(), tmp_path
    )
    changes = {fault.change for fault in possible_faults(rtl.verilog)}
    assert {"== becomes != in `key == KEY`", "`!rst` loses its !", "`rst` never holds"} <= changes
    assert not [
        change for change in changes if change.startswith(("`INVERT` ", "!= becomes", "`2'd0`"))
    ]
