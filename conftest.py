"""Plain `pytest` in the checkout runs what is meant to pass, and sends nothing past loopback."""

import os
import shlex

from fixtures.server import OUTSIDE_HOST

# Cases are meant to fail, and are run by tests/test_cases.py. Benchmarks need the apps that they measure.
collect_ignore = ["tests/cases", "tests/benchmarks"]

_RULES = f"MAP {OUTSIDE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"
_LOOPBACK_ONLY = shlex.join([f"--host-resolver-rules={_RULES}", "--no-proxy-server"])
if _LOOPBACK_ONLY not in os.environ.setdefault("AITE_CHROME_ARGS", ""):
    os.environ["AITE_CHROME_ARGS"] += f" {_LOOPBACK_ONLY}"


def pytest_addoption(parser):
    parser.addoption("--update-expected", action="store_true", help="Rewrite the .expected files in tests/cases.")
