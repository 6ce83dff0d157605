"""report.html: one file that needs no network."""

import base64
import gzip
import importlib.util
import os
from pathlib import Path
from typing import Any

from a3d.abi.interface import Interface
from a3d.agents.spending import Spending
from a3d.application.comparison.model import ApplicationCheck
from a3d.extraction.deps.model import load_dependencies
from a3d.flow.report import opening, worth
from a3d.flow.report.summary import CheckSummary, Summary
from a3d.flow.report.tables import Explored, point_rows
from a3d.flow.results import Results
from a3d.hls.design import Design
from a3d.numerics.formats import Formats
from a3d.support.disk import write_whole
from a3d.support.templates import fill
from a3d.support.wording import with_prefix
from a3d.technology.resources import WORDS
from a3d.verification.coverage.model import Coverage
from a3d.verification.refmodel.specification import host_guards, meaning, origins

_PAGE = Path(__file__).parent / "page"
_MOST_PACKED_BYTES = 12 << 20
"""Of compressed Verilog for each kernel. Measured designs come first; the rest of them then have only a link."""
_MOST_LINES = 2000


def write_page(results: Results, summary: Summary, explored: list[Explored], path: Path) -> None:
    """Gather what the stages that have passed left, and write the page."""
    profiled = "profile" in summary.stages and summary.stages["profile"].status == "passed"
    values = {
        "summary": summary,
        "answer": worth.answer(summary),
        "profile": results.profile() if profiled else None,
        "link": results.plan.config.report,
        "board": results.plan.board(),
        "production": results.plan.production,
        "resource_words": WORDS,
        "together": _check(results, summary.application_check),
        "kernels": [_kernel(results, each) for each in explored],
        "spending": Spending.load(results.folder / summary.ledger) if summary.ledger else None,
    }
    write_whole(path, render(values | opening_values(summary)).encode())


def opening_values(summary: Summary) -> dict[str, Any]:
    """What `outlook.html.j2` shows."""
    if not (outlook := worth.shown_outlook(summary)):
        return {"outlook": None}
    return {
        "outlook": outlook,
        "comparison_of_times": opening.comparison(outlook),
        "time_parts": opening.parts(outlook),
        "cores_sentence": opening.cores_sentence(outlook),
    }


def render(values: dict[str, Any]) -> str:
    """The page. The plotting library is part of it if any kernel has points."""
    plotly = importlib.util.find_spec("plotly")
    assert plotly and plotly.origin
    library = Path(plotly.origin).parent / "package_data" / "plotly.min.js"
    scripts = (
        [library, _PAGE / "explore.js"]
        if any(kernel["points"] for kernel in values["kernels"])
        else []
    )
    texts = [script.read_text(encoding="utf-8") for script in scripts]
    return fill(
        _PAGE / "report.html.j2", values | {"scripts": texts}, times=worth.times, si=with_prefix
    )


def _kernel(results: Results, explored: Explored) -> dict[str, Any]:
    kernel, slug = explored.kernel, Path(explored.kernel.folder).name
    folder, passed = (
        results.kernel_folder(slug),
        {s for s, end in kernel.stages.items() if end.status == "passed"},
    )
    found: dict[str, Any] = dict.fromkeys(
        ["dependencies", "formats", "coverage", "ports", "diffs", "host_guards"]
    )
    if "deps" in passed:
        found["dependencies"] = load_dependencies(folder)
    if "prepare" in passed:
        found["diffs"] = {
            file.stem: _diff(file) for file in sorted(folder.glob("prepare/phases/*.diff"))
        }
    if "numerics" in passed:
        formats, interface = (
            Formats.load(folder / "numerics/formats.json"),
            Interface.load(folder / "numerics/interface.json"),
        )
        moved, notes = (
            worth.port_bytes(results, slug),
            origins((folder / "numerics/kernel.cpp").read_text("utf-8-sig")),
        )
        ports = [
            (port, notes.get(port.name, ""), meaning(port, formats), moved[port.name])
            for port in interface.ports
        ]
        found |= {
            "formats": formats,
            "ports": ports,
            "host_guards": host_guards(interface, formats),
        }
    found["check"] = _check(results, kernel.application_check)
    if kernel.coverage:
        found["coverage"] = Coverage.load(results.folder / kernel.coverage.report)
    return found | {"summary": kernel, "points": _points(results, slug, explored)}


def _check(results: Results, summary: CheckSummary | None) -> ApplicationCheck | None:
    return ApplicationCheck.load(results.folder / summary.report) if summary else None


def _diff(file: Path) -> list[str]:
    lines = file.read_text(encoding="utf-8").splitlines()[2:]
    return lines[:_MOST_LINES] + [f"@@ The rest is in {file.name}"] * (len(lines) > _MOST_LINES)


def _points(results: Results, slug: str, explored: Explored) -> list[dict[str, object]]:
    """Those that gave a design."""
    rows, room = [row for row in point_rows(explored) if "cycles" in row], _MOST_PACKED_BYTES
    for row in sorted(rows, key=lambda row: row["id"] not in explored.measurements):
        folder, measured = (
            results.job("dse_point", slug, str(row["id"])).folder,
            explored.measurements.get(str(row["id"])),
        )
        row |= {
            "energy_nj": measured and measured.energy_nj,
            "folder": os.path.relpath(folder, results.folder),
        }
        if gain := explored.gains.get(str(row["id"])):
            row |= gain._asdict()
        if results.plan.backend().has_native_ports and (folder / "design.json").exists():
            design = Design.load(folder / "design.json")
            row |= design.model_dump(include={"loops", "units"})
            if room > 0:
                packed = gzip.compress((folder / design.verilog[0]).read_bytes(), 6, mtime=0)
                row["verilog"], room = base64.b64encode(packed).decode(), room - len(packed)
    return rows
