"""The deps stage."""

from collections.abc import Iterator
from pathlib import Path

from a3d.application.app import Application
from a3d.application.profiling.model import KernelSite
from a3d.extraction.closure.linking import link
from a3d.extraction.closure.printing import PrintSite
from a3d.extraction.closure.walk import Walk
from a3d.extraction.deps.comments import find_comments
from a3d.extraction.deps.errno_guards import needs_errno_guards
from a3d.extraction.deps.flags import refuse_if_flags_are_read
from a3d.extraction.deps.model import CLOSURE, IR, Access, Dependencies, load_kernel
from a3d.extraction.deps.printing import silent_sites
from a3d.extraction.deps.program import LinkedUnits
from a3d.extraction.deps.settings import ExtractSettings
from a3d.extraction.deps.sharing import refuse_messages, synchronisation
from a3d.extraction.deps.targets import Targets, observe_targets
from a3d.extraction.emit.syntax import type_name
from a3d.extraction.host.layout import Layout
from a3d.extraction.ir.opcodes import Opcode
from a3d.extraction.ir.regions import Region
from a3d.extraction.passes.names import bare
from a3d.llvm.symbols import demangle_all
from a3d.support.errors import Refusal

_MAX_INDIRECT_DEPTH = 8
_LARGEST_UNNAMED = 50_000
"""Unoptimised instructions. Analysing more takes many minutes, and a smaller candidate is nearly
always chosen."""


def run(
    app: Application, kernel: KernelSite, settings: ExtractSettings, kernel_folder: Path
) -> None:
    """Write the closure and deps.json. The application runs only for indirect calls or output."""
    extract(app, kernel, LinkedUnits(app, kernel.unit), kernel_folder)


def extract(app: Application, kernel: KernelSite, units: LinkedUnits, kernel_folder: Path) -> None:
    """The same from given units, which may have been rewritten."""
    out = kernel_folder / "deps"
    out.mkdir(parents=True, exist_ok=True)
    if kernel.is_nest:
        units.outline(kernel.symbol)
    walk = _walk(app, kernel, units, out)
    closure, text = link(walk)
    symbols = [*closure.functions, *closure.variables, *closure.targets]
    titles = demangle_all(symbol.symbol for symbol in symbols)
    for symbol, title in zip(symbols, titles, strict=True):
        symbol.title = title
    closure.comments = find_comments(closure, units.rewritten)
    if kernel.is_nest:
        closure.functions[0].title = kernel.name
        closure.functions[0].line = kernel.line
    closure.guards_errno = needs_errno_guards(app, kernel, closure, text)
    closure.save(out / CLOSURE)
    (out / IR).write_text(text, encoding="utf-8")
    layout = load_kernel(kernel_folder)
    body = layout.points.body
    refuse_if_flags_are_read(app, kernel, body)
    guards = [
        body.guards[number] for number in sorted({op.number for op in body.ops_of(Opcode.REQUIRE)})
    ]
    Dependencies(
        functions=closure.functions,
        accesses=list(_accesses(layout)),
        guards=guards,
        size=sum(1 for _ in body.ops()),
        synchronisation=synchronisation(walk),
    ).save(out / "deps.json")


def _walk(app: Application, kernel: KernelSite, units: LinkedUnits, scratch: Path) -> Walk:
    """Walk the closure until a fixed point: each round of targets may bring indirect calls."""
    seen: Targets = {}
    watched: set[str] = set()
    counted: set[PrintSite] = set()
    silent: set[PrintSite] = set()
    for _ in range(_MAX_INDIRECT_DEPTH):
        in_order = {site: sorted(targets) for site, targets in seen.items()}
        walk = Walk(units, kernel.unit, kernel.symbol, in_order, silent)
        if prints := walk.print_sites - counted:
            counted |= prints
            silent |= silent_sites(app, prints, scratch)
            walk = Walk(units, kernel.unit, kernel.symbol, in_order, silent)
        if walk.kernel.size > _LARGEST_UNNAMED and not app.workload.kernels:
            reason = f"with its calls inlined, it has {walk.kernel.size:,} instructions"
            advice = (
                f"A kernel of more than {_LARGEST_UNNAMED:,} is tried only if it is named under "
                "`kernels:`."
            )
            raise Refusal(kernel.file, kernel.line, reason, advice)
        if kernel.nests:
            refuse_messages(walk)
        if watched.issuperset(walk.sites):
            break
        watched.update(walk.sites)
        for site, targets in observe_targets(app, kernel.slug, walk, scratch).items():
            seen.setdefault(site, set()).update(targets)
    return walk


def _accesses(layout: Layout) -> Iterator[Access]:
    points, closure = layout.points, layout.points.body.closure
    # A region has the origin of the first pointer that leads to it.
    origins: dict[Region, str] = {}
    for region in points.host:
        for field in sorted(region.fields.values(), key=lambda field: field.offset):
            origin = origins.get(region, "parameter")
            if region is points.frame and field.offset >= max(closure.slots):
                origin = "global" if field.offset >= closure.variables_offset else "result"
            if field.target:
                origins.setdefault(field.target.region, origin)
            if region is points.frame and origin == "global":
                continue  # Only the global's address.
            label = layout.names.fields[field]
            declared = bare(label.declared)
            source_type = declared.word("name") if declared else ""
            kind = "pointer" if field.target else source_type or type_name(field.type)
            yield Access.model_validate(
                {"path": label.path, "origin": origin, "type": kind, "direction": field.direction}
            )
