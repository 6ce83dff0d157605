"""pareto.csv and points.csv."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from a3d.dse.measurement import Measurement
from a3d.dse.point import PointResult
from a3d.report.summary import KernelSummary

_PARETO = (
    *("kernel", "id", "cycles", "clock_ns", "latency_ns", "area_um2", "area", "area_unit", "technology"),
    *("ram_bits", "ram_banks", "cosim", "obtained", "settings", "top", "verilog"),
)
_POINTS = ("kernel", "id", "status", "cycles", "clock_ns", "latency_ns", "area", "obtained", "settings", "reason")
_MEASURED = "cycles simulated; clock and area synthesised"


@dataclass(frozen=True)
class Explored:
    """A kernel with all its points, by id."""

    kernel: KernelSummary
    estimates: Mapping[str, PointResult]
    measurements: Mapping[str, Measurement]


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Whole numbers lose their `.0`."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _write(path: Path, columns: tuple[str, ...], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(columns)
        table.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def write_pareto(kernels: list[KernelSummary], path: Path) -> None:
    """One row for each design on a front."""
    rows = (
        design.model_dump()
        | {"kernel": kernel.name, "area_unit": kernel.area_unit, "technology": kernel.technology}
        | {"obtained": _MEASURED, "verilog": " ".join(design.verilog)}
        for kernel in kernels
        for design in kernel.pareto
    )
    _write(path, _PARETO, rows)


def _point_rows(explored: Explored) -> Iterator[dict[str, object]]:
    front = {design.id for design in explored.kernel.pareto}
    for name, result in explored.estimates.items():
        measurement = explored.measurements.get(name, Measurement())
        row: dict[str, object] = {"kernel": explored.kernel.name, "id": name, "settings": result.point.describe()}
        row |= {"status": "infeasible", "reason": result.reason or measurement.reason}
        if figures := measurement.figures or result.estimate:
            row |= {key: round(value, 2) for key, value in (*figures, ("latency_ns", figures.latency_ns))}
            row["status"] = "pareto" if name in front else "verified" if measurement.figures else "feasible"
            row["obtained"] = _MEASURED if measurement.figures else "estimated"
        yield row


def write_points(kernels: list[Explored], path: Path) -> None:
    """One row for each point that has run, with the reason if it is infeasible."""
    _write(path, _POINTS, (row for explored in kernels for row in _point_rows(explored)))
