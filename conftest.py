"""Plain `pytest` in the checkout runs what is meant to pass, and sends nothing past loopback.

Unless --aite-base-url names a deployment, the mallbucks scripts get the sample app, and their profiles a login to it.
"""

import json
import os
import secrets
import shlex

import pytest

from fixtures.mallbucks.server import mallbucks
from fixtures.server import OUTSIDE_HOST

# Cases are meant to fail, and are run by tests/test_cases.py. The others need the pages that they are about.
collect_ignore = ["tests/cases", "tests/tools/triage/page", "tests/report/trace_page", "tests/benchmarks"]

_RULES = f"MAP {OUTSIDE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"
_LOOPBACK_ONLY = shlex.join([f"--host-resolver-rules={_RULES}", "--no-proxy-server"])
_FIREFOX_ON_LOOPBACK = {"network.dns.disabled": True, "network.dns.localDomains": OUTSIDE_HOST, "network.proxy.type": 0}

_MARKERS = [
    "unit: starts no browser and no pytest. A test with no other tier is one",
    "browser: drives a browser from the tests' own process, or is one of tests/cases",
    "smoke: runs pytest or aite as a user would, and is quick or stands for its command",
    "slow: runs only under scripts/dev test --all",
    "no_browser: a smoke test that starts no browser, and so also runs under scripts/dev test-windows",
    "serial: a busy machine would rightly change its outcome, so it runs with no other test beside it",
]


def keep_chrome_on_loopback():
    os.environ.setdefault("AITE_FIREFOX_PREFS", json.dumps(_FIREFOX_ON_LOOPBACK))
    if _LOOPBACK_ONLY not in os.environ.setdefault("AITE_CHROME_ARGS", ""):
        os.environ["AITE_CHROME_ARGS"] += f" {_LOOPBACK_ONLY}"


def pytest_configure(config):
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    if not config.getoption("aite_base_url"):
        keep_chrome_on_loopback()
        os.environ.setdefault("MALLBUCKS_PASSWORD", secrets.token_urlsafe(12))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "mallbucks" and item.path.name != "send.aite":
            item.add_marker("slow")
        if not any(item.get_closest_marker(tier) for tier in ("unit", "browser", "smoke", "slow")):
            fixtures = set(item.fixturenames)
            item.add_marker(
                "smoke" if fixtures & {"project", "wallet"} else "browser" if "aite" in fixtures else "unit"
            )


def pytest_addoption(parser):
    parser.addoption("--update-expected", action="store_true", help="Rewrite the .expected files in tests/cases.")


@pytest.fixture(scope="session")
def sample_app():
    with mallbucks(os.environ["MALLBUCKS_PASSWORD"]) as url:
        yield url


@pytest.fixture
def aite_base_url(aite_base_url, request):
    is_of_mallbucks = request.path.parent.name == "mallbucks"
    return aite_base_url or (request.getfixturevalue("sample_app") if is_of_mallbucks else None)


@pytest.fixture(scope="session")
def aite_config(aite_config, pytestconfig):
    if pytestconfig.getoption("aite_base_url") or aite_config.base_url:
        return aite_config
    # A `dir` is for a deployment, whose session the sample app must never touch.
    profiles = {
        name: profile.model_copy(update={"login": "scripts/mallbucks/sign-in.aite", "dir": None})
        for name, profile in aite_config.profiles.items()
    }
    return aite_config.model_copy(update={"profiles": profiles})


@pytest.fixture
def handles(aite_config):
    """Each profile's account."""
    return {name: profile.account for name, profile in aite_config.profiles.items()}
