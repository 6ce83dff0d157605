import shutil
from pathlib import Path

import pytest
from flow.driver import Flow


def _fresh(home):
    return Flow(shutil.copytree(Path(__file__).parent / "scramble", home / "my app, v2"), home)


@pytest.fixture
def fresh(tmp_path):
    """A small workload that has not run."""
    return _fresh(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The same after a whole run. It is shared, so a test must leave it as it is."""
    flow = _fresh(tmp_path_factory.mktemp("a run"))
    flow.run()
    return flow


@pytest.fixture
def flow(finished, tmp_path):
    """A copy of the finished run that a test may change."""
    home = shutil.copytree(finished.home, tmp_path / "moved", symlinks=True)
    return Flow(home / finished.workload.name, home)
