"""Schedules one design point with the built-in engine."""

import re
from pathlib import Path

from a3d.dse.baseline import unit_area
from a3d.dse.limits import describe_limit
from a3d.dse.on_board import Setting, board_figures
from a3d.dse.point import RESULT, Figures, Point, PointResult
from a3d.dse.rams import count_rams
from a3d.dse.settings import DseSettings
from a3d.hls import engine
from a3d.hls.design import Design, Infeasible
from a3d.hls.kernel_info import ANALYSIS, KernelInfo
from a3d.support.cache import digest
from a3d.system.assembly import estimated_logic
from a3d.technology.model import Technology


def estimate(
    point: Point, analysis: Path, technology: Technology, settings: DseSettings, out: Path
) -> PointResult:
    """Write the point's Verilog and `point.json` to `out`. An infeasible point is a result like any other."""
    info = KernelInfo.load(analysis / ANALYSIS)
    try:
        design = engine.schedule(analysis, point.directives, technology, out)
        figures = estimated_figures(design, analysis, technology, settings)
    except Infeasible as infeasible:
        for file in [*out.glob("*.v"), *out.glob("design.json")]:  # It was made, and does not fit.
            file.unlink()
        result = PointResult(point=point, reason=infeasible.reason)
    else:
        code = [
            re.sub(r"//.*", "", (out / name).read_text(encoding="utf-8")) for name in design.verilog
        ]
        result = PointResult(
            point=point,
            estimate=figures,
            limit=describe_limit(design, info),
            verilog_digest=digest(" ".join(code).split()),
            synthesised_luts=design.area if technology.board else 0,
        )
    result.save(out / RESULT)
    return result


def estimated_figures(
    design: Design, analysis: Path, technology: Technology, settings: DseSettings
) -> Figures:
    """The scheduler's. A design that does not fit its board is `Infeasible`."""
    if board := technology.board:
        critical_ns = design.clock_ns / technology.margin
        setting = Setting.of(board, analysis, settings.max_cores)
        return board_figures(setting, design, estimated_logic(design), critical_ns, design.cycles)
    rams = count_rams(design, unit_area(technology), settings)
    return Figures(cycles=design.cycles, clock_ns=design.clock_ns, area=design.area, rams=rams)
