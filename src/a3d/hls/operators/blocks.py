"""Characterisation: building blocks measured by Yosys at a few widths, and interpolated between.

That is done once per technology, and cached.
"""

import bisect
import functools
import math
import shutil
import tempfile
from pathlib import Path
from typing import Literal, get_args

from a3d.hls.operators.library import instantiated, module_files
from a3d.hls.operators.model import Inline
from a3d.support import process
from a3d.support.cache import cached
from a3d.support.records import Stored
from a3d.technology import fpga, static_timing, yosys
from a3d.technology.model import Cost, Technology

Part = Literal[
    "mux2", "mux8", "register", "enabled", "negate", "fast", "zeros", "row", "tree", "srt"
]
Block = Inline | Part
"""The kinds of probe.v."""

PROBE = Path(__file__).parent / "probe.v"
WIDTHS: dict[str, tuple[int, ...]] = dict.fromkeys(
    get_args(Inline) + get_args(Part), (2, 6, 16, 48, 112)
)
WIDTHS["tree"] = (4, 12, 28)


class Measurements(Stored):
    """Delay and area by kind of block and width."""

    costs: dict[str, dict[int, Cost]]


class Blocks:
    """The cost of any block at any width."""

    def __init__(self, technology: Technology) -> None:
        self._costs = _measurements(technology.model_dump_json()).costs
        self.dsp = technology.dsp
        self.passage = self("mux2", 1)
        """The way through a multiplexer whose select signal came early."""

    def adder(self, bits: int, fast: bool) -> Cost:
        """a3d_add."""
        return self("fast" if fast else "add", bits)

    def __call__(self, kind: Block, bits: int) -> Cost:
        """Delay and the area per bit are taken to be linear in the logarithm of the width."""
        widths = WIDTHS[kind]
        upper = min(max(bisect.bisect_left(widths, bits), 1), len(widths) - 1)
        narrow, wide = widths[upper - 1], widths[upper]
        low, high = self._costs[kind][narrow], self._costs[kind][wide]
        share = math.log(max(bits, widths[0]) / narrow) / math.log(wide / narrow)

        def blend(first: float, second: float) -> float:
            if share > 1 and second <= first:  # a falling trend is not extrapolated
                return second
            return first + share * (second - first)

        area_per_bit = blend(low.area / narrow, high.area / wide)
        return Cost(blend(low.delay_ns, high.delay_ns), bits * area_per_bit)


@functools.cache
def _measurements(technology_json: str) -> Measurements:
    technology = Technology.model_validate_json(technology_json)
    sources = [PROBE, *module_files(instantiated(PROBE))]
    target: list[str | Path] = [
        technology.liberty or Path(fpga.__file__),
        f"{technology.fpga} {technology.driving_cell} {technology.load_ff}",
    ]
    if technology.board:
        target = [Path(static_timing.__file__), technology.board.device.logic_key()]
    key = [*target, *sources, Path(yosys.__file__), repr(WIDTHS), process.identity("yosys")]

    def make(folder: Path) -> None:
        _measure(technology, sources).save(folder / "blocks.json")

    return Measurements.load(cached("operators", key, make) / "blocks.json")


def _measure(technology: Technology, sources: list[Path]) -> Measurements:
    """Map every probe as a module of its own, in one run."""
    probes = {
        f"probe_{kind}_{bits}": (kind, bits) for kind, widths in WIDTHS.items() for bits in widths
    }
    lines = []
    for name, (kind, bits) in probes.items():
        ports = f"input clk, input [{8 * bits + 7}:0] in, output [{4 * bits + 7}:0] out"
        body = f'a3d_probe #("{kind}", {bits}) probe (clk, in, out);'
        lines.append(f"(* keep_hierarchy, keep *) module {name} ({ports}); {body} endmodule")
    lines.append("module probes;")
    lines += [f"  (* keep *) {name} the_{name} ();" for name in probes]
    lines.append("endmodule")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "probes.v").write_text("\n".join(lines) + "\n", encoding="utf-8")
        for source in sources:
            shutil.copy(source, scratch)
        files = ["probes.v", *(source.name for source in sources)]
        measured = yosys.measure(technology, scratch, files, "probes", list(probes))
    costs: dict[str, dict[int, Cost]] = {kind: {} for kind in WIDTHS}
    for (kind, bits), cost in zip(probes.values(), measured, strict=True):
        costs[kind][bits] = cost
    return Measurements(costs=costs)
