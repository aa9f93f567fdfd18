"""Roles and names against Chrome's, after each step of an app's journeys. It is off unless it is named:

pytest tests/benchmarks/APP -p tests.benchmarks.names_oracle --aite-base-url URL
"""

from pytest_aite.language.aria import ROLES
from tests.helpers.accessibility import read_page
from tests.helpers.inside import context_of

readings = {}


def pytest_aite_step_finished(item):
    aite = item.funcargs["aite"]
    if context_of(aite).page.frames.main.pending_url is None:
        readings.update({str(one): one for one in read_page(aite) if one.chrome_role in ROLES})


def pytest_terminal_summary(terminalreporter):
    differing = [text for text, reading in readings.items() if reading.differs]
    for line in [*differing, f"{len(differing)} of {len(readings)} elements differ from Chrome's tree"]:
        terminalreporter.write_line(line)
