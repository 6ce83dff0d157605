"""Multipliers of DSP blocks give the processor's products."""

import dataclasses
import random

import pytest
from hls.operators.test_arithmetic import check

from a3d.hls.operators.catalogue import Catalogue
from a3d.hls.operators.model import BINARY32, BINARY64, Int, Operation
from a3d.technology.devices import DEVICES


@pytest.mark.parametrize("tile", [(18, 18), (27, 18)])
def test_products_of_any_width(ecp5, tmp_path, monkeypatch, tile):
    monkeypatch.setitem(DEVICES, "ecp5", dataclasses.replace(DEVICES["ecp5"], dsp_bits=tile))
    chance = random.Random(tile[0])
    operations = [Operation("fmul", (number, number), number) for number in (BINARY32, BINARY64)]
    for _ in range(16):
        widths = [1, 2, 17, 18, 19, 26, 27, 35, chance.randint(1, 70)]
        a, b = (Int(chance.choice(widths), chance.random() < 0.5) for _ in range(2))
        result = chance.choice([a.bits + b.bits, chance.randint(1, a.bits + b.bits)])
        operations.append(Operation("mul", (a, b), Int(result)))
    variants = []
    for clock_ns in (13, 30):
        catalogue = Catalogue(ecp5, clock_ns)
        for operation in operations:
            tiled = [variant for variant in catalogue.variants(operation) if variant.dsps]
            variants += chance.sample(tiled, min(1, len(tiled)))
    assert len({variant.latency for variant in variants}) > 2
    check(list(dict.fromkeys(variants)), tmp_path, 300)


def test_a_product_takes_one_block_for_each_tile(ecp5):
    def blocks(a, b, result):
        variants = Catalogue(ecp5, 20).variants(
            Operation("mul", (Int(a, True), Int(b, True)), Int(result))
        )
        return {variant.dsps for variant in variants if variant.interval == 1}

    assert (blocks(18, 18, 36), blocks(32, 32, 64), blocks(32, 32, 32)) == ({1}, {4}, {3})
