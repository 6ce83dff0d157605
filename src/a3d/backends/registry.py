"""Finds the back end that `hls.backend` names."""

import importlib

from a3d.backends.interface import Backend
from a3d.backends.settings import HlsSettings
from a3d.dse.settings import DseSettings
from a3d.technology.board import Board
from a3d.technology.settings import TechnologySettings


def backend_of(
    settings: HlsSettings,
    dse: DseSettings,
    technology: TechnologySettings,
    board: Board | None = None,
) -> Backend:
    """The `BACKEND` of the module with that name. No other tool's module is imported."""
    module = importlib.import_module(f"{__package__}.{settings.backend}")
    backend: Backend = module.BACKEND(settings, dse, technology, board=board)
    return backend
