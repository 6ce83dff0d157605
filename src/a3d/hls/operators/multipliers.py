"""The steps of a3d_mul and a3d_sum.

A multiplier is radix-4 Booth encoding, a Wallace tree of carry-save adders, and one last adder. A
serial one goes round a smaller tree, with some of the digits each time. On a board there is also one
of DSP blocks, whose partial products go through a tree of ordinary adders.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from a3d.hls.operators.blocks import WIDTHS, Blocks
from a3d.hls.operators.model import Int
from a3d.hls.operators.pipeline import Circuit, LogicStep, beside, chain, scaled
from a3d.technology.model import Cost, DspBlock

_ROUNDS = (2, 3, 4, 6, 8, 12, 16, 32)
_THIN = 8
"""Where there are DSP blocks, only an operand this narrow gets a parallel multiplier in LUTs."""
_ROW_WORK, _HALF_ADDER_WORK = 0.55, 0.45
"""The area of one bit of a Booth row, and of a half adder, in full adders."""


@dataclass(frozen=True)
class _Tree:
    """What is left of a3d_booth once constant bits are gone."""

    work: tuple[float, ...]
    """By level, in full adders."""
    bits: tuple[int, ...]
    """The outputs of each level."""


@functools.cache
def _tree(wide: int, digits: int, result: int, addend: bool = False) -> _Tree:
    """Follow the reduction, with each row as a mask of the bits that are not constant."""
    row = (1 << (wide + 1)) - 1
    # Each row also holds the bit that completes the negation of the row before.
    rows = [(row << 2 * i) | (1 << 2 * i >> 2) for i in range(digits)]
    if addend:
        rows.append(-1)
    rows.append(1 << (2 * digits - 2))
    mask = (1 << result) - 1
    rows = [row & mask for row in rows]
    bits = [sum(row.bit_count() for row in rows)]
    booth_bits = bits[0] - result if addend else bits[0]
    work = [_ROW_WORK * booth_bits]
    while len(rows) > 2:
        reduced = []
        adders = 0.0
        for u, v, w in zip(rows[0::3], rows[1::3], rows[2::3], strict=False):
            several = (u & v) | (u & w) | (v & w)
            three = u & v & w
            adders += three.bit_count() + _HALF_ADDER_WORK * (several & ~three).bit_count()
            reduced += [u | v | w, several << 1 & mask]
        rows = reduced + rows[len(rows) // 3 * 3 :]
        work.append(adders)
        bits.append(sum(row.bit_count() for row in rows))
    return _Tree(tuple(work), tuple(bits))


def _tree_steps(
    blocks: Blocks, wide: int, digits: int, result: int, addend: bool = False
) -> list[LogicStep]:
    """The Booth rows and each level of adders, priced from the nearest measured tree."""

    def unlikeness(size: int) -> int:
        penalty = wide if size == WIDTHS["tree"][0] else 0  # the smallest is a poor guide
        return abs(size - 2 * digits) + penalty

    size = min(WIDTHS["tree"], key=unlikeness)
    model = _tree(size, size // 2, 2 * size)
    measured = blocks("tree", size)
    level_ns = (measured.delay_ns - blocks("row", size).delay_ns) / (len(model.work) - 1)
    adder_area = measured.area / sum(model.work)
    tree = _tree(wide, digits, result, addend)
    steps = []
    for level, (work, bits) in enumerate(zip(tree.work, tree.bits, strict=True)):
        delay_ns = level_ns if level else blocks("row", wide).delay_ns
        steps.append(LogicStep(Cost(delay_ns, work * adder_area), bits, ("TREE_CUTS", level)))
    return steps


def multipliers(blocks: Blocks, a: Int, b: Int, result: int) -> Iterator[Circuit]:
    """The parallel multipliers and the serial ones. Each one's last step is its adder."""
    if blocks.dsp:
        wider, narrower = blocks.dsp.bits
        for tile in dict.fromkeys([(wider, narrower), (narrower, wider)]):
            yield _tiled(blocks, blocks.dsp, tile, (a, b), result)
    # Booth encoding reads both operands as signed, so an unsigned one takes another bit.
    narrow, wide = sorted(each.bits if each.signed else each.bits + 1 for each in (a, b))
    useful_rounds = [rounds for rounds in reversed(_ROUNDS) if 2 * rounds <= narrow + 1]
    digits_per_round = dict.fromkeys(-(-narrow // (2 * rounds)) for rounds in useful_rounds)
    for fast in (False, True):
        shape = {
            "A": a.bits,
            "B": b.bits,
            "Y": result,
            "A_SIGNED": a.signed,
            "B_SIGNED": b.signed,
            "FAST": fast,
        }
        if not blocks.dsp or narrow <= _THIN:
            tree = _tree_steps(blocks, wide, (narrow + 1) // 2, result)
            yield Circuit("a3d_mul", shape, [*tree, LogicStep(blocks.adder(result, fast))])
        for digits in digits_per_round:
            rounds = -(-narrow // (2 * digits))
            width = wide + 2 * digits
            tree = _tree_steps(blocks, wide, digits, width, addend=True)
            load = Cost(
                blocks("mux2", 2 * wide).delay_ns, blocks("enabled", 2 * wide + narrow).area
            )
            loop = chain(
                *(step.cost for step in tree),
                blocks.adder(width, fast),
                scaled(blocks.passage, area=0),
            )
            steps = [LogicStep(load, cycles=rounds), LogicStep(loop)]
            yield Circuit("a3d_mul", shape | {"ROUNDS": rounds}, steps, rounds)


def _tiled(
    blocks: Blocks, dsp: DspBlock, tile: tuple[int, int], operands: tuple[Int, Int], result: int
) -> Circuit:
    """a3d_dsp_mul. A term of its tree is known here by how far it is shifted."""
    a, b = operands
    places_a, places_b = (
        range(0, max(number.bits - 1 if number.signed else number.bits, 1), bits - 1)
        for number, bits in zip(operands, tile, strict=True)
    )
    shifts = [place_a + place_b for place_b in places_b for place_a in places_a]
    products = [min(sum(tile), result - shift) for shift in shifts if shift < result]
    tiles = Cost(dsp.delay_ns, dsp.price * len(products))
    steps = [LogicStep(tiles, sum(products), ("TREE_CUTS", 0))]
    while len(shifts) > 1:
        # Below the higher term's lowest bit, the other passes through.
        pairs = zip(shifts[0::2], shifts[1::2], strict=False)
        sums = [blocks("add", result - max(pair)) for pair in pairs if max(pair) < result]
        shifts = [min(shifts[at : at + 2]) for at in range(0, len(shifts), 2)]
        bits = sum(max(result - shift, 0) for shift in shifts)
        steps.append(LogicStep(beside(Cost(0, 0), *sums), bits, ("TREE_CUTS", len(steps))))
    if len(steps) == 1:
        steps.append(LogicStep(Cost(0, 0)))  # so that registers can follow a lone tile
    shape = {"A": a.bits, "B": b.bits, "Y": result, "A_SIGNED": a.signed, "B_SIGNED": b.signed}
    tiling = {"TILE_A": tile[0], "TILE_B": tile[1]}
    return Circuit("a3d_mul", shape | tiling, steps, dsps=len(products))


def adders(blocks: Blocks, result: int) -> Iterator[Circuit]:
    """The small adder and the fast one."""
    for fast in (False, True):
        yield Circuit(
            "a3d_sum", {"W": result, "FAST": fast}, [LogicStep(blocks.adder(result, fast))]
        )
