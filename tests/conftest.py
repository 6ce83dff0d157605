import pytest

pytest.register_assert_rewrite("flow.driver")


@pytest.fixture(scope="session")
def technology():
    from a3d.application.debian import binary_package
    from a3d.hls.rtl.settings import TechnologySettings
    from a3d.hls.rtl.technology import resolve

    return resolve(TechnologySettings(), binary_package)


@pytest.fixture(scope="session", autouse=True)
def _no_real_model():
    """A developer's own key must not switch agents on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ANTHROPIC_API_KEY", raising=False)
        yield
