"""Runs several operator variants side by side in Verilator, with noise on their inputs between jobs."""

import random
import shutil
from pathlib import Path

import numpy as np

from a3d.hls.operators.catalogue import library_files
from a3d.rtl import verilate
from a3d.support import process


def size(bits):
    return -(-bits // 32) * 4


def run_variants(jobs, folder):
    """`jobs` pairs variants with lists of operand tuples. Returns each variant's results."""
    lines, inputs, outputs = [], 0, 0
    for number, (variant, _) in enumerate(jobs):
        go, operands = f"in[{8 * inputs}]", []
        inputs += 4
        for operand in variant.operation.operands:
            operands.append(f"in[{8 * inputs}+:{operand.bits}]")
            inputs += size(operand.bits)
        bits = variant.operation.result.bits
        lines.append(variant.instance(f"unit{number}", go, operands, f"out[{8 * outputs}+:{bits}]"))
        outputs += size(bits)
    header = (
        f"module rig (input clk, input [{8 * inputs - 1}:0] in, output [{8 * outputs - 1}:0] out);"
    )
    (folder / "rig.v").write_text("\n".join([header, *lines, "endmodule\n"]))
    files = [
        Path(shutil.copy(path, folder)).name
        for path in library_files(variant for variant, _ in jobs)
    ]
    translated = verilate.translate(folder, "rig", ["rig.v", *files])
    assert translated.status == 0, translated.stderr
    program = verilate.link(folder, Path(__file__).parent / "rig.cpp", folder / "rig")

    noise = random.Random(0)
    starts = []
    for variant, operands in jobs:
        cycle, cycles = 0, []
        for _ in operands:
            cycles.append(cycle)
            cycle += variant.interval + noise.choice([0, 0, 0, 1, 3])
        starts.append(cycles)
    length = (
        max(cycles[-1] + variant.latency for (variant, _), cycles in zip(jobs, starts, strict=True))
        + 1
    )
    stimulus, at = bytearray(np.random.default_rng(0).bytes(length * inputs)), 0
    for (variant, operands), cycles in zip(jobs, starts, strict=True):
        sizes = [size(operand.bits) for operand in variant.operation.operands]
        stimulus[at::inputs] = bytes(length)
        for cycle, values in zip(cycles, operands, strict=True):
            data = b"\1\0\0\0" + b"".join(
                v.to_bytes(n, "little") for v, n in zip(values, sizes, strict=True)
            )
            stimulus[cycle * inputs + at : cycle * inputs + at + len(data)] = data
        at += 4 + sum(sizes)
    (folder / "in").write_bytes(stimulus)
    process.run([program, str(length), str(inputs), str(outputs), folder / "in", folder / "out"])

    response, at, results = (folder / "out").read_bytes(), 0, []
    for (variant, _), cycles in zip(jobs, starts, strict=True):
        bits = variant.operation.result.bits
        places = [(cycle + variant.latency) * outputs + at for cycle in cycles]
        results.append(
            [int.from_bytes(response[p : p + size(bits)], "little") % (1 << bits) for p in places]
        )
        at += size(bits)
    return results
