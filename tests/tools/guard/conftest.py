import os
import subprocess

import pytest
from typer.testing import CliRunner

from pytest_aite.cli import app
from tests.helpers.project import Outcome, Project
from tests.helpers.systems import LACKS_GIT, NO_GIT

GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.test" for who in ("AUTHOR", "COMMITTER")},
}


class Repository(Project):
    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.folder, env=os.environ | GIT_ENV, check=True, capture_output=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "A change", "--allow-empty")

    def edit(self, name, *pairs):
        text = (self.folder / name).read_text()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        (self.folder / name).write_text(text)

    def guard(self, base="main", **env):
        quiet = {"CI_MERGE_REQUEST_LABELS": None, "GITHUB_EVENT_PATH": None}
        result = CliRunner().invoke(app, ["guard", base], env=quiet | env, catch_exceptions=False)
        return Outcome(result.exit_code, result.output, self.folder)


@pytest.fixture
def repository(tmp_path, site, monkeypatch):
    if LACKS_GIT:
        pytest.skip(NO_GIT)
    repository = Repository(tmp_path / "project", site)
    repository.git("init", "-qb", "main")
    monkeypatch.chdir(repository.folder)
    return repository
