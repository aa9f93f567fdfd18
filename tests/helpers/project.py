"""A user's project in a temporary folder, in which real pytest is run."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import jsonschema

from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.support.system.host import IS_WINDOWS
from tests.helpers.forking import can_fork, run_forked

ROOT = Path(__file__).parents[2]
RUN_SCHEMA = ROOT / "reference" / "run.schema.json"
AITE = (sys.executable, "-c", "from pytest_aite.cli import app; app()")
SHELL = "chromium-headless-shell"
PYTEST = (sys.executable, "-m", "pytest", "-p", "pytest_aite.plugin")
PATIENCE = 600
COLD = {"AITE_TEST_COLD": "1"}
"""For a test of what is imported, and when."""
ON_THE_SHELL = tuple(
    f"tests/{start}"
    for start in """support/test_schemas engine/test_request_verb checks/ plugin/ repair/ report/ test_recipes
    tools/author/ tools/guard/ tools/triage/ tools/mcp/ tools/openapi/ tools/requirements/ tools/mutate/
    tools/demo/test_videos tools/explore/test_command tools/explore/test_signing_in tools/explore/test_traps
    tools/explore/test_writes""".split()
)
"""These are about what is made of a run. The shell starts and opens a page in half of Chromium's time."""
WITHOUT_STEP_SCREENSHOTS = ("tests/tools/author/", "tests/repair/", "tests/tools/mutate/")
_RUN_VALIDATOR = jsonschema.Draft202012Validator(json.loads(RUN_SCHEMA.read_text(encoding="utf-8")))


@dataclass
class Outcome:
    code: int
    output: str
    results: Path

    @property
    def run(self):
        run = json.loads((self.results / "latest" / "run.json").read_text(encoding="utf-8"))
        _RUN_VALIDATOR.validate(run)
        return run

    @property
    def tests(self):
        return {test["name"]: test for test in self.run["tests"]}

    @property
    def failures(self):
        """Each failed test's last failed command."""
        return {
            name: command
            for name, test in self.tests.items()
            for step in test["steps"]
            for command in step["commands"]
            if command["status"] == "failed"
        }

    @property
    def diagnoses(self):
        return {name: command["diagnosis"] for name, command in self.failures.items()}

    @property
    def statuses(self):
        return {name: test["status"] for name, test in self.tests.items()}


class Project:
    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        # Other plugins are loaded only by the tests that are about them, since each slows the start.
        self.env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
        self.env = {name: value for name, value in self.env.items() if name != "CI" and "XDIST" not in name}
        # Windows would write to a pipe in an old code page.
        self.env |= {"PYTHONIOENCODING": "utf-8"} if IS_WINDOWS else {}
        test = os.environ.get("PYTEST_CURRENT_TEST", "")
        if test.startswith(ON_THE_SHELL):
            self.use_the_shell()
        options = "--strict-markers" + " --aite-shots=failures" * test.startswith(WITHOUT_STEP_SCREENSHOTS)
        self.write("pytest.ini", f"[pytest]\naddopts = {options}\nfilterwarnings = error\n")

    def use_the_shell(self):
        if shutil.which(SHELL):
            self.env.setdefault("AITE_CHROME", SHELL)

    def use_chromium(self):
        """As users have it, whatever the test's file is about."""
        self.env["AITE_CHROME"] = find_chrome(None, None)

    def use_browser(self, name):
        if name == "firefox":
            self.env["PYTEST_ADDOPTS"] = "--aite-browser=firefox"
        else:
            self.use_the_shell() if name == "shell" else self.use_chromium()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    def pytest(self, *arguments, env=None, typed=None, base_url=True):
        command = [*PYTEST, *([f"--aite-base-url={self.site}"] if base_url else []), *arguments]
        return self.execute(command, env, typed)

    def execute(self, command, env=None, typed=None):
        command, env = list(map(str, command)), self.env | (env or {})
        if can_fork(command, env):
            return Outcome(*run_forked(command, self.folder, env, typed or "", PATIENCE), self.folder / "results")
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=env,
            input=typed or "",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        return Outcome(done.returncode, done.stdout, self.folder / "results")
