"""The independent check: the golden RTL and the model in lock step, through DPI.

No agent's code runs here. The model has run in its sandbox, and the bench is handed its outputs
cycle by cycle.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from a3d.assistants.refmodel.golden import Golden, require_compiled, stage
from a3d.assistants.refmodel.harness import NATIVE
from a3d.assistants.refmodel.interface import Pin, Pinout, Row
from a3d.assistants.refmodel.result import Difference, GoldenComparison
from a3d.assistants.refmodel.script import Expectation
from a3d.assistants.refmodel.waves import Waves
from a3d.rtl import verilate
from a3d.support import process
from a3d.support.errors import A3dError
from a3d.support.templates import fill

_WORD = 4


class Judge:
    """A simulator of the golden RTL, built in an empty folder."""

    def __init__(self, golden: Golden, interface: Pinout, folder: Path) -> None:
        vectors = {"inputs": interface.driven, "outputs": interface.outputs}
        pins = [
            (name, *pin)
            for name, ports in vectors.items()
            for pin in zip(ports, _offsets(ports), strict=False)
        ]
        bench = fill(
            NATIVE / "judge.sv.j2",
            {"top": golden.top, "arrays": golden.arrays, "interface": interface, "pins": pins},
        )
        (folder / "judge.sv").write_text(bench, encoding="utf-8")
        words = [*stage(golden.files, folder), "judge.sv"]
        require_compiled(verilate.translate(folder, "a3d_judge", words), golden.files)
        self._program = verilate.link(folder, NATIVE / "judge.cpp", folder / "judge")

    def compare(
        self,
        stimuli: Literal["testbench", "random"],
        waves: Waves,
        expectations: Sequence[Expectation] = (),
    ) -> GoldenComparison:
        """Compare every output in every cycle after the first reset, and hold the RTL to `expectations`."""
        ports, skipped = waves.interface.outputs, len(waves.interface.resetting())
        offsets = _offsets(ports)
        simulated = self._simulate(waves)
        cycles = list(enumerate(simulated))[skipped:]
        differing = [cycle for cycle, (_, differs) in cycles if differs]
        toggled = 0
        for before, after in itertools.pairwise(bits for _, (bits, _) in cycles):
            toggled |= before ^ after

        def rtl_value(cycle: int, output: int) -> int:
            bits, _ = simulated[cycle]
            return (bits >> offsets[output]) % (1 << ports[output].width)

        unmet = [each for each in expectations if rtl_value(each.cycle, each.output) != each.value]
        comparison = GoldenComparison(
            stimuli=stimuli,
            cycles=len(cycles),
            output_bits=offsets[-1],
            toggled_bits=toggled.bit_count(),
            differing_cycles=len(differing),
            expectations=len(expectations),
            unmet_by_rtl=Counter(
                f"line {each.line}: {each.why}".removesuffix(": ") for each in unmet
            ),
        )
        counts = comparison.differing_cycles_by_output
        for cycle, (output, port) in itertools.product(differing, enumerate(ports)):
            model, rtl = waves.outputs[cycle][output], rtl_value(cycle, output)
            if model != rtl:
                counts[port.name] = counts.get(port.name, 0) + 1
                comparison.first = comparison.first or Difference(
                    cycle=cycle, port=port.name, model=hex(model), rtl=hex(rtl)
                )
        return comparison

    def _simulate(self, waves: Waves) -> list[tuple[int, bool]]:
        """For each cycle, the RTL's outputs and whether the model's differ."""
        given, found = self._program.with_name("model.bin"), self._program.with_name("rtl.bin")
        driven, outputs = _offsets(waves.interface.driven), _offsets(waves.interface.outputs)
        rows = zip(waves.inputs, waves.outputs, strict=True)
        given.write_bytes(
            b"".join(_packed(inputs, driven) + _packed(model, outputs) for inputs, model in rows)
        )
        process.run(
            [self._program, str(len(waves.inputs)), given, found],
            what="the simulation of the golden RTL",
        )
        data, size = found.read_bytes(), _bytes(outputs[-1])
        starts = range(0, len(data), size + _WORD)
        if len(starts) != len(waves.inputs):
            raise A3dError(
                f"the golden RTL ended the simulation after {len(starts)} of {len(waves.inputs)} cycles"
            )
        return [
            (int.from_bytes(data[at : at + size], "little"), bool(data[at + size])) for at in starts
        ]


def _offsets(ports: Sequence[Pin]) -> list[int]:
    """Where each port starts in a vector of them all, and then that vector's width."""
    return [0, *itertools.accumulate(port.width for port in ports)]


def _bytes(width: int) -> int:
    return -(-width // (8 * _WORD)) * _WORD


def _packed(row: Row, offsets: Sequence[int]) -> bytes:
    bits = sum(value << offset for value, offset in zip(row, offsets, strict=False))
    return bits.to_bytes(_bytes(offsets[-1]), "little")
