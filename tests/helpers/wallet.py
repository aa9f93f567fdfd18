import contextlib
import json
import shutil

from fixtures.mallbucks.server import mallbucks
from tests.helpers.project import ROOT, Project

PASSWORD = "open-sesame-42"


class Wallet(Project):
    """A user's project against a running mallbucks, with no conftest."""

    def configure(self, **profiles):
        self.write("aite.config.json", json.dumps({"profiles": profiles}))

    def sign_in(self, **accounts):
        """Signs each profile in as that account, and leaves the config with no login."""
        self.configure(**{name: {"account": account, "login": "sign-in.aite"} for name, account in accounts.items()})
        checks = "".join(f"call session-check on:{name}\n" for name in accounts)
        self.write("first.draft.aite", f'test "Sign in"\nstep "Check"\n{checks}')
        outcome = self.pytest("first.draft.aite")
        assert outcome.code == 0, outcome.output
        self.configure(**{name: {"account": account} for name, account in accounts.items()})

    def profile(self, name):
        return self.folder / ".aite" / "profiles" / name


@contextlib.contextmanager
def wallet_in(tmp_path):
    with mallbucks(PASSWORD) as url:
        project = Wallet(tmp_path / "project", url)
        project.env["MALLBUCKS_PASSWORD"] = PASSWORD
        shutil.copy(ROOT / "scripts" / "mallbucks" / "sign-in.aite", project.folder)
        yield project
