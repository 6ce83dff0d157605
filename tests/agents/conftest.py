import shutil
from pathlib import Path

import pytest
from agents.model import KEY, Model
from flow.driver import Flow


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    yield model
    model.server.shutdown()
    model.server.server_close()


@pytest.fixture
def program(tmp_path):
    return Flow(shutil.copytree(Path(__file__).parent / "program", tmp_path / "my program"), tmp_path)
