import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from conftest import keep_chrome_on_loopback
from fixtures.server import serving
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.support.system import native
from tests.helpers.project import SHELL, Project
from tests.helpers.wallet import wallet_in

LONGEST = (
    "tests/tools/explore/",
    "tests/test_cases",
    "tests/repair/test_redesigns",
    "tests/engine/trust/",
    "tests/browser/test_profiles",
    "tests/engine/test_together",
    "tests/tools/demo/",
)

keep_chrome_on_loopback()
# A run in the background or under nohup ignores these, and would hand that on to the processes that tests interrupt.
for number, handler in {
    signal.SIGINT: signal.default_int_handler,
    **dict.fromkeys(native.ENDING_SIGNALS, signal.SIG_DFL),
}.items():
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, handler)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    # One of these at the end would leave the other workers idle.
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))


@pytest.fixture(scope="session")
def site():
    with serving() as url:
        yield url


@pytest.fixture
def aite_base_url(aite_base_url, site):
    return aite_base_url or site


@pytest.fixture(params=["shell", *(pytest.param(name, marks=pytest.mark.slow) for name in ("chromium", "firefox"))])
def each_browser(request, monkeypatch):
    """Ask for it before `aite`, and in an `aite_chrome` fixture. The shell opens a page in half of Chromium's time."""
    if request.param == "firefox":
        monkeypatch.setattr(request.config.option, "aite_browser", "firefox")
        return "firefox"
    return shutil.which(SHELL) if request.param == "shell" else find_chrome(None, None)


@pytest.fixture
def wallet(tmp_path):
    with wallet_in(tmp_path) as project:
        yield project


@pytest.fixture
def project(tmp_path, site):
    return Project(tmp_path / "project", site)
