import pytest
from application.projects import built, project


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds some files as the workflow does, and gives a copy to run them in."""

    def make(files, build="nvcc -o app main.cu"):
        home = tmp_path_factory.mktemp("my results")
        return built(project(home / "app", files, build=build), home).variant(home / "copy")

    return make
