import contextlib
import json
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pytest_aite.cli import app
from tests.helpers.project import AITE, Outcome, Project
from tests.helpers.systems import shell_line

JOURNEY = """\
# Order tea

Open /tea.html. Type "Mia" into the "Name" field and press "Order".
The page says "Thank you, Mia." and the total is "4 coins".
"""
GOOD = """\
test "Order tea"
  timeout 2s
  start "/tea.html"
  step "Order"
    type label:"Name" "Mia"
    click role:button name:"Order"
    verify role:status text:"Thank you, Mia."
    verify testid:total text:"4 coins"
"""


class Shell(str):
    """An answer that is a shell script's output."""


class Studio(Project):
    def __init__(self, folder, site):
        super().__init__(folder, site)
        self.env["PYTEST_ADDOPTS"] = "-p pytest_aite.plugin"
        self.models = 0
        self.configure()
        self.write("journey.md", JOURNEY)

    def configure(self, **config):
        self.write("aite.config.json", json.dumps({"base_url": self.site, **config}))

    def model(self, *answers):
        self.models += 1
        self.talk = self.folder.parent / f"model-{self.models}"
        self.talk.mkdir()
        for number, answer in enumerate(answers, 1):
            (self.talk / f"answer-{number}.{'sh' if isinstance(answer, Shell) else 'txt'}").write_bytes(answer.encode())
        return "--model=" + shell_line(sys.executable, Path(__file__).with_name("model.py"), self.talk)

    @property
    def prompts(self):
        return [file.read_text("utf-8") for file in sorted(self.talk.glob("prompt-*"))]

    def aite(self, *arguments, env=None):
        outcome = self.execute([*AITE, *arguments], env)
        assert "Traceback" not in outcome.output, outcome.output
        return outcome

    def dry_run(self, *answers, options=()):
        """In this process, since a dry run only judges the model's text."""
        arguments = ["author", "journey.md", self.model(*answers), "--dry-run", *options]
        with contextlib.chdir(self.folder):
            result = CliRunner().invoke(app, arguments, env={"COLUMNS": "200"}, catch_exceptions=False)
        return Outcome(result.exit_code, result.output, self.folder / "results")

    def author(self, *answers, options=()):
        return self.aite("author", "journey.md", self.model(*answers), *options)

    def collected(self):
        return [line for line in self.pytest("--collect-only", "-q").output.splitlines() if "::" in line]

    def files(self):
        own = (
            file
            for file in self.folder.rglob("*")
            if file.is_file() and not str(file.relative_to(self.folder)).startswith(".")
        )
        return {str(file.relative_to(self.folder)): file.read_bytes() for file in own}


@pytest.fixture
def studio(tmp_path, site):
    return Studio(tmp_path / "project", site)
