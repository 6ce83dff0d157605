"""Yosys proves the rules in axi/rules.svh for the generated top, by induction and with its cores left free."""

import re
import shutil
from pathlib import Path

import pytest

from a3d.support import process
from a3d.system.assembly import assemble
from a3d.system.shell.generate import write_rtl
from a3d.technology.board import load_board

HARNESS = Path(__file__).parent / "axi"
# Setting the arguments and the cycle counter free only adds behaviours, and shortens the search.
PREPARE = """
read_verilog -sv -lib a3d_cores.v
read_verilog a3d_accelerator.v
read_verilog -sv -defer a3d_control.v a3d_dma.v a3d_sequencer.v
read_verilog -sv -defer -formal -DCLIENTS={CLIENTS} harness.sv
hierarchy -check -top harness -chparam BUS {BUS} -chparam BURST {BURST}
proc
cutpoint t:a3d_cores
flatten
cutpoint w:dut.control.arguments w:dut.sequencer.cycles
opt_clean
check -assert
async2sync
chformal -lower
"""
SIMPLIFY = "opt -fast -keepdc -nodffe -nosdff; wreduce; opt_clean"
DMA, CONTROL, TOP = "a3d_dma.v", "a3d_control.v", "a3d_accelerator.v"


def shell(part, bits, folder):
    board = load_board("u250")
    board.memory.bus_bits = bits
    write_rtl(assemble(board, [part]), [part.folder], folder / "rtl")
    return shutil.copytree(HARNESS, folder / "rtl", dirs_exist_ok=True)


def yosys(rtl, *commands):
    top = (rtl / TOP).read_text()
    sizes = dict(re.findall(r"\b(CLIENTS|BUS|BURST) = (\d+)", top))
    (rtl / "proof.ys").write_text("\n".join([PREPARE.format(**sizes), *commands]))
    return process.run(["yosys", "proof.ys"], cwd=rtl).stdout


def is_proved(rtl):
    log = yosys(rtl, SIMPLIFY, "sat -tempinduct -maxsteps 1 -prove-asserts -set-assumes")
    return "Induction step proven: SUCCESS!" in log


def is_broken(rtl, rule, cycles):
    """Whether a run from reset breaks this rule. No invariant has a say."""
    log = yosys(
        rtl,
        f"select -assert-count 1 t:$assert c:{rule} %i",
        f"delete t:$assert c:{rule} %d",
        SIMPLIFY,
        f"sat -seq {cycles} -set rst 0 -set-at 1 rst 1 -prove-asserts -set-assumes",
    )
    return "model found: FAIL!" in log


def mutate(file, before, after):
    text = file.read_text()
    assert text.count(before) == 1
    file.write_text(text.replace(before, after))


@pytest.mark.parametrize(
    "bits", [64, 512, *(pytest.param(bits, marks=pytest.mark.ci) for bits in (128, 256))]
)
def test_the_rules_hold_for_ever(spin_part, tmp_path, bits):
    assert is_proved(shell(spin_part, bits, tmp_path))


def test_induction_fails_for_a_fault_that_takes_long_to_show(spin_part, tmp_path):
    rtl = shell(spin_part, 64, tmp_path)
    mutate(rtl / DMA, "asking && open_bursts != MOST_OPEN", "asking")
    assert not is_proved(rtl)


# The rule, the cycles that it takes to break, and the fault.
MUTANTS = [
    ("no_waiting__address", 8, DMA, "offers && writing", "offers && writing && awready"),
    ("stable__w", 11, DMA, "if (has_room && fetched) begin", "if (fetched) begin"),
    ("within_page__ar", 8, DMA, "[IN_BURST-1:0] : to_boundary", "[IN_BURST-1:0] : BURST - 1"),
    ("beats__wlast", 11, DMA, "fetched_ends_job || place_in_burst == '1", "fetched_ends_job"),
    ("done__after_responses", 11, DMA, "!asking && open_bursts == 0", "!asking"),
    ("reset__master", 2, DMA, "getting, fetched, wvalid} <= '0", "getting, fetched} <= '0"),
]
MORE_MUTANTS = [
    ("no_waiting__w", 18, DMA, "fetched && fetched_ends_beat;", "fetched && fetched_ends_beat && !asking;"),
    ("no_waiting__b", 4, CONTROL, "!bready : writes", "!bready : writes && bready"),
    ("no_waiting__r", 3, CONTROL, "!rready : arvalid", "!rready : arvalid && rready"),
    ("stable__aw", 9, DMA, "|| (awvalid && awready)", "|| awvalid"),
    ("stable__ar", 9, DMA, "(arvalid && arready) ||", "arvalid ||"),
    ("stable__b", 5, CONTROL, "bvalid ? !bready : writes", "writes"),
    ("stable__r", 4, CONTROL, "if (reads) begin", "if (arvalid) begin"),
    ("within_page__aw", 8, DMA, "[IN_BURST-1:0] : to_boundary", "[IN_BURST-1:0] : BURST - 1"),
    ("beats__address", 8, DMA, "last_burst ? beats_after[IN_BURST-1:0] : to_boundary", "to_boundary"),
    ("beats__w", 11, DMA, "fetched && fetched_ends_beat;", "fetched;"),
    ("beats__all", 13, DMA, "!asking && open_bursts == 0", "!asking"),
    ("done__stays_quiet", 5, TOP, " & {CLIENTS{running || flush}}", ""),
    ("reset__registers", 2, CONTROL, "bvalid <= !rst && (", "bvalid <= ("),
]  # fmt: skip


@pytest.mark.parametrize(
    ("rule", "cycles", "file", "before", "after"),
    [pytest.param(*row, id=row[0]) for row in MUTANTS]
    + [pytest.param(*row, id=row[0], marks=pytest.mark.slow) for row in MORE_MUTANTS],
)
def test_a_faulty_shell_breaks_the_rule(spin_part, tmp_path, rule, cycles, file, before, after):
    rtl = shell(spin_part, 64, tmp_path)
    mutate(rtl / file, before, after)
    assert is_broken(rtl, rule, cycles)


def test_every_rule_has_a_mutant():
    rules = re.findall(r"(\w+): assert", (HARNESS / "rules.svh").read_text())
    assert sorted(rules) == sorted(row[0] for row in MUTANTS + MORE_MUTANTS)
