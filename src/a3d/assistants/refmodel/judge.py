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
from a3d.assistants.refmodel.interface import Pin, Pinout, Response, Row
from a3d.assistants.refmodel.result import Difference, GoldenComparison, OutputCount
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
        words = [*stage(golden.files, folder, golden.synthesised_only), "judge.sv"]
        require_compiled(verilate.translate(folder, "a3d_judge", words), golden.files)
        self._program = verilate.link(folder, NATIVE / "judge.cpp", folder / "judge")

    def compare(
        self,
        stimuli: Literal["testbench", "random"],
        waves: Waves,
        expectations: Sequence[Expectation] = (),
    ) -> GoldenComparison:
        """Compare each specified output in every cycle after the first reset, and hold the RTL to `expectations`."""
        ports = waves.interface.outputs
        offsets = _offsets(ports)
        simulated = self._simulate(waves)
        cycles = range(len(waves.interface.resetting()), len(simulated))
        differing = [cycle for cycle in cycles if simulated[cycle][1]]

        def rtl_value(cycle: int, output: int) -> int:
            bits, _ = simulated[cycle]
            return (bits >> offsets[output]) % (1 << ports[output].width)

        def count(output: int) -> OutputCount:
            compared = [
                rtl_value(cycle, output)
                for cycle in cycles
                if waves.outputs[cycle][output] is not None
            ]
            toggled = 0
            for before, after in itertools.pairwise(compared):
                toggled |= before ^ after
            return OutputCount(
                compared=len(compared),
                skipped=len(cycles) - len(compared),
                toggled_bits=toggled.bit_count(),
            )

        outputs = {port.name: count(output) for output, port in enumerate(ports)}
        unmet = [each for each in expectations if rtl_value(each.cycle, each.output) != each.value]
        comparison = GoldenComparison(
            stimuli=stimuli,
            cycles=len(cycles),
            output_bits=offsets[-1],
            toggled_bits=sum(each.toggled_bits for each in outputs.values()),
            outputs=outputs,
            differing_cycles=len(differing),
            expectations=len(expectations),
            unmet_by_rtl=Counter(
                f"line {each.line}: {each.why}".removesuffix(": ") for each in unmet
            ),
        )
        counts = comparison.differing_cycles_by_output
        for cycle, (output, port) in itertools.product(differing, enumerate(ports)):
            model, rtl = waves.outputs[cycle][output], rtl_value(cycle, output)
            if model is not None and model != rtl:
                counts[port.name] = counts.get(port.name, 0) + 1
                comparison.first = comparison.first or Difference(
                    cycle=cycle, port=port.name, model=hex(model), rtl=hex(rtl)
                )
        return comparison

    def _simulate(self, waves: Waves) -> list[tuple[int, bool]]:
        """For each cycle, the RTL's outputs and whether the model's differ."""
        given, found = self._program.with_name("model.bin"), self._program.with_name("rtl.bin")
        driven, outputs = _offsets(waves.interface.driven), _offsets(waves.interface.outputs)
        masks = [(1 << port.width) - 1 for port in waves.interface.outputs]
        with given.open("wb") as file:
            for inputs, response in zip(waves.inputs, waves.outputs, strict=True):
                values, specified = _masked(response, masks)
                file.write(_packed(inputs, driven))
                file.write(_packed(values, outputs))
                file.write(_packed(specified, outputs))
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


def _masked(response: Response, masks: Sequence[int]) -> tuple[Row, Row]:
    """Each output's value and the mask of its bits. Both are 0 for one that is unspecified."""
    values = tuple(value or 0 for value in response)
    pairs = zip(response, masks, strict=True)
    return values, tuple(0 if value is None else mask for value, mask in pairs)


def _packed(row: Row, offsets: Sequence[int]) -> bytes:
    bits = sum(value << offset for value, offset in zip(row, offsets, strict=False))
    return bits.to_bytes(_bytes(offsets[-1]), "little")
