import pytest


@pytest.fixture(scope="session")
def technology():
    from a3d.application.debian import binary_package
    from a3d.hls.rtl.settings import TechnologySettings
    from a3d.hls.rtl.technology import resolve

    return resolve(TechnologySettings(), binary_package)
