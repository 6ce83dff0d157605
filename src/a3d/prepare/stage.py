"""The prepare stage."""

import tempfile
from pathlib import Path

from a3d.application.app import Application
from a3d.deps.settings import ExtractSettings
from a3d.prepare.phases import Preparation
from a3d.profiling.model import Kernel


def run(app: Application, kernel: Kernel, settings: ExtractSettings, kernel_folder: Path) -> None:
    """Run all six phases."""
    with tempfile.TemporaryDirectory() as scratch:
        Preparation(kernel_folder, kernel_folder / "prepare", Path(scratch), kernel.slug, settings.headroom).run()
