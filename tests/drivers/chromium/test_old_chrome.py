"""Before 146 Chrome loads the extension, but never runs it in a test's fresh context."""

import shlex
import sys

import pytest

from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.tools.doctor.checks import examine
from tests.helpers import old_chrome
from tests.helpers.inside import chrome_of


@pytest.fixture
def aite_chrome(tmp_path):
    command = shlex.join([sys.executable, "-I", old_chrome.__file__, find_chrome(None, None)])
    program = tmp_path / "chrome"
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    return str(program)


def test_an_old_chrome_gets_the_agent_injected(aite):
    aite.do('goto "/about.html"', 'verify text:"About us"')
    assert chrome_of(aite).version.startswith("145.")


@pytest.mark.slow
def test_doctor_names_the_version_as_the_cause(aite_chrome, tmp_path):
    found = {one.part: one for one in examine(tmp_path, aite_chrome)}
    assert (found["extension"].state, found["a click"].state) == ("warn", "ok")
    assert "needs Chrome 146" in found["extension"].text
