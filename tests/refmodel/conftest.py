import pytest
from refmodel.driver import Command


@pytest.fixture
def command(tmp_path, capsys):
    return Command(tmp_path / "my results", capsys)
