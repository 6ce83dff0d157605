"""Liberty files as design kits ship them, mapped by the real Yosys and ABC."""

import gzip
import tempfile
from pathlib import Path

import pytest

from a3d.flow.config.layers import checked
from a3d.support.errors import A3dError
from a3d.technology import yosys
from a3d.technology.model import resolve
from a3d.technology.settings import TechnologySettings

DESIGN = "module top (input a, b, output y); assign y = ~(a & b); endmodule"


def cell(name, function, area, more=""):
    """Its delay is 0.1 ns at the template's first load, and 1.1 ns at its last."""
    inputs = [pin for pin in "AB" if pin in function]
    table = '(delay) { values ("0.1, 0.6, 1.1", "0.1, 0.6, 1.1"); }'
    kinds = ("cell_rise", "cell_fall", "rise_transition", "fall_transition")
    tables = "\n".join(f"{kind} {table}" for kind in kinds)
    sense = "negative" if "!" in function else "positive"
    arc = f'timing () {{{{ related_pin : "{{}}"; timing_sense : {sense}_unate;\n{{}} }}}}'
    return f"""cell ("{name}") {{ area : {area}; {more}
      {"".join(f"pin ({pin}) {{ direction : input; capacitance : 0.005; }}" for pin in inputs)}
      pin (Y) {{ direction : output; function : "{function}"; max_capacitance : 9;
        {" ".join(arc.format(pin, tables) for pin in inputs)} }}
    }}"""


def library(cells, last_load=1, unit="pf"):
    return f"""/* A brace {{ in a comment. */ library (kit) {{
      time_unit : "1ns"; capacitive_load_unit (1, {unit});
      lu_table_template (delay) {{
        variable_1 : input_net_transition; variable_2 : total_output_net_capacitance;
        index_1 ("0, 9"); index_2 ("0, {last_load / 2}, {last_load}");
      }}
      {" ".join(cells)}
    }}
    """


BUFFERS = library([cell("INVx1_kit", "!A", 1), cell("BUFx2_kit", "A", 2)])
GATES = [
    cell("isolating", "!(A&B)", 2, 'is_isolation_cell : "true";'),
    cell("kit__probe_1", "!(A&B)", 2),
    cell("weak", "!(A&B)", 3),
    cell("plain", "!(A&B)", 4),
    cell("nor", "!(A|B)", 9),
]


@pytest.fixture
def kit(tmp_path):
    (tmp_path / "kit_buffers.lib").write_text(BUFFERS)
    (tmp_path / "kit_gates.lib.gz").write_bytes(gzip.compress(library(GATES, 0.1).encode()))
    return [tmp_path / "kit_buffers.lib", tmp_path / "kit_gates.lib.gz"]


def mapped(home, **settings):
    folder = Path(tempfile.mkdtemp(dir=home))
    technology = resolve(TechnologySettings(**settings), None)
    (folder / "top.v").write_text(DESIGN)
    return yosys.measure(technology, folder, ["top.v"], "top")[0]


def test_several_files_are_one_library_without_the_cells_not_to_use(kit, tmp_path):
    technology = resolve(TechnologySettings(liberty=kit), None)
    assert (technology.name, technology.driving_cell) == ("kit", "BUFx2_kit")
    assert technology.load_ff == pytest.approx(20)
    assert mapped(tmp_path, liberty=kit).area == 3
    assert mapped(tmp_path, liberty=kit, dont_use=["*probe*", "we?k"]).area == 4


def test_the_load_is_in_femtofarads_and_each_file_keeps_its_own_templates(kit, tmp_path):
    light, heavy = (mapped(tmp_path, liberty=kit, load_ff=load).delay_ns for load in (1, 3))
    assert heavy - light == pytest.approx(0.02, abs=0.001)


def test_a_plain_file_is_unchanged(kit):
    assert resolve(TechnologySettings(liberty=kit[0]), None).liberty.read_text() == BUFFERS


def test_the_files_are_found_beside_the_settings(kit, tmp_path):
    given = {"technology": {"liberty": [file.name for file in kit]}}
    assert checked(given, tmp_path, "here")["technology"]["liberty"] == kit


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (BUFFERS.encode(), "both define INVx1_kit"),
        (library(GATES, unit="ff").encode(), "has other units than"),
        (library(GATES).encode()[:-20], "is cut short"),
        (gzip.compress(library(GATES).encode())[:-20], "is a damaged gzip file"),
        (b"module m; endmodule", "is not a Liberty file"),
    ],
    ids=["two corners", "units", "cut short", "damaged", "Verilog"],
)
def test_a_file_that_does_not_fit_is_named(kit, second, message):
    kit[1].write_bytes(second)
    with pytest.raises(A3dError, match=rf"kit_gates\.lib\.gz.* {message}"):
        resolve(TechnologySettings(liberty=kit), None)
