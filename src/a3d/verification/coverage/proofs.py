"""Formal unreachability analysis: proves that no input can hit some coverage points.

A hole with a proof needs no more tests. The proofs hold from registers that start at zero or at
their declared value. Yosys turns each point into a bit of an and-inverter graph, and its ABC finds
the bits that are constant, by the cheapest method first:

    constant propagation              a port that is tied off
    induction, in a small graph       a state that no transition enters
    property-directed reachability    some of the lines and branches that are left
"""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from a3d.support import process
from a3d.verification.coverage.points import CoverPoint
from a3d.verification.coverage.probes import MARK, with_probes
from a3d.verification.coverage.verilog import Verilog

Bit = int | str
"""A net's number in Yosys's JSON, or a constant."""
_PRAGMAS = re.compile(rb"translate_off|translate_on|full_case|parallel_case")
"""Comments that Yosys obeys and a simulator does not."""
_READ_VERILOG = "read_verilog -sv -nosynthesis -DVERILATOR -Dverilator -defer"
_READ_SLANG = (
    "read_slang --single-unit --no-synthesis-define --no-implicit-memories --ignore-assertions "
    "-DVERILATOR -Dverilator"
)
"""For SystemVerilog that Yosys's own parser lacks. Only toggles are then proved."""
_TRAILING_INDICES = re.compile(r"(\[-?\d+\])+$")
_MOST_GATES_FOR_INDUCTION, _MOST_SEARCHES = 20_000, 24
_TO_GRAPH = (
    "read_json probed.json; opt_clean; memory_collect; memory_map; setundef -undriven -anyseq; {clocks}; techmap; "
    "dffunmap; setundef -undriven -anyseq; setundef -zero -init; aigmap; opt_clean; write_aiger -zinit design.aig"
)


def prove_unreachable(
    verilog: Verilog, top: str, points: Collection[CoverPoint], seconds: float
) -> set[CoverPoint]:
    """Those of `points` that no input can hit. Raises `ToolFailed` if Yosys fails or times out."""
    if not points:
        return set()
    texts, marks = with_probes(verilog, (point for point in points if point.kind != "toggle"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for path in verilog.folder.iterdir():
            if path.suffix in (".vh", ".svh", ".h", ".inc"):
                shutil.copyfile(path, scratch / path.name)
        try:
            module = _netlist(_READ_VERILOG, texts, top, scratch, seconds)
            signals = _signals(module, points, marks)
        except process.ToolFailed as failure:
            if "syntax error" not in str(failure):
                raise
            module = _netlist(f"{_READ_SLANG} --top {top}", verilog.texts, top, scratch, seconds)
            signals = _whole_variables(module, points)
        controls = {
            bit for point, bits in signals.items() if point.kind != "toggle" for bit in bits
        }
        every_bit = {bit for bits in signals.values() for bit in bits}
        constants = _constants(module, every_bit, controls, scratch, seconds)

    def is_never_hit(point: CoverPoint) -> bool:
        idle = ("0", "1") if point.kind == "toggle" else ("0",)  # A constant 1 never toggles.
        return all(constants.get(bit) in idle for bit in signals[point])

    return set(filter(is_never_hit, signals))


def _netlist(
    reader: str, texts: Mapping[str, bytes], top: str, scratch: Path, seconds: float
) -> Any:
    """The flattened design, in Yosys's JSON."""
    for file, text in texts.items():
        (scratch / file).write_bytes(_PRAGMAS.sub(b"ignored", text))
    read = f"{reader} {' '.join(texts)}"
    steps = f"{read}; hierarchy -check -top {top}; proc -norom; flatten; json -o design.json {top}"
    process.run(["yosys", "-q", "-p", steps], cwd=scratch, what="Yosys", timeout=seconds)
    return json.loads((scratch / "design.json").read_bytes())["modules"][top]


def _whole_variables(module: Any, points: Collection[CoverPoint]) -> dict[CoverPoint, list[Bit]]:
    """Every bit of each toggle's variable, in all its instances.

    slang packs an unpacked array into one net and keeps no record of its order, so an index
    does not tell which bit is meant.
    """
    found = {}
    for point in points:
        if point.kind == "toggle":
            variable = _TRAILING_INDICES.sub("", point.bit[0])
            names = [f"{instance}.{variable}".lstrip(".") for instance in point.instances]
            if all(name in module["netnames"] for name in names):
                found[point] = [bit for name in names for bit in module["netnames"][name]["bits"]]
    return found


def _signals(
    module: Any, points: Collection[CoverPoint], marks: dict[CoverPoint, str]
) -> dict[CoverPoint, list[Bit]]:
    """Each point's bits in all its instances, unless Yosys has other names for any of those."""
    scopes, enables = {""}, defaultdict[tuple[str, str], list[Bit]](list)
    for name, cell in module["cells"].items():
        if cell["type"] == "$scopeinfo":
            scopes.add(name)
        elif cell["type"] == "$print":
            mark = cell["parameters"]["FORMAT"].strip()
            if mark.startswith(MARK):
                scope = cell["attributes"].get("scopename", "").strip().replace(" ", ".")
                enables[scope, mark] += cell["connections"]["EN"]
    found = {}
    for point in points:
        if point.kind == "toggle":
            bits = [_bit(module["netnames"], instance, *point.bit) for instance in point.instances]
            if None not in bits:
                found[point] = [bit for bit in bits if bit is not None]
        elif point in marks and scopes.issuperset(point.instances):
            found[point] = [
                bit for instance in point.instances for bit in enables[instance, marks[point]]
            ]
    return found


def _bit(nets: Any, instance: str, signal: str, index: int | None) -> Bit | None:
    if (net := nets.get(f"{instance}.{signal}".lstrip("."))) is None:
        return None
    bits: list[Bit] = net["bits"][::-1] if net.get("upto") else net["bits"]
    if index is None:
        return bits[0] if len(bits) == 1 else None
    place: int = index - net.get("offset", 0)
    return bits[place] if 0 <= place < len(bits) else None


def _constants(
    module: Any, bits: set[Bit], controls: set[Bit], scratch: Path, seconds: float
) -> dict[Bit, str]:
    """The values of those bits that never change. Only `controls` are worth a full search."""
    found: dict[Bit, str] = {"0": "0", "1": "1"}
    nets = sorted(bit for bit in bits if isinstance(bit, int))
    if not nets:
        return found
    _write_graph(module, nets, scratch, seconds)

    gates, _ = _outputs(scratch / "design.aig")
    induction = "&scorr -C 200; " if gates <= _MOST_GATES_FOR_INDUCTION else ""
    _abc(f"&read design.aig; &scl; {induction}&write reduced.aig", scratch, seconds)
    gates, literals = _outputs(scratch / "reduced.aig")
    found |= {net: str(literal) for net, literal in zip(nets, literals, strict=True) if literal < 2}
    if gates > _MOST_GATES_FOR_INDUCTION:
        return found

    undecided = [number for number, net in enumerate(nets) if net in controls and net not in found]
    for number in undecided[:_MOST_SEARCHES]:
        search = f"&read reduced.aig; &cone -O {number}; &put; pdr -F 40 -T 3"
        if "Property proved" in _abc(search, scratch, seconds):
            found[nets[number]] = "0"
    return found


def _write_graph(module: Any, nets: list[int], scratch: Path, seconds: float) -> None:
    """Make `design.aig`, whose only outputs are `nets`."""
    module["ports"] = {
        name: port for name, port in module["ports"].items() if port["direction"] == "input"
    }
    module["ports"]["a3d_probes"] = {"direction": "output", "bits": nets}
    module["cells"] = {
        name: cell
        for name, cell in module["cells"].items()
        if cell["type"] not in ("$print", "$check")
    }
    netlist = json.dumps({"modules": {"probed": module}})
    (scratch / "probed.json").write_text(netlist, encoding="utf-8")
    script = _TO_GRAPH.format(clocks="async2sync" if _has_one_clock(module) else "clk2fflogic")
    process.run(["yosys", "-q", "-p", script], cwd=scratch, what="Yosys", timeout=seconds)


def _has_one_clock(module: Any) -> bool:
    cells = module["cells"].values()
    clocked = (cell for cell in cells if isinstance(cell["connections"].get("CLK", ["x"])[0], int))
    edges = {
        (cell["connections"]["CLK"][0], int(cell["parameters"]["CLK_POLARITY"], 2))
        for cell in clocked
    }
    return len(edges) <= 1 and not any("latch" in cell["type"] for cell in cells)


def _abc(script: str, scratch: Path, seconds: float) -> str:
    return process.run(
        ["yosys-abc", "-s", "-c", script], cwd=scratch, what="Yosys's ABC", timeout=seconds
    ).stdout


def _outputs(graph: Path) -> tuple[int, list[int]]:
    """The gate count and the outputs of a binary AIGER file. The literals 0 and 1 are constants."""
    with graph.open("rb") as file:
        _, _, latches, outputs, gates = map(int, file.readline().split()[1:6])
        lines = [file.readline() for _ in range(latches + outputs)]
    return gates, [int(line) for line in lines[latches:]]
