"""The critical path of a mapped netlist, and the use of shift-register LUTs."""

import pytest

from a3d.technology import yosys
from a3d.technology.board import load_board
from a3d.technology.model import of_board
from a3d.technology.settings import TechnologySettings

SOURCE = """module paths (input clk, input [15:0] in, output logic [15:0] out, output logic flag);
  logic [15:0] slow, other, waiting[20];
  logic quick;
  wire [15:0] sum = slow + other;
  always_ff @(posedge clk) begin
    {slow, other, quick} <= {in, slow ^ in, in[0]};
    waiting[0] <= sum >> sum[15:12];
    for (int i = 1; i < 20; i++) waiting[i] <= waiting[i-1];
    out <= waiting[19];
    flag <= quick ^ in[1];
  end
endmodule
"""


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mapped")
    (folder / "paths.v").write_text(SOURCE)
    technology = of_board(load_board("u250"), TechnologySettings())
    return yosys.map_to_board(technology, folder, ["paths.v"], "paths", ["paths"])[0]


def test_the_critical_path_names_its_signals_in_order(mapped):
    names, arrivals = zip(*mapped.path, strict=True)
    assert names[0] in ("slow", "other")
    assert "sum" in names
    assert arrivals == tuple(sorted(arrivals))
    assert arrivals[-1] <= mapped.delay_ns


def test_a_value_that_only_waits_takes_no_flip_flops(mapped):
    assert mapped.resources.registers <= 4 * 16 + 2
