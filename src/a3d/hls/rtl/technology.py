"""The technology that designs are mapped to, with every default settled."""

import shutil
from collections.abc import Callable
from pathlib import Path

from a3d.errors import A3dError
from a3d.hls.rtl.settings import Family, TechnologySettings
from a3d.records import Stored

DEFAULT_PACKAGE, DEFAULT_LIBERTY = "qflow-tech-osu018", "osu018_stdcells.lib"
DEFAULT_FAMILY: Family = "xilinx"


class Technology(Stored):
    """A Liberty file or an FPGA family, and the timing around the logic."""

    name: str
    liberty: Path | None = None
    fpga: Family | None = None
    register_ns: float
    ram_cycle_ns: float
    synthesis_seconds: float

    @property
    def area_unit(self) -> str:
        """What areas are counted in."""
        return "um2" if self.liberty else "LUTs"

    def period(self, logic_ns: float) -> float:
        """The shortest clock period for this much logic between registers."""
        return max(logic_ns + self.register_ns, self.ram_cycle_ns)


def resolve(settings: TechnologySettings, debian_package: Callable[[str], Path]) -> Technology:
    """Settle the technology. `debian_package` gives the folder of an unpacked binary package."""
    liberty, fpga = settings.liberty, settings.fpga
    if liberty and fpga:
        raise A3dError("technology.liberty and technology.fpga are both set: choose one")
    if not liberty and not fpga:
        if shutil.which("apt-get"):
            liberty = min(debian_package(DEFAULT_PACKAGE).rglob(DEFAULT_LIBERTY))
        else:
            fpga = DEFAULT_FAMILY
    if liberty:
        liberty = liberty.expanduser().absolute()
        if not liberty.is_file():
            raise A3dError(f"technology.liberty: there is no file {liberty}")
    rest = settings.model_dump(exclude={"liberty", "fpga"})
    return Technology(name=liberty.stem if liberty else str(fpga), liberty=liberty, fpga=fpga, **rest)
