"""Compare the catalogue's estimates with full synthesis: python benchmarks/operator_estimates.py [CLOCK_NS]..."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from a3d.application.debian import binary_package
from a3d.hls.operators.catalogue import Catalogue, library_files
from a3d.hls.operators.model import BINARY32, BINARY64, Implementation, Int, Operation
from a3d.technology import yosys
from a3d.technology.model import Cost, Technology, resolve
from a3d.technology.settings import TechnologySettings

OPERATIONS = {
    "mul 16": Operation("mul", (Int(16, True), Int(16, True)), Int(32)),
    "mul 32, low half": Operation("mul", (Int(32), Int(32)), Int(32)),
    "mul 36": Operation("mul", (Int(36, True), Int(36, True)), Int(72)),
    "div 32": Operation("div", (Int(32, True), Int(32, True)), Int(32, True)),
    "div 60 by 36": Operation("div", (Int(60), Int(36)), Int(30)),
    "rem 64": Operation("rem", (Int(64), Int(64)), Int(64)),
    "sqrt 48": Operation("sqrt", (Int(48),), Int(24)),
    **{
        f"{kind} {number.bits}": Operation(kind, (number,) * operands, number)
        for number in (BINARY32, BINARY64)
        for kind, operands in (("fadd", 2), ("fmul", 2), ("fdiv", 2), ("fsqrt", 1), ("floor", 1))
    },
    "fcmp 64": Operation("fcmp", (BINARY64, BINARY64), Int(4)),
    "double fma": Operation("fma", (BINARY64,) * 3, BINARY64),
    "int to double": Operation("convert", (Int(32, True),), BINARY64),
    "double to int": Operation("convert", (BINARY64,), Int(32, True)),
    "float to double": Operation("convert", (BINARY32,), BINARY64),
    "double to float": Operation("convert", (BINARY64,), BINARY32),
}


def synthesised(variant: Implementation, technology: Technology) -> Cost:
    """The variant mapped on its own."""
    operands = dict(zip("abc", variant.operation.operands, strict=False))
    ports = "".join(f"input [{number.bits - 1}:0] {name}, " for name, number in operands.items())
    header = (
        f"module unit (input clk, go, {ports}output [{variant.operation.result.bits - 1}:0] y);"
    )
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "unit.v").write_text(
            f"{header} {variant.instance('u', 'go', list(operands), 'y')} endmodule"
        )
        files = [Path(shutil.copy(path, scratch)).name for path in library_files([variant])]
        return yosys.measure(technology, scratch, ["unit.v", *files], "unit")[0]


def main(clocks: list[float]) -> None:
    """Print the fastest and the smallest variant of each operation."""
    technology = resolve(TechnologySettings(), binary_package)
    areas, met = [], []
    print("operation         clock interval latency      area  /estimate  logic ns  /estimate")
    for clock in clocks:
        catalogue = Catalogue(technology, clock)
        for name, operation in OPERATIONS.items():
            variants = catalogue.variants(operation)
            for variant in dict.fromkeys(variants[:1] + sorted(variants, key=lambda v: v.area)[:1]):
                cost = synthesised(variant, technology)
                areas.append(abs(variant.area / cost.area - 1))
                met.append(cost.delay_ns <= catalogue.budget_ns)
                print(
                    f"{name:17} {clock:5} {variant.interval:8} {variant.latency:7} {cost.area:9.0f}"
                    f" {cost.area / variant.area:10.2f} {cost.delay_ns:9.2f}"
                    f" {cost.delay_ns / variant.longest_ns:10.2f}",
                    flush=True,
                )
    print(f"area error: median {statistics.median(areas):.0%}, worst {max(areas):.0%}")
    print(f"{sum(met)} of {len(met)} meet their clock")


if __name__ == "__main__":
    main([float(word) for word in sys.argv[1:]] or [2.5, 5])
