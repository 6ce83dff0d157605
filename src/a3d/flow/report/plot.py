"""The plot of the fronts: latency and area, or with a target speed-up and share of the card."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from a3d.dse.on_board import OBTAINED
from a3d.dse.point import Figures
from a3d.flow.report.gains import front_of
from a3d.flow.report.summary import KernelSummary
from a3d.flow.report.tables import Explored

_GREEN, _GREY = "#1b7837", "0.55"


def _places(designs: Iterable[Figures | None]) -> tuple[list[float], list[float]]:
    known = [figures for figures in designs if figures]
    return [figures.latency_ns * 1e-9 for figures in known], [figures.cost for figures in known]


def _draw(explored: Explored, axes: Axes) -> None:
    if explored.gains:
        _draw_gains(explored, axes)
        _label_gains(explored.kernel, axes)
    else:
        _draw_designs(explored, axes)
        _label_axes(explored.kernel, axes)


def _draw_gains(explored: Explored, axes: Axes) -> None:
    gains, measurements, figures = explored.gains, explored.measurements, explored.figures()

    def mark(names: Iterable[str], style: str, label: str, **looks: Any) -> None:
        if points := [gains[name] for name in names]:
            axes.plot(*zip(*points, strict=True), style, label=label, **looks)

    verified = {name for name, each in measurements.items() if each.figures}
    measured = {name: gain for name, gain in gains.items() if name in verified}
    front = front_of(measured)
    mark((name for name in gains if name not in measurements), ".", "Estimated", color=_GREY)
    mark(sorted(measured.keys() - front), "x", "Verified, off the front", color=_GREY)
    mark(front, "o-", "Front, verified", color=_GREEN, drawstyle="steps-post")
    if own := explored.kernel.speedup:
        mark([own.design], "o", "On the card", color=_GREEN, fillstyle="none", markersize=13)
    for name in front:
        workers = figures[name].workers
        text = name if workers == 1 else f"{name}, {workers} cores"
        axes.annotate(
            text,
            gains[name],
            xytext=(-8, 8),
            textcoords="offset points",
            ha="right",
            fontsize=8,
            color=_GREEN,
        )
    axes.axhline(1, color="0.2", linestyle=":", label="One core of this processor")


def _label_gains(kernel: KernelSummary, axes: Axes) -> None:
    axes.set(xscale="log", yscale="log")
    axes.margins(0.15)
    axes.set_xlim(axes.get_xlim()[0] / 2, 1)
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    axes.yaxis.set_major_formatter("{x:.3g}")
    axes.set_title(kernel.name, parse_math=False)
    place = f"Share of {kernel.technology}, in the resource that a design uses most"
    axes.set_xlabel(place, parse_math=False)
    axes.set_ylabel("Predicted speed-up of the whole application")
    axes.grid(color="0.92")
    axes.legend(fontsize=8, ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.13))


def _draw_designs(explored: Explored, axes: Axes) -> None:
    kernel = explored.kernel
    off_front = {name: each.figures for name, each in explored.measurements.items()}
    front = [off_front.pop(design.id) for design in kernel.pareto]
    guesses = [
        each.estimate
        for name, each in explored.estimates.items()
        if name not in explored.measurements
    ]
    simulated = all(design.cosim == "passed" for design in kernel.pareto)

    if any(guesses):
        axes.plot(*_places(guesses), ".", color=_GREY, label="Estimated")
    if any(off_front.values()):
        label = f"{'Verified' if simulated else 'Not simulated'}, off the front"
        axes.plot(*_places(off_front.values()), "x", color=_GREY, label=label)

    builtin = kernel.backend == "builtin"
    source = "synthesised" if builtin else f"clock and area from {kernel.backend}"
    latencies, costs = _places(front)
    axes.plot(
        latencies,
        costs,
        "o-" if simulated else "o--",
        color=_GREEN,
        fillstyle="full" if simulated else "none",
        drawstyle="steps-post",
        label=f"Pareto front: {'simulated' if simulated else 'NOT SIMULATED'}, {source}",
    )
    for design, latency, cost in zip(kernel.pareto, latencies, costs, strict=True):
        place = (latency, cost)
        axes.annotate(
            design.id, place, xytext=(5, 5), textcoords="offset points", fontsize=8, color=_GREEN
        )


def _label_axes(kernel: KernelSummary, axes: Axes) -> None:
    has_free_design = not all(design.area + design.ram_cost for design in kernel.pareto)
    axes.set_xscale("log")
    axes.set_yscale("linear" if has_free_design else "log")
    for axis, unit in ((axes.xaxis, "s"), (axes.yaxis, "")):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log":  # Powers of ten alone would leave a short axis bare.
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axis.set_major_formatter(EngFormatter(unit))
        axis.set_minor_formatter(NullFormatter())
    axes.set_title(kernel.name, parse_math=False)
    is_predicted = any(design.obtained == OBTAINED for design in kernel.pareto)
    axes.set_xlabel(
        "Predicted time of a mean call" if is_predicted else "Latency of the largest recorded call"
    )
    size = "Logic area plus RAM cost" if kernel.backend == "builtin" else "Area"
    axes.set_ylabel(f"{size} ({kernel.area_unit}, {kernel.technology})", parse_math=False)
    axes.margins(0.15)
    axes.grid(color="0.92")
    axes.legend(fontsize=8)


def write_plot(kernels: list[Explored], path: Path) -> None:
    """One panel for each kernel. Each must have a front."""
    figure = Figure(figsize=(7.5, 4.8 * len(kernels)), layout="constrained")
    for number, explored in enumerate(kernels, 1):
        _draw(explored, figure.add_subplot(len(kernels), 1, number))
    figure.savefig(path, dpi=130)
