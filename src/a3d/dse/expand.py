"""genDSE: expands a space into one directive file per point and a CSV manifest.

The points are the Cartesian product of the dimensions. UNROLL of LOOP_I in [no, 2] and CLOCK_PERIOD
in [2, 5] give four. Combinations that come to the same directives are one point.
"""

import fnmatch
import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from a3d.dse.manifest import GRID, Grid, write_points
from a3d.dse.point import Point
from a3d.dse.settings import MAX_POINTS
from a3d.dse.space import (
    OF_ARRAYS,
    CompoundValue,
    Dimension,
    Space,
    Value,
    read_spaces,
    usable_banks,
)
from a3d.hls.directives import MAX_UNROLL, Directives
from a3d.hls.kernel_info import KernelInfo
from a3d.support.errors import A3dError
from a3d.support.yamlfile import suggestion

Choice = dict[tuple[str, str], Value]
"""Values by directive and target."""
_FACTORS = ("UNROLL", "THREADS", *OF_ARRAYS)
"""Several dimensions may set these for one target."""


@dataclass(frozen=True)
class _TargetChecker:
    """Checks targets against a kernel. With no kernel, they are taken as written."""

    analysis: KernelInfo | None

    def match(self, kind: str, pattern: str) -> list[str]:
        """The loops or arrays that a name or a pattern stands for in a directive."""
        if self.analysis is None:
            if "*" in pattern:
                raise A3dError(f"the pattern {pattern!r} needs the kernel's analysis")
            return [pattern]

        # Any target can be named. A pattern matches only those that the directive suits.
        arrays, loops = self.analysis.arrays, self.analysis.loops
        if kind in (*OF_ARRAYS, "REPLICATE"):
            what, known = "array", [array.name for array in arrays]
            suited = [array.name for array in arrays if kind == "INTERLEAVE" or array.read_only]
        else:
            what, known = "loop", [loop.label for loop in loops]
            on_cores = kind in ("PARALLEL", "THREADS", "SLIDE", "SPREAD")
            suited = [
                loop.label for loop in loops if (loop.parallel if on_cores else loop.innermost)
            ]

        if "*" in pattern:
            found = fnmatch.filter(suited, pattern)
            if found or pattern == "*":
                return found
        elif pattern in known:
            return [pattern]
        hint = suggestion(pattern, known) or f"; its {what}s are: {', '.join(known) or 'none'}"
        raise A3dError(f"{self.analysis.top} has no {what} `{pattern}`{hint}")

    def trip_count(self, label: str) -> int:
        """The factor that unrolls a loop in full."""
        loops = self.analysis.loops if self.analysis else []
        count = next((loop.trip_count for loop in loops if loop.label == label), None)
        if count is None or count > MAX_UNROLL:
            raise A3dError(
                f"`full` needs a known, constant trip count of at most {MAX_UNROLL}, "
                f"and {label} has none"
            )
        return max(1, count)


def _choice(dimension: Dimension, variant: CompoundValue, names: _TargetChecker) -> Choice:
    choice: Choice = {}
    for kind, factors in (
        ("INTERLEAVE", variant.interleave),
        ("PACK", variant.pack),
        ("UNROLL", variant.unroll),
        ("THREADS", variant.threads),
        ("PARALLEL", dict.fromkeys(variant.parallel, True)),
        ("SLIDE", dict.fromkeys(variant.slide, True)),
        ("SPREAD", dict.fromkeys(variant.spread, True)),
        ("REPLICATE", dict.fromkeys(variant.replicate, True)),
    ):
        for pattern, factor in factors.items():
            for name in names.match(kind, pattern):
                choice[kind, name] = factor
    for pattern in (*variant.flatten, *variant.alternate):
        for name in names.match("PIPELINE_II", pattern):
            choice["PIPELINE_II", name] = "min"
            if pattern in variant.alternate:
                choice["ALTERNATE", name] = True
    if not dimension.targets:
        choice[dimension.type, ""] = variant.value
    for pattern in dimension.targets:
        for name in names.match(dimension.type, pattern):
            choice[dimension.type, name] = (
                names.trip_count(name) if variant.value == "full" else variant.value
            )
    return choice


def _point(choices: tuple[Choice, ...], max_banks: int) -> Point:
    """Join one choice per dimension. Of two factors for one loop or array, the larger holds."""
    merged: dict[tuple[str, str], Any] = {}
    for choice in choices:
        for (kind, target), value in choice.items():
            if kind in _FACTORS:
                factor = max(int(value or 1), merged.get((kind, target), 1))
                merged[kind, target] = min(factor, max_banks) if kind in OF_ARRAYS else factor
            else:
                merged[kind, target] = value

    def by_target(wanted: str, *idle: Value) -> dict[str, Any]:
        """One directive's values, without those that would change nothing."""
        return {
            target: value
            for (kind, target), value in sorted(merged.items())
            if kind == wanted and value not in idle
        }

    default = Directives()
    directives = Directives(
        goal=merged.get(("DESIGN_GOAL", ""), default.goal),
        clock_ns=merged.get(("CLOCK_PERIOD", ""), default.clock_ns),
        unroll=by_target("UNROLL", 1),
        pipeline=by_target("PIPELINE_II", None),
        interleave=by_target("INTERLEAVE", 1),
        pack=by_target("PACK", 1),
        alternate=list(by_target("ALTERNATE")),
        parallel=list(by_target("PARALLEL")),
        threads=by_target("THREADS"),
        slide=list(by_target("SLIDE")),
        spread=list(by_target("SPREAD")),
        replicate=list(by_target("REPLICATE")),
    )
    return Point(directives=directives)


def _cells(space: Space, analysis: KernelInfo | None, max_banks: int) -> list[Point]:
    """The point of each combination of values."""
    size = math.prod(len(dimension.values) for dimension in space.dimensions)
    if size > MAX_POINTS:
        raise A3dError(f"the design space has {size:,} points, and the limit is {MAX_POINTS:,}")
    axes: list[list[Choice]] = []
    owners: dict[tuple[str, str], str] = {}
    names = _TargetChecker(analysis)
    for dimension in space.dimensions:
        try:
            axis = [_choice(dimension, variant, names) for variant in dimension.values]
        except A3dError as error:
            raise A3dError(f"dimension {dimension.id}: {error}") from None
        axes.append(axis)
        for kind, target in axis[0]:
            if kind in _FACTORS:
                continue
            if (kind, target) in owners:
                both = f"{owners[kind, target]} and {dimension.id}"
                setting = f"{kind} of {target}" if target else kind
                raise A3dError(f"dimensions {both} both set {setting}")
            owners[kind, target] = dimension.id
    banks = usable_banks(max_banks)
    return [_point(choices, banks) for choices in itertools.product(*axes)]


def _distinct(points: list[Point]) -> list[Point]:
    return list({point.id: point for point in points}.values())


def expand(space: Space, analysis: KernelInfo | None, max_banks: int) -> list[Point]:
    """The distinct points of a space, in its order."""
    return _distinct(_cells(space, analysis, max_banks))


def gen_dse(path: Path, analysis: KernelInfo | None, max_banks: int, out: Path) -> list[Point]:
    """Expand the one space in a file into `out`."""
    spaces = read_spaces(path)
    if len(spaces) != 1:
        raise A3dError(f"{path} holds {len(spaces)} spaces, and only one can be expanded at a time")
    try:
        cells = _cells(spaces[0], analysis, max_banks)
    except A3dError as error:
        raise A3dError(f"{path}: {error}") from None
    points = _distinct(cells)
    write_points(points, out)
    sizes = [len(dimension.values) for dimension in spaces[0].dimensions]
    Grid(sizes=sizes, cells=[point.id for point in cells]).save(out / GRID)
    return points
