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
        """Signs each profile in as that account, in its own Chrome, as a person would."""
        self.configure(**{name: {} for name in accounts})
        runs = "".join(f'run "sign-in.aite" account:"{account}" on:{name}\n' for name, account in accounts.items())
        self.write("first.draft.aite", f'test "Sign in"\nstep "Check"\n{runs}')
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
