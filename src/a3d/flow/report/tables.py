"""pareto.csv and points.csv."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from a3d.dse.measurement import Measurement
from a3d.dse.point import Figures, Point, PointResult
from a3d.flow.report.gains import Gain
from a3d.flow.report.summary import KernelSummary, ParetoDesign

_RAMS = ("ram_bits", "ram_banks", "ram_ports", "ram_cost")
_PARETO = (
    "kernel", "id", "cycles", "clock_ns", "latency_ns",
    "area_um2", "area", "area_unit", "technology", *_RAMS, "energy_nj", "edp_nj_us",
    "cosim", "obtained", "settings", "limit", "top", "verilog", "backend", "resources", "workers",
)  # fmt: skip
_POINTS = (
    "kernel", "id", "status", "cycles", "clock_ns", "latency_ns", "area", *_RAMS,
    "obtained", "settings", "limit", "reason", "cosim", "workers",
)  # fmt: skip


@dataclass(frozen=True)
class Explored:
    """A kernel with all its points, by id."""

    kernel: KernelSummary
    estimates: Mapping[str, PointResult]
    measurements: Mapping[str, Measurement]
    skipped: Iterable[tuple[Point, str, str]] = ()
    """Those that the search looked at and did not run, each with its status and the reason."""
    gains: Mapping[str, Gain] = field(default_factory=dict)
    """With a target, for those that gave a design."""

    def figures(self) -> dict[str, Figures]:
        """The best that are known of each design."""
        known = {name: each.estimate for name, each in self.estimates.items()}
        known |= {name: each.figures for name, each in self.measurements.items() if each.figures}
        return {name: figures for name, figures in known.items() if figures}


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe, and `5.0` becomes `5`."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _write(path: Path, columns: tuple[str, ...], rows: Iterable[Mapping[str, object]]) -> None:
    import pandas  # It takes half a second, which only the writer should pay.

    cells = [{column: _cell(value) for column, value in row.items()} for row in rows]
    # Left to infer types, pandas makes floats of the integers in a column with an empty cell.
    table = pandas.DataFrame(cells, columns=list(columns), dtype=object)
    table.to_csv(path, index=False, lineterminator="\n")


def write_pareto(kernels: list[KernelSummary], path: Path) -> None:
    """One row for each design on a front."""
    rows = (_pareto_row(kernel, design) for kernel in kernels for design in kernel.pareto)
    _write(path, _PARETO, rows)


def _pareto_row(kernel: KernelSummary, design: ParetoDesign) -> dict[str, object]:
    return design.model_dump() | {
        "kernel": kernel.name,
        "area_unit": kernel.area_unit,
        "technology": kernel.technology,
        "backend": kernel.backend,
        "verilog": " ".join(design.verilog),
        "resources": " ".join(f"{name}={count}" for name, count in design.resources.items()),
    }


def point_rows(explored: Explored) -> Iterator[dict[str, object]]:
    """The rows of points.csv for one kernel."""
    front = {design.id for design in explored.kernel.pareto}
    for name, result in explored.estimates.items():
        measurement = explored.measurements.get(name, Measurement())
        row: dict[str, object] = {
            "kernel": explored.kernel.name,
            "id": name,
            "settings": result.point.describe(),
            "status": "unfinished" if result.unfinished else "infeasible",
            "reason": result.reason or measurement.reason,
        }
        if figures := measurement.figures or result.estimate:
            verified = measurement.figures is not None and measurement.simulated
            row |= figures.flat()
            row["limit"] = result.limit
            row["cosim"] = "passed" if verified else "not run"
            row["obtained"] = measurement.obtained if measurement.figures else result.obtained
            if name in front:
                row["status"] = "pareto"
            else:
                row["status"] = "verified" if verified else "feasible"
        yield row
    for point, status, reason in explored.skipped:
        row = {"kernel": explored.kernel.name, "id": point.id, "settings": point.describe()}
        yield row | {"status": status, "reason": reason}


def write_points(kernels: list[Explored], path: Path) -> None:
    """One row for each point that the search looked at, with the reason if it gave no design."""
    _write(path, _POINTS, (row for explored in kernels for row in point_rows(explored)))
