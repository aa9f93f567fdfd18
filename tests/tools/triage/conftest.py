import contextlib
import json
import shutil
import subprocess

import pytest

from fixtures.gitlab import gitlab_server
from tests.helpers.project import AITE, Project
from tests.helpers.systems import LACKS_BROWSER, NO_BROWSER

FAILING = """\
test "See the total"
  covers J-1
  timeout 1s
  start "file:page.html"
  step "Add tea"
    click role:button name:"Add"
    verify testid:total text:"2 cups"
  step "Pay"
    click role:button name:"Pay"
"""
PAGE = "<h1>Tea shop</h1><button>Add</button><button>Pay</button><p data-testid=total>{}</p>"


class Shop(Project):
    """A project whose config names the stand-in for GitLab."""

    def __init__(self, folder, site, gitlab):
        super().__init__(folder, site)
        self.gitlab = gitlab
        self.env |= {
            "AITE_GITLAB_TOKEN": gitlab.token,
            "PYTEST_ADDOPTS": "-p pytest_aite.plugin",
            "NO_PROXY": "127.0.0.1",
        }
        self.env.pop("AITE_STOP", None)
        self.configure()
        self.write("shop.aite", FAILING)
        self.show("3 cups")

    def configure(self, others=None, **gitlab):
        config = {"gitlab": {"url": self.gitlab.url, "project": "shop/app", **gitlab}, **(others or {})}
        self.write("aite.config.json", json.dumps(config))

    def show(self, total):
        self.write("page.html", PAGE.format(total))

    def aite(self, *arguments, env=None):
        outcome = self.execute([*AITE, *arguments], env)
        assert self.gitlab.token not in outcome.output
        assert "Traceback" not in outcome.output, outcome.output
        return outcome

    @contextlib.contextmanager
    def started(self, *arguments):
        command = [*AITE, *arguments]
        with subprocess.Popen(
            command, cwd=self.folder, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextlib.contextmanager
    def verdict_page(self):
        with self.started("verdict") as process:
            process.stdout.readline()
            yield process.stdout.readline().strip()

    def stored(self, name):
        return json.loads((self.folder / "results" / "latest" / name).read_text())


@pytest.fixture
def gitlab():
    with gitlab_server() as server:
        yield server


@pytest.fixture
def shop(tmp_path, site, gitlab):
    return Shop(tmp_path / "project", site, gitlab)


@pytest.fixture(scope="session")
def _failed_once(tmp_path_factory, site):
    if LACKS_BROWSER:
        pytest.skip(NO_BROWSER)
    with gitlab_server() as server:
        shop = Shop(tmp_path_factory.mktemp("failed") / "project", site, server)
    assert shop.pytest("--aite-no-lock").code == 1
    return shop.folder / "results"


@pytest.fixture
def failed(shop, _failed_once):
    """The shop, with the results of one run."""
    shutil.copytree(_failed_once, shop.folder / "results", symlinks=True)
    return shop
