import pytest
from agents.model import KEY, Model
from refmodel.driver import Command


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    yield model
    model.server.shutdown()
    model.server.server_close()


@pytest.fixture
def command(tmp_path, capsys):
    return Command(tmp_path / "my results", capsys)
