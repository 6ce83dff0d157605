"""Runs a package's vitis/build.sh with stand-ins for AMD's tools."""

import os
import tempfile
from pathlib import Path

from a3d.support import process
from a3d.support.templates import fill

HERE = Path(__file__).parent
USUAL = {"device": "xcu250-figd2104", "period": 5.0, "slack": 0.4, "hold": 0.01, "state": "Routed"}


def build(package, variables=(), **reported):
    """`reported` is what the reports say."""
    with tempfile.TemporaryDirectory() as name:
        for tool in ("vivado", "v++", "xclbinutil", "bootgen"):
            Path(name, tool).symlink_to(HERE / "tools.sh")
        for template in HERE.glob("*.rpt.j2"):
            Path(name, template.stem).write_text(fill(template, USUAL | reported))
        own = {"PATH": f"{name}:{os.environ['PATH']}", "STAND_INS": str(HERE), "REPORTS": name}
        return process.run([package / "vitis/build.sh"], env=own | dict(variables), check=False)
