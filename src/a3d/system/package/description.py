"""A package's `package.json` and `README.md`."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from a3d.support.records import Stored
from a3d.support.templates import fill
from a3d.system.hook.package import SourceHook
from a3d.system.litex import model as litex
from a3d.system.litex.model import Routing
from a3d.system.model import TOP, System
from a3d.technology.resources import WORDS, Resources

DESCRIPTION = "package.json"


class Package(Stored):
    """`package.json`."""

    top: str
    target: str
    clock_mhz: int
    clock_obtained: str
    build: str
    """The number at which the driver and the card know each other."""
    designs: dict[str, str]
    """By kernel, in the order of their numbers on the card."""
    resources: Resources
    resources_obtained: str


def write_description(
    system: System,
    workload: str,
    titles: Mapping[str, str],
    programs: Sequence[str],
    hook: SourceHook,
    routing: Routing | None,
    out: Path,
) -> None:
    """`titles` has the kernels' names by slug, and `programs` those in `application/`."""
    package = Package(
        top=TOP,
        target=system.board.name,
        clock_mhz=system.clock_mhz,
        clock_obtained="predicted",
        build=system.build,
        designs={titles[core.kernel]: core.design_id for core in system.cores},
        resources=system.resources,
        resources_obtained="cores synthesised, shell modelled",
    )
    if routing:
        package.clock_obtained = litex.CLOCK_OBTAINED
        package.resources, package.resources_obtained = (
            routing.accelerator,
            litex.RESOURCES_OBTAINED,
        )
    package.save(out / DESCRIPTION)
    values = {
        "workload": workload,
        "package": package,
        "system": system,
        "board": system.board,
        "programs": programs,
        "hook": hook,
        "routing": routing,
        "litex": litex,
        "words": WORDS,
    }
    readme = fill(Path(__file__).with_name("README.md.j2"), values, quoted=shlex.quote)
    (out / "README.md").write_text(readme, encoding="utf-8")


def revise_description(package: Package, out: Path) -> None:
    """Replace the clock and the resources in a finished package."""
    template, readme = Path(__file__).with_name("figures.md.j2"), out / "README.md"
    before, after = (
        fill(template, {"package": each, "words": WORDS})
        for each in (Package.load(out / DESCRIPTION), package)
    )
    package.save(out / DESCRIPTION)
    if readme.exists():
        text = readme.read_text(encoding="utf-8")
        readme.write_text(text.replace(before, after), encoding="utf-8")
