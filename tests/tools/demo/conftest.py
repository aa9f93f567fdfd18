import pytest

from tests.tools.demo.studio import Studio


@pytest.fixture
def studio(tmp_path, site):
    # FFmpeg would read each of these as syntax.
    return Studio(tmp_path / "it's a: (demo), 100%d; ü", site)
